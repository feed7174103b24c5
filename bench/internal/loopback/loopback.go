// Package loopback keeps a benchmark's traffic on this machine.
package loopback

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// Lifetime is the longest that a benchmark and its servers run.
const Lifetime = time.Hour

const headerTimeout = 10 * time.Second

// Serve logs the URL of a free port, and answers there until Lifetime is over.
// Like [http.Serve], it always returns an error.
func Serve(handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout}
	time.AfterFunc(Lifetime, func() { _ = server.Close() })
	slog.Info("listening", "url", "http://"+listener.Addr().String())
	return server.Serve(listener)
}

// NewTransport returns a transport that uses no proxy and dials loopback only.
// The check follows name resolution, so it covers host names and redirects.
func NewTransport() *http.Transport {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return check(address) }}
	return &http.Transport{DialContext: dialer.DialContext}
}

func check(address string) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return fmt.Errorf("%s is not a loopback address; a benchmark stays on its own machine", address)
	}
	return nil
}
