package cli

import (
	"crypto/tls"
	"errors"
	"net"
	"sync"

	"toolgate/internal/inbound"
)

// A jointListener gives the connections of the public port, under TLS, and of the local
// one to one server, so that they share its limits and its drain.
type jointListener struct {
	public, local inbound.Listener

	arrivals chan arrival
	closed   chan struct{}
	close    func() error
}

type arrival struct {
	conn net.Conn
	err  error
}

func joinListeners(public inbound.Listener, config *tls.Config, local inbound.Listener) *jointListener {
	j := &jointListener{public: public, local: local, arrivals: make(chan arrival), closed: make(chan struct{})}
	listeners := []net.Listener{tls.NewListener(public, config), local}
	var relays sync.WaitGroup
	for _, listener := range listeners {
		relays.Go(func() { j.relay(listener) })
	}
	j.close = sync.OnceValue(func() (err error) {
		close(j.closed)
		for _, listener := range listeners {
			err = errors.Join(err, listener.Close())
		}
		relays.Wait()
		return err
	})
	return j
}

// relay passes errors on too: the server knows which of them to wait out.
func (j *jointListener) relay(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		select {
		case j.arrivals <- arrival{conn, err}:
		case <-j.closed:
			if err == nil {
				_ = conn.Close()
			}
			return
		}
	}
}

func (j *jointListener) Accept() (net.Conn, error) {
	select {
	case a := <-j.arrivals:
		return a.conn, a.err
	case <-j.closed:
		return nil, net.ErrClosed
	}
}

func (j *jointListener) Close() error { return j.close() }

func (j *jointListener) Addr() net.Addr { return j.public.Addr() }

func (j *jointListener) HoldOff() error { return errors.Join(j.public.HoldOff(), j.local.HoldOff()) }
