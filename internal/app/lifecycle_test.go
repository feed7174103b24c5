package app_test

import (
	"log/slog"
	"net/http"
	"testing"

	"toolgate/internal/app"
	"toolgate/internal/mcptest"
)

func TestASickServerLeavesTheGatewayReady(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": mcptest.NewServer(t, mcptest.Options{Intercept: quirks{"POST": status(500)}.intercept})})
	equal(t, "the server", g.server("crm").Status, "offline")
	for _, path := range []string{"/healthz", "/readyz"} {
		equal(t, path, mcptest.NewClient(t, g.url+path, "", legacy).Send(http.MethodGet, "").Finish().Status, http.StatusOK)
	}
}

func TestADataFolderServesOneGateway(t *testing.T) {
	t.Parallel()
	_, err := app.Open(t.Context(), app.Options{Data: start(t).data, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		t.Fatal("a second gateway opened the same folder")
	}
	contains(t, err.Error(), "another gateway", "--data")
}

func TestAStoppingGatewayAnswersItsCallsAndEndsItsStreams(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	crm := offering(t, mcptest.Tool{Name: "slow", Run: func(x *mcptest.Exchange) { x.Hold(release); x.Text("done") }})
	g := startWith(t, "", servers{"crm": crm})
	client := g.connect(modern)
	listener, call := client.Listen(), client.Start("tools/call", `{"name":"crm__slow"}`)
	session := crm.Await("tools/call", 1).Session()

	go g.stop()
	equal(t, "the subscription's end", listener.Finish().Object().Text("resultType"), "complete")
	close(release)
	equal(t, "the call", call.Finish().Text(), "done")
	g.stop()
	equal(t, "the upstream session is open", crm.HasSession(session), false)
}
