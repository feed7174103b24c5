package catalog

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
)

const (
	// firstRetry is the pause after a server goes offline or its notice stream
	// ends. It doubles from there.
	firstRetry = 500 * time.Millisecond
	// steadyStream is how long a notice stream must last to count as working.
	steadyStream = 5 * time.Second
)

// monitor tends the server, or stands by, for the connection's life.
func (c *Connection) monitor() {
	ctx := c.life
	defer c.Source.Close(context.WithoutCancel(ctx))
	shelving := &c.discovery.shelving.reading
	shelving.Start(clock.Never, func(bool) time.Duration {
		c.RereadShelf(ctx)
		return clock.Never
	})
	defer shelving.Stop()

	if !c.tended() {
		c.wake.raise() // for a view of its own
	}
	for ctx.Err() == nil {
		if c.tended() {
			c.tend(ctx)
		} else {
			c.standBy(ctx)
		}
	}
}

// tend checks the server whenever that is due, until another replica is to, or ctx ends.
func (c *Connection) tend(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer c.watching.Stop()
	defer cancel()

	retry := firstRetry
	for round := 0; c.pace.Wait(ctx) == nil; round++ {
		began := time.Now()
		c.health.beginProbe()
		_, _ = c.check(ctx, c.probeInTurn, !began.Before(c.rereadDue())) // the verdict is in the health
		if round == 0 {
			c.watch(ctx)
		}
		c.saveHealth(ctx)
		if c.Health().Online {
			retry = firstRetry
			c.rest(ctx, c.probeDue)
		} else {
			retry = min(retry, c.catalog.Limits().ProbeOffline.Std())
			due := began.Add(retry - rand.N(retry/4)) //nolint:gosec // jitter
			c.rest(ctx, func() time.Time { return due })
			retry *= 2
		}
		if !c.tended() {
			c.wake.raise() // whatever woke it is still to be looked into
			return
		}
	}
}

// probeDue moves on with each answered call.
func (c *Connection) probeDue() time.Time {
	probe, reread := c.health.contact().Add(c.catalog.Limits().ProbeOnline.Std()), c.rereadDue()
	if reread.Before(probe) {
		return reread
	}
	return probe
}

func (c *Connection) rest(ctx context.Context, due func() time.Time) {
	for time.Now().Before(due()) {
		select {
		case <-time.After(time.Until(due())):
		case <-c.wake:
			return
		case <-c.reassigned:
			if !c.tended() {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// saveHealth stores a changed health, by which the next start goes until its first probe.
func (c *Connection) saveHealth(ctx context.Context) {
	c.health.saving.Lock()
	defer c.health.saving.Unlock()
	health := c.Health().Health
	if saved := c.health.saved; health.Online == saved.Online && health.Reason == saved.Reason && health.LostAt.UnixMicro() == saved.LostAt.UnixMicro() {
		return
	}
	err := c.catalog.options.DB.WriteUnsynced(ctx, func(tx *store.Tx) error { return tx.SetHealth(c.endpoint.Server, health) })
	if err == nil {
		c.health.saved = health
		c.catalog.options.Replicas.Tell(topicHealth, c.endpoint.Server)
	} else if ctx.Err() == nil && !errors.Is(err, store.ErrAway) {
		c.logger.Error("could not store the server's health", "error", err)
	}
}

// watch begins to listen for change notices. A server that offers none is asked ever
// more rarely, and the timer rereads its catalog.
func (c *Connection) watch(ctx context.Context) {
	pause := firstRetry / 2
	c.watching.Start(0, func(asked bool) time.Duration {
		began := time.Now()
		if c.Health().Online {
			_ = c.Source.Watch(ctx) // if the server is gone, the probe says why
		}
		if pause = min(2*pause, c.catalog.Limits().CatalogRefresh.Std()); asked || time.Since(began) > steadyStream {
			pause = firstRetry
		}
		return pause
	})
}
