package tunnel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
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

func (l *link) Peer() tool.Peer { return l.peer }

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
