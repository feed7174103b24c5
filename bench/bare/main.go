// Command bare is the baseline: a reverse proxy that parses, checks and logs
// nothing. It shows what one HTTP hop costs in Go.
package main

import (
	"flag"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"

	"toolgate/bench/internal/loopback"
)

const (
	// idleConnections is more than there are clients, so no call has to dial.
	idleConnections = 256
	bufferSize      = 32 << 10
)

func main() {
	to := flag.String("to", "", "the `URL` to forward to, on loopback")
	flag.Parse()
	target, err := url.Parse(*to)
	if err != nil || target.Host == "" {
		log.Fatal("-to must be a URL such as http://127.0.0.1:9100")
	}

	transport := loopback.NewTransport()
	transport.MaxIdleConnsPerHost = idleConnections
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.BufferPool = transport, new(buffers)
	log.Fatal(loopback.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Otherwise the start of a large reply may close a request that is still being read.
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	})))
}

type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, bufferSize)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put(&buffer) }
