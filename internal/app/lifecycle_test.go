package app_test

import (
	"log/slog"
	"net/http"
	"strings"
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

func TestADrainLastsForACallWhoseTimeoutWasSinceLowered(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	crm := offering(t, mcptest.Tool{Name: "slow", Run: func(x *mcptest.Exchange) { x.Hold(release); x.Text("done") }})
	g := startWith(t, "call_timeout: 1h", servers{"crm": crm})
	call := g.connect(modern).Start("tools/call", `{"name":"crm__slow"}`)
	crm.Await("tools/call", 1)
	g.apply("settings: {limits: {call_timeout: 1s}}")

	go g.stop()
	mcptest.Eventually(t, "the gateway drains", func() bool { return strings.Contains(g.logs.String(), "msg=draining") })
	lacks(t, g.logs.String(), "at_most=1s")
	close(release)
	equal(t, "the call", call.Finish().Text(), "done")
	g.stop()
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
