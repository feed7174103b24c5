package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// reachPatience outlasts the lease of a replica that does not answer.
	reachPatience = leaseFor + 4*beatEvery
	// warnAfter leaves a replica that has just joined the time to begin serving.
	warnAfter = 10 * time.Second

	headerService = "Toolgate-Replica-Service"
	headerFrom    = "Toolgate-Replica-From"
)

// ErrGone says that a replica is no longer one of the set, and that a request for it was not sent.
var ErrGone = tool.Mark(errors.New("the replica has gone"), tool.ErrNotSent)

var errStopped = errors.New("another replica of the gateway stopped answering")

// A peer is another replica, and this one's connection to it.
type peer struct {
	set         *Set
	id, address string

	life context.Context // ends when it has gone
	end  context.CancelFunc
	// staying ends when either of the two begins to leave.
	staying context.Context
	leave   context.CancelFunc

	mu       sync.Mutex
	conn     *http.ClientConn // nil until there is one
	replaced chan struct{}
}

func (s *Set) newPeer(r store.Replica) *peer {
	p := &peer{set: s, id: r.ID, address: r.Address, replaced: make(chan struct{})}
	p.life, p.end = context.WithCancel(s.life)
	p.staying, p.leave = context.WithCancel(s.leaving)
	return p
}

// keep holds a connection open for the peer's life. So no request waits for a
// handshake, and a death is noticed at once: nothing listens at the peer's
// address, and its line to the database has closed too.
func (p *peer) keep() {
	defer p.leave()
	s, reached, warned := p.set, time.Now(), false
	for p.life.Err() == nil {
		err := p.connect()
		switch {
		case err == nil:
			reached, warned = time.Now(), false
			continue
		case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, errReplaced):
			s.report(p.life, "could not look whether a replica has died", p.bury())
		}
		if !warned && time.Since(reached) > warnAfter && p.staying.Err() == nil {
			warned = true
			s.logger.Warn("cannot reach a replica; give each its own address with --advertise", "replica", p.id, "advertise", p.address, "reason", err)
		}
		clock.Sleep(p.life, min(time.Since(reached)+redialPause/10, redialPause))
	}
}

func (p *peer) bury() error {
	expelled, err := p.set.db.ExpelAbsent(p.life, p.id)
	if expelled {
		p.set.expelled(p)
	}
	return err
}

// connect returns nil once a connection has been made, and lost again.
func (p *peer) connect() error {
	conn, err := p.open(p.life, "h2")
	if err != nil {
		return err
	}
	defer conn.Close()
	broken := newSignal()
	conn.SetStateHook(func(conn *http.ClientConn) {
		if conn.Err() != nil {
			broken.raise()
		}
	})
	p.mu.Lock()
	close(p.replaced)
	p.conn, p.replaced = conn, make(chan struct{})
	p.mu.Unlock()
	select {
	case <-broken:
	case <-p.life.Done():
		clock.Sleep(p.set.life, beatEvery) // its last answers may still be on their way
	}
	return nil
}

func (p *peer) open(ctx context.Context, protocol string) (*http.ClientConn, error) {
	transport := &http.Transport{
		ForceAttemptHTTP2: true, HTTP2: http2Config(), DisableCompression: true,
		DialTLSContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return p.set.dial(ctx, p.id, p.address, protocol)
		},
	}
	return transport.NewClientConn(ctx, "https", "replica:443")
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
			switch response, err := conn.RoundTrip(traced); {
			case err == nil || ctx.Err() != nil:
				return response, err
			case wrote.Load():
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

// peer returns another replica. One that has only just joined takes a new roll to find.
func (s *Set) peer(ctx context.Context, id string) (*peer, error) {
	known := s.members.Load()
	if known.peers[id] == nil && id != s.id {
		replicas, err := store.Get(ctx, s.db, (*store.Tx).Replicas)
		if err != nil {
			return nil, tool.Mark(err, tool.ErrNotSent)
		}
		for slices.ContainsFunc(replicas, func(r store.Replica) bool { return r.ID == id }) && known.peers[id] == nil {
			s.roll.raise()
			select {
			case <-known.replaced:
				known = s.members.Load()
			case <-time.After(beatEvery):
				replicas = nil
			}
		}
	}
	if known.peers[id] == nil {
		return nil, ErrGone
	}
	return known.peers[id], nil
}

// Handle has a handler take the requests that other replicas send to a service. Use it before [Set.Join].
func (s *Set) Handle(service string, handler http.Handler) {
	if s != nil {
		s.services[service] = handler
	}
}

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

func (s *Set) serve(w http.ResponseWriter, r *http.Request) {
	service := r.Header.Get(headerService)
	handler := s.services[service]
	if handler == nil {
		http.Error(w, "The replica is of a release that has no service "+service+".", http.StatusNotImplemented)
		return
	}
	staying := s.leaving
	if from := s.members.Load().peers[r.Header.Get(headerFrom)]; from != nil {
		staying = from.staying
	}
	delete(r.Header, headerService)
	delete(r.Header, headerFrom)
	handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), stayingKey{}, staying)))
}

type stayingKey struct{}

// Draining returns what ends an endless answer: own or, for a request that another
// replica has passed on, the first of the two beginning to leave.
func Draining(ctx context.Context, own <-chan struct{}) <-chan struct{} {
	if staying, passedOn := ctx.Value(stayingKey{}).(context.Context); passedOn {
		return staying.Done()
	}
	return own
}
