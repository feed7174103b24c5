package catalog

import (
	"context"
	"sync"
	"time"
)

const (
	probesAtOnce = 128
	// longestTurn is when a slow probe gives its place up, and goes on without it.
	longestTurn = time.Second
)

// A turnstile lets the probes of tunnels begin a few at a time. After a restart thousands
// of connectors come together, and probes that all began then would all run out of time.
type turnstile chan struct{}

// enter waits for a place, or goes without one if it is hurried or ctx ends.
func (t turnstile) enter(ctx context.Context, hurry signal) (leave func()) {
	select {
	case t <- struct{}{}:
	case <-hurry:
		return func() {}
	case <-ctx.Done():
		return func() {}
	}
	release := sync.OnceFunc(func() { <-t })
	overstay := time.AfterFunc(longestTurn, release)
	return func() {
		overstay.Stop()
		release()
	}
}

// probeInTurn is the monitor's probe. A server that was silent last time takes no
// place, and one that a call wants waits for none, so neither holds up a call to another.
func (c *Connection) probeInTurn(ctx context.Context) (began time.Time, err error) {
	if c.endpoint.Tunnelled && !c.silent {
		defer c.catalog.probes.enter(ctx, c.hurry)()
	}
	began, err = c.probe(ctx)
	c.silent = err != nil && time.Since(began) > longestTurn
	return began, err
}
