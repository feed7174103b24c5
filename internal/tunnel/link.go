package tunnel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"toolgate/internal/config"
	"toolgate/internal/secret"
	"toolgate/internal/tool"
)

// spareRequests is room on a link for probes, discovery and cancellations,
// beside its calls and a notice stream for each conversation.
const spareRequests = 64

// Why a server has no link, in words for its owner.
var (
	errNeverConnected = errors.New("no connector has connected since the gateway started")
	errStopped        = errors.New("the connector was stopped")
	errRevoked        = errors.New("the connector's token is no longer valid")
	errRotated        = fmt.Errorf("%w: it was rotated", errRevoked)
	errHubClosed      = errors.New("the gateway is shutting down")
)

// A link is the gateway's end of one connector's tunnel. It takes requests,
// then is retired and finishes those it has, then ends.
type link struct {
	id, server, token string
	info              ConnectorInfo
	peer              tool.Peer
	moves             bool // its connector heeds a move notice
	limits            config.Limits

	life, taking context.Context // taking ends first, or with life
	end, retire  context.CancelCauseFunc
	slots        chan struct{} // one is held for each open request

	// Set by open, before the hub shows the link to anyone.
	wire   *wire
	client *http.ClientConn

	mu            sync.Mutex
	state         State
	term          *term
	lastDeadline  time.Time // the latest that any request has had
	opened, asked bool      // it has a wire; it was asked to move
}

func newLink(server, token, address string, h hello, limits config.Limits) *link {
	l := &link{
		id:     rand.Text(),
		server: server,
		moves:  slices.Contains(h.Capabilities, capabilityMove),
		token:  token,
		info:   ConnectorInfo{Address: address, Version: h.Version, ConnectedAt: time.Now().UTC(), TokenHash: secret.Hash(token)},
		peer:   h.peer(),
		limits: limits,
		slots:  make(chan struct{}, limits.CallsInFlight+limits.OpenConversations+spareRequests),
	}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.taking, l.retire = context.WithCancelCause(l.life)
	l.state, l.term = h.state(), l.newTerm()
	return l
}

func (l *link) welcome() notice {
	return notice{
		Type:          noticeWelcome,
		Protocol:      protocolVersion,
		Server:        l.server,
		PingMillis:    max(1, l.limits.TunnelPing.Std().Milliseconds()),
		TimeoutMillis: max(1, l.limits.TunnelPingTimeout.Std().Milliseconds()),
	}
}

// open welcomes the connector and starts HTTP/2. From then on, changed is told
// of each new state.
func (l *link) open(socket *websocket.Conn, changed func()) (err error) {
	l.wire = newWire(l.life, socket, func(n notice) {
		switch {
		case n.Type == noticeDrain && n.Moved:
			l.retire(errMoved)
		case n.Type == noticeDrain:
			l.retire(errStopped)
		case n.Type == noticeState && l.taking.Err() == nil && l.setState(n.State):
			changed()
		}
	})
	l.wire.notify(l.welcome())
	l.mu.Lock()
	if l.opened = true; l.asked {
		l.wire.notify(notice{Type: noticeMove})
	}
	l.mu.Unlock()
	transport := &http.Transport{
		Protocols:   unencryptedHTTP2(),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return l.wire, nil },
		HTTP2: &http.HTTP2Config{
			StrictMaxConcurrentRequests:   true, // Go assumes 100 until the connector's settings come
			MaxReadFrameSize:              frameSize,
			MaxReceiveBufferPerStream:     resultWindow,
			MaxReceiveBufferPerConnection: linkWindow,
			MaxEncoderHeaderTableSize:     headerTable,
			MaxDecoderHeaderTableSize:     headerTable,
		},
		MaxResponseHeaderBytes: http.DefaultMaxHeaderBytes,
	}
	if l.client, err = transport.NewClientConn(l.life, "http", "connector:80"); err != nil {
		l.end(err)
		l.wire.hangUp()
	}
	return err
}

// keep tends an open link, with no goroutine while it idles. It calls draining if
// the connector asks to stop, and ended when nothing is left of the link.
func (l *link) keep(draining, ended func()) {
	drained := make(chan struct{})
	context.AfterFunc(l.taking, func() {
		defer close(drained)
		if l.life.Err() == nil {
			draining()
			l.drain()
		}
	})
	l.wire.keepAlive(l.welcome().heartbeat())
	context.AfterFunc(l.wire.life, func() {
		l.end(l.whyLost())
		_ = l.client.Close() // fails the waiting calls now: closing a TLS socket may take seconds
		l.wire.hangUp()
		<-drained
		ended()
	})
}

// drain ends the link once its open requests are done or past their deadlines.
func (l *link) drain() {
	defer l.end(errStopped)
	l.mu.Lock()
	wait := max(time.Until(l.lastDeadline), l.limits.CallTimeout.Std())
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(l.life, wait)
	defer cancel()
	for range cap(l.slots) {
		select {
		case l.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
	}
}

// whyLost words the end of the wire, and is nil until then.
func (l *link) whyLost() error {
	switch cause := context.Cause(l.wire.life); {
	case cause == nil, errors.Is(cause, context.Cause(l.life)):
		return cause
	case errors.Is(cause, errSilent):
		return fmt.Errorf("the connector %w", cause)
	default:
		return fmt.Errorf("the link to the connector broke: %w", cause)
	}
}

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

func (l *link) Peer() tool.Peer { return l.peer }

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
