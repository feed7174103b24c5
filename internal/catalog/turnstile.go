package catalog

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	probesAtOnce = 128
	// longestTurn lets a slow probe go on without its place, so that silent servers hold up no others for long.
	longestTurn = time.Second
)

// A turnstile lets the probes of tunnels begin a few at a time. After a restart thousands
// of connectors come together, and probes that all began then would all run out of time.
type turnstile struct{ places *semaphore.Weighted }

func newTurnstile() turnstile { return turnstile{semaphore.NewWeighted(probesAtOnce)} }

// enter waits for a place, or for ctx to end.
func (t turnstile) enter(ctx context.Context) (leave func()) {
	if t.places.Acquire(ctx, 1) != nil {
		return func() {}
	}
	release := sync.OnceFunc(func() { t.places.Release(1) })
	overstay := time.AfterFunc(longestTurn, release)
	return func() {
		overstay.Stop()
		release()
	}
}
