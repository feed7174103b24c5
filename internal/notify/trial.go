package notify

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"toolgate/internal/store"
)

const trialEvent = "notify.test"

// A Delivery is how a test notice fared with one target.
type Delivery struct {
	Label
	OK    bool   `json:"ok"`
	Error string `json:"error,omitzero"`
}

// Test sends each target a test notice now, past its queue, and once only.
func (n *Notifier) Test(ctx context.Context) ([]Delivery, error) {
	channels, err := store.Get(ctx, n.options.DB, n.channels)
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	trial := []message{{id: store.NewNoticeID(now), Type: trialEvent, Timestamp: now, Data: trialData{n.options.PublicURL + "/"}}}
	deliveries := make([]Delivery, len(channels))
	var sending sync.WaitGroup
	for i, target := range slices.Sorted(maps.Keys(channels)) {
		sending.Go(func() {
			deliveries[i] = Delivery{Label: channels[target].label(), OK: true}
			if err := channels[target].send(ctx, trial); err != nil {
				deliveries[i].OK, deliveries[i].Error = false, err.Error()
			}
		})
	}
	sending.Wait()
	return deliveries, nil
}
