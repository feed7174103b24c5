package replica

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// warnAfter leaves a replica that has just joined the time to begin serving.
const warnAfter = 10 * time.Second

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
