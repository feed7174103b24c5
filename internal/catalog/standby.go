package catalog

import (
	"context"
	"slices"
	"time"

	"toolgate/internal/replica"
	"toolgate/internal/store"
)

// One replica tends each server: it probes on a schedule, listens for notices and
// rereads the catalog. The others stand by. Each keeps its own view of the server's
// health, and probes only when a call of its own fails or another tells of a change.
// It reads the catalog only while that is empty.

const (
	topicHealth replica.Topic = "health"
	topicSignIn replica.Topic = "sign-in"
	topicModels replica.Topic = "models"
)

func (c *Catalog) listen() {
	replicas := c.options.Replicas
	replicas.Hear(topicHealth, c.hearHealth)
	replicas.Hear(topicModels, func(ctx context.Context, _ []string) error { return c.adoptVerdicts(ctx) })
	replicas.Hear(topicSignIn, func(_ context.Context, names []string) error {
		for name, server := range c.Snapshot().Connected {
			if server.Connection.OAuth.BySignIn() && (names == nil || slices.Contains(names, name)) {
				server.Connection.rereadSignIn()
				server.Connection.wake.raise()
			}
		}
		return nil
	})
	replicas.OnMembers(func() {
		for _, server := range c.Snapshot().Connected {
			server.Connection.reassigned.raise()
		}
	})
}

func (c *Connection) tended() bool {
	tends := c.catalog.options.Tends
	return tends == nil || tends(c.endpoint.Server)
}

// standBy returns when this replica is to tend the server, or ctx has ended.
func (c *Connection) standBy(ctx context.Context) {
	c.discovery.stale.Store(false)
	defer c.discovery.stale.Store(true) // a notice may be lost in the hand-over
	told := c.Health().Online
	for retry := firstRetry; ; {
		var again <-chan time.Time
		if c.Health().Online || !c.health.stored().Online {
			retry = firstRetry
		} else { // nobody will tell of its return, since only this replica has lost it
			again, retry = time.After(retry), min(2*retry, c.catalog.Limits().ProbeOffline.Std())
		}
		due := true
		select {
		case <-c.wake:
		case <-again:
		case <-c.reassigned:
			due = false
		case <-ctx.Done():
		}
		if ctx.Err() != nil || c.tended() {
			return
		}
		if due && c.pace.Wait(ctx) == nil {
			c.health.beginProbe()
			_, _ = c.check(ctx, c.probeInTurn, !c.hasTools()) // the verdict is in the health
		}
		c.health.agree()
		if online := c.Health().Online; online != told && online != c.health.stored().Online {
			c.catalog.options.Replicas.Tell(topicHealth, c.endpoint.Server)
		}
		told = c.Health().Online
	}
}

// hearHealth has the named servers probed or, if news was missed, those that are not as stored.
func (c *Catalog) hearHealth(ctx context.Context, names []string) error {
	stored, err := store.Get(ctx, c.options.DB, func(tx *store.Tx) (map[string]store.Health, error) { return tx.Healths(names) })
	snapshot := c.Snapshot()
	for name, health := range stored {
		if server := snapshot.Connected[name]; server != nil {
			if server.Connection.health.heard(health); names != nil || health.Online != server.Connection.Health().Online {
				server.Connection.wake.raise()
			}
		}
	}
	return err
}

func (h *health) stored() store.Health {
	h.saving.Lock()
	defer h.saving.Unlock()
	return h.saved
}

// agree has every replica say the same of when a server was lost.
func (h *health) agree() {
	stored := h.stored()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.now.Online && !stored.Online {
		h.now.LostAt = stored.LostAt
	}
}

func (h *health) heard(stored store.Health) {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.saved = stored
}

// adoptVerdicts takes in what another replica's probes have found of the models.
func (c *Catalog) adoptVerdicts(ctx context.Context) error {
	stored, err := store.Get(ctx, c.options.DB, (*store.Tx).Models)
	for name, model := range c.Snapshot().Models {
		model.prober.adopt(stored[name].Verdict)
	}
	return err
}

// catchUp is for one who has found its change made already, perhaps by another replica a moment ago.
func (c *Catalog) catchUp(ctx context.Context) error {
	newest, err := store.Get(ctx, c.options.DB, (*store.Tx).Revision)
	switch {
	case err != nil:
		return err
	case newest != c.Snapshot().revision:
		return c.Publish(ctx)
	}
	return c.options.Replicas.AwaitAll(ctx, newest)
}
