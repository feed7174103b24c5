package inbound

import (
	"context"
	"net"
	"syscall"
)

// A Listener gives access to its socket, for [HoldOff].
type Listener interface {
	net.Listener
	syscall.Conn
}

// Listen opens a TCP port that can be held off.
func Listen(ctx context.Context, address string) (Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // which is Go's default, and takes no socket filter
	listener, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}
