//go:build unix

package e2e

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A relay is the network between two processes, which a test can break.
type relay struct {
	url string

	mu      sync.Mutex
	links   []*link
	refuses bool
}

type link struct {
	near, far net.Conn
	frozen    atomic.Bool
}

func startRelay(t *testing.T, to string) *relay {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	r := &relay{url: "http://" + listener.Addr().String()}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { r.carry(near, strings.TrimPrefix(to, "http://")) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		r.cut()
		running.Wait()
	})
	return r
}

func (r *relay) carry(near net.Conn, to string) {
	far, err := new(net.Dialer).DialContext(context.Background(), "tcp", to)
	if err != nil {
		_ = near.Close()
		return
	}
	l := &link{near: near, far: far}
	r.mu.Lock()
	if r.links = append(r.links, l); r.refuses {
		l.close()
	}
	r.mu.Unlock()
	l.join()
}

// cut closes every link, and each new one until mend.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuses = true
	for _, l := range r.links {
		l.close()
	}
}

// freeze is a NAT that forgets: the links stay open, and nothing crosses them
// again, not even a close. New links are refused until mend.
func (r *relay) freeze() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuses = true
	for _, l := range r.links {
		l.frozen.Store(true)
	}
}

func (r *relay) mend() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuses = false
}

// join carries bytes both ways until the link ends.
func (l *link) join() {
	var both sync.WaitGroup
	both.Go(func() { l.pump(l.near, l.far) })
	both.Go(func() { l.pump(l.far, l.near) })
	both.Wait()
}

func (l *link) pump(to io.Writer, from io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if !l.frozen.Load() {
			_, _ = to.Write(buffer[:n]) // the other pump meets the same end
		}
		if err != nil {
			break
		}
	}
	if !l.frozen.Load() {
		l.close()
	}
}

func (l *link) close() {
	_ = l.near.Close()
	_ = l.far.Close()
}
