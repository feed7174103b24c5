package mcp

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/clock"
	"toolgate/internal/tool"
)

const (
	// overhearPatience is how long a call waits for its session's stream to open.
	overhearPatience = 250 * time.Millisecond
	// overhearIdle is how long that stream is kept for further calls, at least.
	overhearIdle = time.Minute
)

// overhear has the session's own stream open before a call is sent. Servers on the
// TypeScript SDK often ask there, and drop the question if nobody listens.
func (s *session) overhear(ctx context.Context, l *line) {
	h := &l.hearing
	h.mu.Lock()
	if h.lately = true; h.streamTried == nil {
		tried := make(chan struct{})
		h.streamTried = tried
		go s.keepStream(l, tried) //nolint:contextcheck,gosec // the stream is the line's, and outlasts the call
	}
	tried := h.streamTried
	h.mu.Unlock()
	select {
	case <-tried:
	case <-ctx.Done():
	}
}

// keepStream holds the line's feed until the line ends or falls idle.
func (s *session) keepStream(l *line, tried chan<- struct{}) {
	ctx, end := l.lasting(context.Background())
	defer end()
	nothing := &tool.Following{Updated: func(jsontext.Value) {}}
	f := s.source.feeds.join(ctx, s, l, nothing)
	defer s.source.feeds.leave(l, nothing)
	select {
	case <-f.tried:
	case <-time.After(overhearPatience):
	}
	close(tried)
	for l.hearing.inUse() {
		if !clock.Sleep(ctx, overhearIdle) {
			return
		}
	}
}

// inUse reports whether a call is in flight, or has begun since it was last asked.
// If not, the next call opens the stream anew.
func (h *hearing) inUse() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	used := h.lately || len(h.byCall) > 0
	if h.lately = false; !used {
		h.streamTried = nil
	}
	return used
}
