package gate

import (
	"context"
	"sync"
	"time"

	"toolgate/internal/store"
)

// storeAgain is the pause before another try at a write that must not be lost.
const storeAgain = time.Second

// background is the work that outlives the request that began it.
type background struct {
	work sync.WaitGroup
	// busy has the servers whose backlog is being run.
	busy sync.Map

	mu      sync.Mutex
	stopped bool
}

// Run follows jobs, and keeps the sessions of waiting calls open. When ctx ends it
// waits for the calls that are running.
func (g *Gate) Run(ctx context.Context) {
	defer g.anchors.releaseAll()
	defer g.stopBackground()
	defer g.jobs.close()
	if err := g.resumeJobs(ctx); err != nil && ctx.Err() == nil {
		g.logger.Error("could not resume the jobs", "error", err)
	}
	g.anchors.keepAlive(ctx, g.catalog.Limits)
}

// inBackground starts work that nothing cancels, unless the gate has stopped.
func (g *Gate) inBackground(ctx context.Context, work func(context.Context)) {
	b := &g.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.stopped {
		b.work.Go(func() { work(context.WithoutCancel(ctx)) })
	}
}

func (g *Gate) stopBackground() {
	b := &g.background
	b.mu.Lock()
	b.stopped = true
	b.mu.Unlock()
	b.work.Wait()
}

// insist makes a write that no caller would repeat. If that fails, as on a disk
// that is full for a while, it goes on trying in the background.
func (g *Gate) insist(ctx context.Context, callID string, write func(context.Context) error) {
	err := write(ctx)
	if err == nil {
		return
	}
	g.observer.Logger(callID).Error("could not store what became of a call; trying again", "error", err)
	g.inBackground(ctx, func(ctx context.Context) {
		for stopping := false; !stopping && err != nil; err = write(ctx) {
			select {
			case <-time.After(storeAgain):
			case <-g.draining:
				stopping = true
			}
		}
	})
}

// release lets go of what finished calls held. Nobody waits for that, since a
// server may be slow to close a session.
func (g *Gate) release(ctx context.Context, ids ...string) {
	for _, id := range ids {
		g.attempts.forget(id)
	}
	if len(ids) > 0 {
		g.inBackground(ctx, func(context.Context) { g.anchors.releaseEach(ids, g.draining) })
	}
}

func (g *Gate) releaseFinished(ctx context.Context, finished []store.Call) {
	ids := make([]string, len(finished))
	for i, c := range finished {
		ids[i] = c.ID
	}
	g.release(ctx, ids...)
}
