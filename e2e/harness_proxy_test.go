//go:build unix

package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"
)

// A tlsFront is HTTPS under a private CA, in front of a plain server.
type tlsFront struct{ address, port, ca string }

func startTLSFront(t *testing.T, behind string, names ...string) tlsFront {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{DNSNames: names, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	target, err := url.Parse(behind)
	check(t, err)
	target.Path = ""

	quiet := log.New(io.Discard, "", 0) // refused handshakes and cut streams are expected
	server := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, ErrorLog: quiet})
	server.Config.ErrorLog = quiet
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	front := tlsFront{address: server.Listener.Addr().String(), ca: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))}
	_, front.port, err = net.SplitHostPort(front.address)
	check(t, err)
	return front
}

// A proxy is a company's CONNECT proxy. Whatever host it is asked for, it leads to one front.
type proxy struct {
	url   string
	hosts transcript
}

func startProxy(t *testing.T, to tlsFront) *proxy {
	t.Helper()
	p := &proxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(&p.hosts, r.Method+" "+r.Host+"\n")
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", to.address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		if near, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			(&link{near: near, far: far}).join()
		}
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}
