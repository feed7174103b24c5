package inbound

import (
	"context"
	"net"
)

// A Listener can stop taking callers without cutting any off.
type Listener interface {
	net.Listener
	// HoldOff has Linux ignore each attempt to connect. Closing a listener resets the
	// connections that it has not handed over yet, and a proxy cannot know that their requests
	// were unread. One that is held off is refused at its next try, and so goes elsewhere.
	HoldOff() error
}

type port struct{ *net.TCPListener }

// Listen opens a TCP port that can be held off.
func Listen(ctx context.Context, address string) (Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // Go would listen with it, and it takes no socket filter
	listener, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return port{listener.(*net.TCPListener)}, nil
}
