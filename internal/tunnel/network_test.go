package tunnel

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A network is a listener whose connections have a delay and a speed, and can
// be cut or silenced.
type network struct {
	delay          time.Duration // one way
	bytesPerSecond int           // zero for no limit

	incoming chan net.Conn
	closed   chan struct{}
	carrying sync.WaitGroup

	mu    sync.Mutex
	lines []*line
}

type line struct {
	ends   [2]net.Conn
	silent atomic.Bool // nothing is read or passed on, not even a close
}

func newNetwork() *network {
	return &network{incoming: make(chan net.Conn), closed: make(chan struct{})}
}

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	connector, near := net.Pipe()
	gateway, far := net.Pipe()
	select {
	case n.incoming <- gateway:
	case <-n.closed:
		return nil, net.ErrClosed
	}
	l := &line{ends: [2]net.Conn{near, far}}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, l)
	n.carry(l, near, far)
	n.carry(l, far, near)
	return connector, nil
}

func (n *network) carry(l *line, from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	n.carrying.Go(func() {
		defer close(packets)
		buffer := make([]byte, 4096)
		for {
			size, err := from.Read(buffer)
			if err != nil || l.silent.Load() {
				return
			}
			packets <- packet{bytes.Clone(buffer[:size]), time.Now().Add(n.delay)}
		}
	})
	n.carrying.Go(func() {
		for p := range packets {
			time.Sleep(time.Until(p.due))
			if n.bytesPerSecond > 0 {
				time.Sleep(time.Duration(len(p.data)) * time.Second / time.Duration(n.bytesPerSecond))
			}
			if !l.silent.Load() {
				_, _ = to.Write(p.data)
			}
		}
		if !l.silent.Load() {
			_ = to.Close()
		}
	})
}

func (n *network) each(do func(*line)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range n.lines {
		do(l)
	}
}

// silence stops the present connections and leaves them open, as a NAT that forgot them does.
func (n *network) silence() { n.each(func(l *line) { l.silent.Store(true) }) }

func (n *network) cut() {
	n.each(func(l *line) {
		_ = l.ends[0].Close()
		_ = l.ends[1].Close()
	})
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.incoming:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Close() error {
	close(n.closed)
	n.cut()
	n.carrying.Wait()
	return nil
}

func (*network) Addr() net.Addr { return &net.TCPAddr{} }
