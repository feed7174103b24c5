package gate

import (
	"context"
	"errors"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
)

// dispatchEvery is how soon an expiry or a server's return is acted on.
const dispatchEvery = 500 * time.Millisecond

// Dispatch expires waiting calls, and runs approved ones when their server returns,
// until ctx ends. It is for the leading replica.
func (g *Gate) Dispatch(ctx context.Context) {
	for err := g.DenyOrphans(ctx); ; err = g.dispatch(ctx) {
		if err != nil && ctx.Err() == nil && !store.IsTrouble(err) { // the log has said that once
			g.logger.Error("could not attend to the waiting calls", "error", err)
		}
		if !clock.Sleep(ctx, dispatchEvery) {
			return
		}
	}
}

// DenyOrphans ends the waiting calls of agents and servers that are gone.
func (g *Gate) DenyOrphans(ctx context.Context) error {
	denied, err := g.log.DenyOrphans(ctx)
	g.releaseFinished(ctx, denied)
	return err
}

func (g *Gate) dispatch(ctx context.Context) error {
	expired, expireErr := g.log.Expire(ctx, time.Now())
	g.releaseFinished(ctx, expired)
	awaited, err := store.Get(ctx, g.db, (*store.Tx).ServersAwaited)
	for _, name := range awaited {
		if g.answers(name) {
			if _, busy := g.background.busy.LoadOrStore(name, true); !busy {
				g.inBackground(ctx, func(ctx context.Context) { g.runBacklog(ctx, name) })
			}
		}
	}
	return errors.Join(expireErr, err)
}

// runBacklog runs a server's approved calls one by one, in the order they were made.
// It passes over one that the server will not take, which must not hold up the rest.
func (g *Gate) runBacklog(ctx context.Context, server string) {
	defer g.background.busy.Delete(server)
	for last := ""; g.answers(server) && !isClosed(g.draining); {
		if last = g.attemptOldest(ctx, store.ApprovalFilter{Server: server, After: last}); last == "" {
			return
		}
	}
}

// answers reports whether a server's approved calls can be settled now.
func (g *Gate) answers(name string) bool {
	server := g.catalog.Snapshot().Servers[name]
	return server != nil && g.log.Trouble() == nil && (server.Disabled || server.Connection.Health().Online)
}
