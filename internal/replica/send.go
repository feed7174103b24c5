package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

const (
	// reachPatience outlasts the lease of a replica that does not answer.
	reachPatience = leaseFor + 4*beatEvery
	// verdictPatience is far longer than it takes to find that a killed replica has gone.
	verdictPatience = 3 * beatEvery
)

// ErrGone says that a replica is no longer one of the set, and that a request for it was not sent.
var ErrGone = tool.Mark(errLeft, tool.ErrNotSent)

var (
	errLeft       = errors.New("the replica has gone")
	errStopped    = errors.New("another replica of the gateway stopped answering")
	errMayHaveRun = fault.New(fault.Unknown, "The replica that was serving this request stopped before it answered. It may have run: check before repeating it.")
)

// Send has another replica's service answer a request, at most once. It may change
// the request's headers. An error wraps [tool.ErrNotSent] if the request never left.
func (s *Set) Send(id, service string, request *http.Request) (*http.Response, error) {
	p, err := s.peer(request.Context(), id)
	if err != nil {
		return nil, err
	}
	request.Header[headerService], request.Header[headerFrom] = []string{service}, []string{s.id}
	return p.RoundTrip(request)
}

// RoundTrip sends a request at most once. It waits for a connection, or for the
// peer to be gone. An error that wraps [tool.ErrNotSent] has left the body unread.
func (p *peer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if request.Header.Get("Upgrade") != "" {
		conn, err := p.open(ctx, "http/1.1")
		if err != nil {
			return nil, tool.Mark(err, tool.ErrNotSent)
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() }) // it carries this one request
		return conn.RoundTrip(request)
	}
	var wrote atomic.Bool
	traced := request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { wrote.Store(true) }}))
	if request.Body != nil && request.Body != http.NoBody {
		traced.Body = io.NopCloser(request.Body)
	}
	for giveUp := time.Now().Add(reachPatience); ; {
		p.mu.Lock()
		conn, replaced := p.conn, p.replaced
		p.mu.Unlock()
		if conn != nil && p.life.Err() == nil {
			// Go waits for its writer before it reports an error, unless ctx has ended.
			response, err := conn.RoundTrip(traced)
			switch {
			case err == nil:
				waiting, stop := context.WithCancel(ctx)
				response.Body = reply{response.Body, func() { p.awaitVerdict(waiting, conn, replaced) }, stop}
				return response, nil
			case ctx.Err() != nil:
				return nil, err
			case wrote.Load():
				p.awaitVerdict(ctx, conn, replaced)
				return nil, errStopped
			}
		}
		select {
		case <-replaced:
		case <-p.life.Done():
			return nil, ErrGone
		case <-ctx.Done():
			return nil, tool.Mark(context.Cause(ctx), tool.ErrNotSent)
		case <-time.After(time.Until(giveUp)):
			return nil, tool.Mark(fmt.Errorf("the replica at %s cannot be reached from this one; check its --advertise", p.address), tool.ErrNotSent)
		}
	}
}

// awaitVerdict waits a while, if the connection has broken, to learn whether the peer has gone.
// So whoever hears of the failure finds its links retired, and can turn to others.
func (p *peer) awaitVerdict(ctx context.Context, conn *http.ClientConn, replaced <-chan struct{}) {
	if conn.Err() == nil {
		return
	}
	select {
	case <-p.life.Done():
	case <-replaced:
	case <-ctx.Done():
	case <-time.After(verdictPatience):
	}
}

// A reply that breaks off awaits the verdict, once and unless it is closed meanwhile.
type reply struct {
	io.ReadCloser
	awaitVerdict, stopWaiting func()
}

func (r reply) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.awaitVerdict()
		r.stopWaiting()
	}
	return n, err
}

func (r reply) Close() error {
	r.stopWaiting()
	return r.ReadCloser.Close()
}
