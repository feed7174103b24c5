package tunnel

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"toolgate/internal/tool"
)

// The wait before a redial is drawn at random, so that a gateway that restarts
// does not meet all of its connectors at once.
const (
	minRedial = 200 * time.Millisecond
	maxRedial = 10 * time.Second
)

// A Connector dials a gateway and serves its requests.
type Connector struct {
	// URL is the gateway's address, to which [Path] is added.
	URL   string
	Token string
	Peer  tool.Peer
	// Handler must return once its request's context ends.
	Handler http.Handler
	// State returns the server's state, and a channel that is closed when that may
	// have changed. Nil means that it is always ready.
	State func() (State, <-chan struct{})
	// Transport reaches the gateway. Nil means outbound's defaults.
	Transport *http.Transport
	// Logger may be nil.
	Logger *slog.Logger
}

// Run keeps a link to the gateway until ctx ends, then lets the calls in
// flight finish and returns nil. It gives up only where dialling again cannot
// help: the gateway has refused the token or the protocol.
func (c *Connector) Run(ctx context.Context) error {
	logger := cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	gateway, err := c.newDialer()
	if err != nil {
		return err
	}
	defer gateway.client.CloseIdleConnections()
	handler := &awaitedHandler{Handler: c.Handler}
	defer handler.wait()

	var links sync.WaitGroup
	defer links.Wait()

	longest, lastProblem, relieve := minRedial, "", func() {}
	for {
		socket, welcome, err := gateway.dial(ctx)
		switch _, final := errors.AsType[finalError](err); {
		case err == nil:
			logger.Info("connected to the gateway", "url", gateway.address.Redacted(), "server", welcome.Server)
			w, asked := newMovableWire(context.WithoutCancel(ctx), socket)
			links.Go(func() { c.serve(ctx, w, welcome, handler, logger) })
			relieve()
			longest, lastProblem, relieve = minRedial, "", func() { w.notify(notice{Type: noticeDrain, Moved: true}) }
			select {
			case <-asked:
				logger.Info("this replica of the gateway is stopping; dialling another")
				longest, lastProblem = minRedial/4, errHubClosed.Error() // it may well meet the same one first
			case <-w.life.Done():
				if ctx.Err() == nil {
					logger.Warn("lost the gateway; dialling again", "reason", context.Cause(w.life))
				}
			}
		case final:
			return err
		case ctx.Err() == nil && err.Error() != lastProblem:
			lastProblem = err.Error()
			logger.Warn("cannot connect to the gateway; will keep trying", "url", gateway.address.Redacted(), "reason", err)
		}

		longest = min(2*longest, maxRedial)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(longest/2 + rand.N(longest/2)): //nolint:gosec // Jitter is no secret.
		}
	}
}

// newMovableWire also returns what is closed when the gateway asks the connector to move.
func newMovableWire(life context.Context, socket *websocket.Conn) (*wire, <-chan struct{}) {
	asked, ask := context.WithCancel(life)
	return newWire(life, socket, func(n notice) {
		if n.Type == noticeMove {
			ask()
		}
	}), asked.Done()
}

// serve answers requests until the wire ends. When ctx ends it asks the gateway to drain the link.
func (c *Connector) serve(ctx context.Context, w *wire, welcome notice, handler http.Handler, logger *slog.Logger) {
	server := &http.Server{ //nolint:gosec // The heartbeat bounds a slow peer.
		Handler:     handler,
		Protocols:   unencryptedHTTP2(),
		BaseContext: func(net.Listener) context.Context { return w.life },
		ErrorLog:    slog.NewLogLogger(logger.Handler(), slog.LevelError),
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams:          math.MaxInt32 / 4, // the gateway bounds them, by its settings
			MaxReadFrameSize:              frameSize,
			MaxReceiveBufferPerStream:     requestWindow,
			MaxReceiveBufferPerConnection: linkWindow,
		},
	}
	var running sync.WaitGroup
	running.Go(func() { w.end(server.Serve(&wireListener{wire: w})) })
	running.Go(func() {
		select {
		case <-ctx.Done():
			logger.Info("stopping once the calls in flight finish")
			w.notify(notice{Type: noticeDrain})
		case <-w.life.Done():
		}
	})
	if c.State != nil {
		running.Go(func() { announce(w, c.State) })
	}
	w.keepAlive(welcome.heartbeat())
	<-w.life.Done()
	w.hangUp()
	running.Wait()
}

// A wireListener hands one wire to an [http.Server], and closes when that ends.
type wireListener struct {
	*wire
	accepted bool
}

func (l *wireListener) Accept() (net.Conn, error) {
	if l.accepted {
		<-l.life.Done()
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.wire, nil
}

func (l *wireListener) Addr() net.Addr { return l.LocalAddr() }

// An awaitedHandler can be waited for, which Go's HTTP/2 server does not do.
type awaitedHandler struct {
	http.Handler
	serving sync.RWMutex
}

func (h *awaitedHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.serving.TryRLock() {
		panic(http.ErrAbortHandler)
	}
	defer h.serving.RUnlock()
	h.Handler.ServeHTTP(w, r)
}

// wait returns when no request is being served, and lets no more begin.
func (h *awaitedHandler) wait() { h.serving.Lock() }
