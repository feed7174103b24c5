package chat

import (
	"context"
	"time"

	"toolgate/internal/store"
)

// Entries returns what is kept of a chat after the entry with that number.
func (h *Host) Entries(ctx context.Context, id store.ChatID, after int) (entries []Entry, _ error) {
	records, err := h.load(ctx, id, after)
	for _, r := range records {
		if r.shown() {
			entries = append(entries, r.Entry)
		}
	}
	return entries, err
}

// Await is [Host.Entries] once there are some and no turn is under way, so that
// they end with an answer; or as they stand when patience ends, or the gateway drains.
func (h *Host) Await(ctx context.Context, id store.ChatID, after int, patience time.Duration) ([]Entry, error) {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	events, err := h.Follow(waiting, id, func(e Entry) Entry { return e }) // which keeps the room
	if err != nil {
		return nil, err
	}
	for more := true; more; {
		busy, stirred := h.rooms.watch(id)
		if !busy {
			entries, err := h.Entries(ctx, id, after)
			// The channel is another if a turn has come meanwhile, of which these may be a part.
			if _, since := h.rooms.watch(id); err != nil || len(entries) > 0 && since == stirred {
				return entries, err
			}
		}
		select {
		case <-stirred:
		case _, more = <-events:
		case <-h.draining:
			more = false
		}
	}
	return h.Entries(ctx, id, after)
}
