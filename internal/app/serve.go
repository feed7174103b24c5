package app

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"toolgate/internal/door/adminmcp"
	"toolgate/internal/door/api"
	"toolgate/internal/door/console"
	"toolgate/internal/door/console/approver"
	"toolgate/internal/door/download"
	"toolgate/internal/door/mcp"
	"toolgate/internal/door/openai"
	"toolgate/internal/inbound"
	"toolgate/internal/replica"
	"toolgate/internal/telemetry"
	"toolgate/internal/tunnel"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = time.Minute
	// idleTimeout outlasts the usual clients' and proxies' own, so that it is
	// they who close a connection, and no request meets our close.
	idleTimeout = 2 * time.Minute
)

// Serve answers requests until ctx ends. Then it takes no new ones, and
// returns when the calls in flight have been answered.
func (g *Gateway) Serve(ctx context.Context, listener inbound.Listener) error {
	// The chores outlive ctx, for the calls that are draining.
	choresCtx, stopChores := context.WithCancel(context.WithoutCancel(ctx))
	var chores sync.WaitGroup
	defer chores.Wait()
	defer stopChores()
	chores.Go(makeRoomForConnections)
	chores.Go(func() { g.conversations.Run(choresCtx) })
	chores.Go(func() { g.log.Run(choresCtx) })
	chores.Go(func() { g.gate.Run(choresCtx) })
	chores.Go(func() { g.host.Run(choresCtx) })
	chores.Go(func() { g.hub.Run(choresCtx) })
	chores.Go(func() { g.replicas.Lead(choresCtx, g.lead) })
	chores.Go(func() { g.serveMetrics(choresCtx) })

	server := &http.Server{
		Handler:           g.lastOnConnection(g.handler),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(g.logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	chores.Go(func() { failed <- server.Serve(listener) })
	select {
	case err := <-failed:
		return errors.Join(err, g.drain(choresCtx, server, listener))
	case <-ctx.Done():
		return g.drain(choresCtx, server, listener)
	}
}

// lead does what only one replica may, until ctx ends.
func (g *Gateway) lead(ctx context.Context) {
	var duties sync.WaitGroup
	duties.Go(func() { g.gate.Dispatch(ctx) })
	duties.Go(func() { g.log.Keep(ctx) })
	duties.Go(func() { g.host.Keep(ctx) })
	duties.Go(func() { g.notifier.Run(ctx) })
	duties.Go(func() { approver.Run(ctx, g.Admin) })
	duties.Go(func() { g.bots.Run(ctx) })
	duties.Go(func() { g.sweepTrials(ctx) })
	duties.Wait()
}

func (g *Gateway) routes() http.Handler {
	mux, house := http.NewServeMux(), g.house()
	handle := func(handler http.Handler, patterns ...string) {
		for _, pattern := range patterns {
			mux.Handle(pattern, handler)
		}
	}
	mcpDoor, apiDoor := mcp.New(house), api.New(house, g.Admin, g.log)
	handle(house.AtOwner(mcpDoor), "/mcp", "/mcp/{$}", "/nodes/{node}/mcp", "/nodes/{node}/mcp/{$}")
	handle(house.AtOwner(mcpDoor.SSE()), "/sse", "/sse/{$}", "/nodes/{node}/sse", "/nodes/{node}/sse/{$}")
	handle(house.AtOwner(openai.New(house)), "/v1/")
	handle(house.AtOwner(apiDoor), "/api/", "/api/v1/conversations/{id}", "/api/v1/conversations/{id}/messages")
	handle(house.AtLeader(apiDoor), "/api/v1/agents/{name}/chats", "/api/v1/agents/{name}/chats/")
	handle(house.AtLeader(console.New(g.Admin, g.draining)), "/")
	handle(adminmcp.New(house, apiDoor), "/admin/mcp", "/admin/mcp/{$}")
	mux.Handle(replica.Path, g.replicas)
	mux.Handle("/download/", download.New(g.Admin))
	mux.Handle(tunnel.Path, g.hub)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { say(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", g.ready)
	mux.HandleFunc(metricsRoute, g.metricsForAdmins)
	return telemetry.ContinueRequests(mux)
}
