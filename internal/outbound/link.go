package outbound

import (
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"toolgate/internal/tool"
)

// Direct is the [tool.Link] to a server that is reached with no connector.
type Direct struct {
	Transport *http.Transport
}

// RoundTrip counts a request as unsent only if it never had a connection:
// with one, it may be written even after RoundTrip has failed.
func (d Direct) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{
		// The transport asks again only when the last attempt went unread.
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}
	response, err := d.Transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil && !connected.Load() {
		return nil, tool.Mark(err, tool.ErrNotSent, tool.ErrUnreachable)
	}
	return response, err
}

// Retired is never closed: a direct link lasts.
func (Direct) Retired() <-chan struct{} { return nil }

// Peer is empty, as no connector describes the server.
func (Direct) Peer() tool.Peer { return tool.Peer{} }
