package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// secondChance is how long a call to an offline server waits for a probe, in
// case the server has only just come back.
const secondChance = 250 * time.Millisecond

// Health is how a server is doing.
type Health struct {
	store.Health
	// Warning says why an online server's catalog could not be reread.
	Warning string
	// Refusal says why the server last turned a call away. Only a call that
	// succeeds clears it, since probes may pass where calls do not.
	Refusal string
	// Cause is why it is offline, to test with [errors.Is] and never to show.
	Cause error
}

type health struct {
	mu          sync.Mutex
	now         Health
	lastContact time.Time // the last answer, to a probe or to a call
	probe       *probe    // the one that is under way, or asked for
	onLoss      map[*context.CancelCauseFunc]bool

	saving sync.Mutex
	saved  store.Health // by any replica
}

type probe struct {
	began time.Time
	done  chan struct{}
}

// Health returns how the server is doing.
func (c *Connection) Health() Health {
	c.health.mu.Lock()
	defer c.health.mu.Unlock()
	return c.health.now
}

// Available is [Connection.Health] for a call that is about to be sent.
func (c *Connection) Available(ctx context.Context) Health {
	h := &c.health
	h.mu.Lock()
	if !h.now.Online && h.probe == nil && errors.Is(h.now.Cause, tool.ErrUnreachable) && c.pace.Tokens() >= 1 {
		h.beginProbeLocked()
		c.wake.raise()
	}
	now, probe := h.now, h.probe
	h.mu.Unlock()
	if now.Online || probe == nil {
		return now
	}
	c.hurry.raise()
	select {
	case <-probe.done:
	case <-time.After(time.Until(probe.began.Add(secondChance))):
	case <-ctx.Done():
	}
	return c.Health()
}

// Observe lets a real call, which began at the given time, count as a probe.
// A tool's own error says nothing against its server.
func (c *Connection) Observe(began time.Time, err error) {
	switch {
	case c.builtIn != nil:
	case errors.Is(err, tool.ErrUnreachable):
		c.failed(began, err)
		c.wake.raise()
	case err == nil:
		c.setRefusal("")
		c.answered()
	case errors.Is(err, tool.ErrBusy):
		c.setRefusal(c.Explain(err)) // a probe would only add to its load
	case errors.Is(err, tool.ErrRefused):
		c.setRefusal(c.Explain(err))
		c.wake.raise()
	case errors.Is(err, tool.ErrBadReply) && !errors.Is(err, tool.ErrNotSent):
		c.answered()
	default:
		c.wake.raise() // one call may be at fault; a probe decides
	}
}

func (c *Connection) setRefusal(refusal string) {
	h := &c.health
	h.mu.Lock()
	before := h.now.Refusal
	h.now.Refusal = refusal
	h.mu.Unlock()
	if before != refusal {
		c.catalog.healthChanges.Add(1)
	}
	if before == "" && refusal != "" {
		c.logger.Warn("server refuses calls", "reason", refusal)
	}
}

func (c *Connection) answered() {
	h := &c.health
	h.mu.Lock()
	wasOnline := h.now.Online
	h.now.Health, h.lastContact = store.Health{Online: true}, time.Now()
	h.endProbeLocked()
	h.mu.Unlock()
	if !wasOnline {
		c.logger.Info("server is online")
		c.catalog.healthChanges.Add(1)
		c.watching.Ask()
	}
}

// failed marks the server offline, unless it has answered since the attempt began.
func (c *Connection) failed(began time.Time, err error) {
	reason := c.Explain(err)
	h := &c.health
	h.mu.Lock()
	h.endProbeLocked()
	if h.lastContact.After(began) {
		h.mu.Unlock()
		return
	}
	wasOnline := h.now.Online
	if wasOnline {
		h.now.LostAt = time.Now().UTC()
		for cancel := range h.onLoss {
			(*cancel)(errors.New("it went offline meanwhile"))
		}
	}
	if h.now.Reason != reason {
		defer c.catalog.healthChanges.Add(1)
	}
	h.now.Online, h.now.Reason, h.now.Warning = false, reason, ""
	h.now.Cause = err
	h.mu.Unlock()

	c.doubtTools() // it may come back with other tools
	if wasOnline {
		c.logger.Warn("server is offline", "reason", reason)
		c.wake.raise() // the monitor may be resting for as long as suits an online server
	}
}

// untilLost returns a context that also ends when the server next goes offline.
func (h *health) untilLost(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.onLoss == nil {
		h.onLoss = map[*context.CancelCauseFunc]bool{}
	}
	h.onLoss[&cancel] = true
	return ctx, func() {
		cancel(nil)
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.onLoss, &cancel); len(h.onLoss) == 0 {
			h.onLoss = nil // thousands of idle servers would each keep a table
		}
	}
}

func (h *health) warn(warning string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.now.Warning = warning
}

func (h *health) contact() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastContact
}

func (h *health) beginProbe() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.beginProbeLocked()
}

func (h *health) beginProbeLocked() {
	if h.probe == nil {
		h.probe = &probe{began: time.Now(), done: make(chan struct{})}
	}
}

func (h *health) endProbeLocked() {
	if h.probe != nil {
		close(h.probe.done)
		h.probe = nil
	}
}
