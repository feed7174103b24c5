package tunnel

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"toolgate/internal/tool"
)

// RoundTrip sends the request at most once. The caller must close the body of
// the response, or a drain waits for it.
func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	release, err := l.acquire(ctx)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, tool.Mark(err, tool.ErrNotSent)
	}

	var wrote atomic.Bool
	trace := &httptrace.ClientTrace{WroteHeaders: func() { wrote.Store(true) }}
	response, err := l.client.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil {
		release()
		// Go waits for its writer before it reports an error, unless ctx has
		// ended. Then the request may be leaving at this moment.
		if ctx.Err() == nil && !wrote.Load() {
			return nil, tool.Mark(l.explain(ctx, err), tool.ErrNotSent)
		}
		return nil, l.explain(ctx, err)
	}
	response.Body = &body{ReadCloser: response.Body, link: l, ctx: ctx, release: sync.OnceFunc(release)}
	if response.Header.Get(HeaderFailure) != "" {
		defer func() { _ = response.Body.Close() }()
		return nil, readFailure(response)
	}
	return response, nil
}

// acquire takes a slot, unless the link is retired or ctx ends first.
// A sequel needs none: its call holds one, and a drain takes all the rest.
func (l *link) acquire(ctx context.Context) (release func(), _ error) {
	if tool.IsSequel(ctx) && l.life.Err() == nil {
		return func() {}, nil
	}
	if deadline, ok := ctx.Deadline(); ok {
		l.expect(deadline)
	}
	select {
	case l.slots <- struct{}{}:
		if l.taking.Err() == nil && ctx.Err() == nil {
			return l.release, nil
		}
		l.release()
	case <-l.taking.Done():
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, context.Cause(l.taking)
}

// expect has a drain wait until a request's deadline.
func (l *link) expect(deadline time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if deadline.After(l.lastDeadline) {
		l.lastDeadline = deadline
	}
}

func (l *link) release() { <-l.slots }

// explain puts the reason why the link ended in place of HTTP/2's error.
func (l *link) explain(ctx context.Context, err error) error {
	if lost := l.whyLost(); lost != nil && ctx.Err() == nil {
		return lost
	}
	return err
}

// A body holds its request's slot until it is closed.
type body struct {
	io.ReadCloser
	link    *link
	ctx     context.Context
	release func()
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.link.explain(b.ctx, err)
	}
	return n, err
}

func (b *body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
