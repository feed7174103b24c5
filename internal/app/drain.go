package app

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/inbound"
)

const (
	// drainGrace is what a call at its deadline needs to be logged and answered.
	drainGrace = 3 * time.Second
	// lingerFor is how long a replica that is leaving still takes connections, while
	// the others and the load balancer learn of it.
	lingerFor = time.Second
	// lastRequests is how long those connections then have to bring their requests.
	lastRequests = 250 * time.Millisecond
)

// drain returns when the calls in flight have been answered.
func (g *Gateway) drain(ctx context.Context, server *http.Server, listener inbound.Listener) error {
	longest := g.gate.LongestDeadline()
	g.logger.Info("draining", "at_most", longest)
	g.leaving.Store(true)
	ctx, cancel := context.WithTimeout(ctx, longest.Std()+drainGrace)
	defer cancel()

	var moves sync.WaitGroup
	if g.replicas.Leave(ctx); g.replicas.HandingOver() {
		g.hub.AskToMove()
		moves.Go(func() { g.hub.AwaitMoves(ctx) })
		g.linger(ctx, listener)
	}
	close(g.draining)
	err := server.Shutdown(ctx)
	moves.Wait()
	if cmp.Or(err, g.replicas.Shutdown(ctx)) != nil {
		g.logger.Warn("some callers had not read their answers when the drain ended; it lasts for the longest call_timeout", "at_most", longest)
	}
	return server.Close()
}

// linger takes a replica out from behind its load balancer with no request cut off.
// Shutdown alone would drop one that is just arriving, and would end the turns of chats.
func (g *Gateway) linger(ctx context.Context, listener inbound.Listener) {
	clock.Sleep(ctx, lingerFor)
	if err := listener.HoldOff(); err != nil {
		g.logger.Warn("could not hold off new connections, so one that comes as the port closes may be reset", "error", err)
	}
	clock.Sleep(ctx, lastRequests)
	_ = listener.Close() // Serve hears of it
	for busy := true; busy; {
		busy = clock.Sleep(ctx, lastRequests) && g.host.Turns() > 0
	}
}

// lastOnConnection has callers of a gateway that is leaving take their next request elsewhere.
func (g *Gateway) lastOnConnection(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.leaving.Load() && r.Header.Get("Upgrade") == "" {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}
