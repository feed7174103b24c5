package bridge

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"time"

	"toolgate/internal/inbound"
)

const (
	// drainLimit is how long calls may go on once we are asked to stop: a
	// gateway's default deadline.
	drainLimit  = time.Minute
	headerLimit = 10 * time.Second
	idleLimit   = 5 * time.Minute
)

// Serve serves clients that connect directly, at /mcp and /, until ctx ends and
// their calls are over. They must send the bearer token, unless it is empty.
func (b *Bridge) Serve(ctx context.Context, listener net.Listener, token string) error {
	server := &http.Server{Handler: b.guarded(token), ReadHeaderTimeout: headerLimit, IdleTimeout: idleLimit}
	var failure error
	served := make(chan struct{})
	go func() { failure = server.Serve(listener); close(served) }()
	select {
	case <-served:
		return failure
	case <-ctx.Done():
	}
	b.Drain()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	_ = server.Shutdown(ctx) // Close deals with what is left
	<-served
	return server.Close()
}

func (b *Bridge) guarded(token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case inbound.FromForeignPage(r):
			refuse(w, http.StatusForbidden, "Web pages of other sites may not call this server.")
		case token == "" && !inbound.IsLocal("//"+r.Host): // a page can point its own name at 127.0.0.1
			refuse(w, http.StatusForbidden, "Without a token this server answers only as localhost. Set TOOLGATE_TOKEN.")
		case token != "" && !bears(r, token):
			refuse(w, http.StatusUnauthorized, "Send the connector's TOOLGATE_TOKEN as Authorization: Bearer.")
		case r.URL.Path != "/mcp" && r.URL.Path != "/":
			refuse(w, http.StatusNotFound, "MCP is served at /mcp.")
		default:
			b.ServeHTTP(w, r)
		}
	})
}

// bears compares digests, so that the time taken does not tell the length either.
func bears(r *http.Request, token string) bool {
	got, want := sha256.Sum256([]byte(inbound.Bearer(r))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
