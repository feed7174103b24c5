package mcp

import (
	"context"
	"sync"
)

// sessionStream stands where a request's id would, for a session's own stream.
const sessionStream = "stream"

// An errand names something that a legacy session can call off from another
// request: a call, by its id, or the session's stream.
type errand struct{ agent, session, id string }

func (x *exchange) errand(id string) errand { return errand{x.key.Owner, x.session, id} }

// underWay is the errands and the streams of every agent.
type underWay struct {
	mu      sync.Mutex
	errands map[errand]*context.CancelFunc
	streams map[string]int // by agent
}

// begin returns a context that cancel ends. The caller must call done.
func (u *underWay) begin(ctx context.Context, e errand) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.errands == nil {
		u.errands = map[errand]*context.CancelFunc{}
	}
	u.errands[e] = &cancel
	return ctx, func() {
		cancel()
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.errands[e] == &cancel {
			delete(u.errands, e)
		}
	}
}

func (u *underWay) cancel(e errand) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if cancel := u.errands[e]; cancel != nil {
		(*cancel)()
	}
}

// addStreams returns how many streams the agent now has.
func (u *underWay) addStreams(agent string, n int) int {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.streams == nil {
		u.streams = map[string]int{}
	}
	u.streams[agent] += n
	return u.streams[agent]
}
