// Package outbound makes the HTTP connections that leave a Toolgate process.
// They all honour the proxy variables and a private CA, and keep away from
// addresses that no tool server has.
package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"toolgate/internal/rawjson"
)

const (
	dialTimeout = 10 * time.Second
	// idleTimeout is under the 5 s after which Node and uvicorn close an idle
	// connection. A call that met their close would have an unknown outcome.
	idleTimeout = 4 * time.Second
	// idleConnections keeps one for each call that a server may have in flight.
	idleConnections = 256
)

// Options adjust a transport. The zero value is ready to use.
type Options struct {
	// CAFile names PEM certificates to trust beside the system's.
	CAFile string
	// RefusePrivate, if set, is asked at each connection whether loopback and
	// private addresses are refused too.
	RefusePrivate func() bool
}

// NewTransport returns a transport for the given options. It speaks HTTP/1.1
// only: Go's HTTP/2 pool resends after errors that do not prove a request unread.
func NewTransport(options Options) (*http.Transport, error) {
	roots, err := trustedRoots(options.CAFile)
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: dialTimeout, Control: guard(options.RefusePrivate)}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: dialTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idleConnections,
	}, nil
}

// trustedRoots returns nil, which means the system's roots, if no file is named.
func trustedRoots(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read the CA file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("read the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(rawjson.TrimBOM(pem)) {
		return nil, fmt.Errorf("%s holds no PEM certificate; export the CA as Base-64 encoded X.509", caFile)
	}
	return roots, nil
}
