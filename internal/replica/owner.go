package replica

import (
	"context"
	"errors"
	"sync"
	"time"

	"toolgate/internal/clock"
)

const (
	// A hint spares each forwarded request a query. A wrong one costs a second hop, until it is too old.
	hintLife = 30 * time.Second
	maxHints = 100_000
)

// hints remember which other replica had a name.
type hints struct {
	mu     sync.Mutex
	byName map[string]hint
}

type hint struct {
	owner string
	until time.Time
}

func (h *hints) get(name string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if found := h.byName[name]; time.Now().Before(found.until) {
		return found.owner
	}
	return ""
}

func (h *hints) put(name, owner string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byName == nil || len(h.byName) == maxHints {
		h.byName = map[string]hint{}
	}
	h.byName[name] = hint{owner, time.Now().Add(hintLife)}
}

// atOwner calls there with the replica that has a name, or else here while this
// one has it. If the owner turns out to have gone, it asks again.
func (s *Set) atOwner(ctx context.Context, name string, trustHint bool, here func() error, there func(owner string) error) error {
	for giveUp := time.Now().Add(reachPatience); ; trustHint = false {
		owner := ""
		if trustHint && !s.claims.has(name) {
			owner = s.hints.get(name)
		}
		if p := s.members.Load().peers[owner]; p == nil || p.staying.Err() != nil {
			c, err := s.Claim(ctx, name)
			if err != nil || c.Ours() { // with the database away, it is refused here as well as anywhere
				defer c.Release()
				return here()
			}
			owner = c.Owner
			s.hints.put(name, owner)
		}
		if err := there(owner); !errors.Is(err, errLeft) || time.Now().After(giveUp) || !clock.Sleep(ctx, lockPause) {
			return err
		}
	}
}
