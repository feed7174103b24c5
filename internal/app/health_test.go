package app_test

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
)

// ailing returns a server of two tools that answers with symptom while sick is set.
func ailing(t *testing.T, sick *atomic.Bool, symptom func(*mcptest.Exchange)) *mcptest.Server {
	return mcptest.NewServer(t, mcptest.Options{Tools: echoes("find", "book"), Intercept: func(x *mcptest.Exchange) bool {
		if !sick.Load() {
			return false
		}
		symptom(x)
		return true
	}})
}

func TestPromiseASickServerHarmsOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	sick.Store(true)
	g := startWith(t, "probe_timeout: 2s, probe_offline: 50ms", servers{
		"healthy": offering(t, echoes("find")...),
		"silent":  ailing(t, &sick, (*mcptest.Exchange).Stall),
		"locked":  ailing(t, &sick, status(http.StatusUnauthorized)),
		"astray":  ailing(t, &sick, status(http.StatusNotFound)),
		"website": ailing(t, &sick, func(x *mcptest.Exchange) { x.Raw(200, "text/html", "<p>Welcome") }),
	})
	client := g.connect(modern)
	equal(t, "the list", client.Names(), []string{"healthy__find"})
	g.call("healthy__find", "{}").want(t, "ok")
	reasons := map[string]string{"silent": "within 2s", "locked": "credential", "astray": "url", "website": "not an MCP reply"}
	for name, reason := range reasons {
		contains(t, g.server(name).Reason, reason)
	}

	sick.Store(false)
	for name := range reasons {
		g.awaitStatus(name, "online")
		g.call(name+"__book", "{}").want(t, "ok")
	}
}

func TestAnOutageIsToldAndEndsByItself(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	crm := ailing(t, &sick, status(http.StatusBadGateway))
	g := startWith(t, "probe_online: 50ms, probe_offline: 50ms", servers{"crm": crm})
	g.apply("agents: {other: {grants: {crm/find: allow}}, idle: {}}")
	if view := g.server("crm"); view.LastSuccessAt != nil || view.LostAt != nil {
		t.Errorf("a new server has a past: %+v", view)
	}
	g.call("crm__find", "{}").want(t, "ok")
	succeeded := g.server("crm").LastSuccessAt

	before := time.Now().Truncate(time.Millisecond)
	sick.Store(true)
	lost := g.awaitStatus("crm", "offline")
	contains(t, lost.Reason, "502")
	if succeeded == nil || lost.LostAt == nil || lost.LostAt.Before(before) {
		t.Fatalf("it succeeded at %v and was lost at %v, want the loss after %v", succeeded, lost.LostAt, before)
	}
	equal(t, "used_by", lost.UsedBy, []string{"other", "reception"})
	equal(t, "lost_tools", lost.LostTools, map[string]int{"other": 1, "reception": 2})
	refused(t, g.call("crm__find", "{}").Reply, http.StatusServiceUnavailable, "unavailable", "did not run")
	equal(t, "calls upstream", len(crm.Calls()), 1)
	crm.Await("initialize", len(crm.Received("initialize"))+3) // by now the outage is stored

	g.restart()
	equal(t, "the list while it is offline", g.connect(legacy).Names(), []string{"crm__find", "crm__book"})
	still := g.server("crm")
	equal(t, "lost_at", still.LostAt.UnixMilli(), lost.LostAt.UnixMilli())
	equal(t, "last_success_at", still.LastSuccessAt, succeeded)

	sick.Store(false)
	if back := g.awaitStatus("crm", "online"); back.Reason != "" || back.LostAt != nil || len(back.LostTools) > 0 {
		t.Errorf("the outage lingers: %+v", back)
	}
	g.call("crm__find", "{}").want(t, "ok")
	tools := g.server("crm").Tools
	equal(t, "calls_7d", []int{tools[0].Calls7d, tools[1].Calls7d}, []int{3, 0})
}

func TestAnOutageThatAnAdminFindsEndsByItself(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("find"), Intercept: func(x *mcptest.Exchange) bool {
		refuses := sick.Load() || x.HTTP.Method == http.MethodGet
		if refuses {
			x.Writer.WriteHeader(http.StatusMethodNotAllowed)
		}
		return refuses
	}})
	g := startWith(t, "probe_online: 1h, probe_offline: 50ms", servers{"crm": crm})
	crm.Await("GET", 2) // the monitor has come to rest
	sick.Store(true)
	contains(t, g.manage("POST /servers/crm/check", "").Body, `"ok":false`)
	sick.Store(false)
	g.awaitStatus("crm", "online")
}

func TestACallToAClosedPortDidNotRun(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find")...)
	g := startWith(t, "", servers{"crm": crm})
	crm.Close()
	reply := g.connect(modern).Call("crm__find", "{}")
	equal(t, "the outcome", reply.Outcome(), "unavailable")
	contains(t, reply.Body, `"isError":true`, "did not run", `"call_id"`)
	lacks(t, reply.Body, "structuredContent")
	g.awaitStatus("crm", "offline")
}

func TestPrivateAddressesCanBeRefused(t *testing.T) {
	t.Parallel()
	crm, g := offering(t, echoes("find")...), start(t)
	g.apply("settings: {refuse_private_addresses: true}\nservers: {crm: {url: %q}}", crm.URL)
	contains(t, g.server("crm").Reason, "refuse_private_addresses")
	equal(t, "requests", len(crm.Received("")), 0)
}

func (g *gateway) awaitList(want ...string) {
	g.t.Helper()
	client := g.connect(modern)
	mcptest.Eventually(g.t, "the list has changed", func() bool { return slices.Equal(client.Names(), want) })
}

func TestACatalogWithNoNoticesConvergesAndRightsSurvive(t *testing.T) {
	t.Parallel()
	crm, g := mcptest.NewServer(t, mcptest.Options{Intercept: quirks{"GET": status(405)}.intercept}), start(t)
	g.apply(`settings: {limits: {probe_offline: 50ms}}
servers: {crm: {url: %q, only: [find, book, erase]}}
agents: {reception: {key: %s, grants: {crm/*: allow, crm/erase: deny}}}`, crm.URL, agentKey)
	crm.SetTools(echoes("find", "erase")...)
	g.awaitList("crm__find")

	g.apply("settings: {limits: {catalog_refresh: 50ms}}")
	crm.SetTools()
	g.awaitList()
	crm.SetTools(echoes("find", "erase", "export", "book")...)
	g.awaitList("crm__find", "crm__book")
}

func TestARestartedServerIsRereadAndHeardAgain(t *testing.T) {
	t.Parallel()
	restarted := make(chan struct{})
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("find"), Intercept: quirks{"GET": func(x *mcptest.Exchange) {
		select {
		case <-restarted:
			x.Serve()
		default:
			x.Stream(":\n\n")
			x.Hold(restarted)
		}
	}}.intercept})
	g := startWith(t, "probe_online: 1h, catalog_refresh: 1h", servers{"crm": crm})
	crm.Await("GET", 1)
	crm.ForgetSessions()
	crm.SetTools(echoes("book")...)
	close(restarted)
	g.awaitList("crm__book")
	crm.SetTools(echoes("erase")...)
	g.awaitList("crm__erase")
}

func TestAReadingThatHangsKeepsNoServerOffline(t *testing.T) {
	t.Parallel()
	var hangs, away atomic.Bool
	hung := make(chan struct{}, 1)
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("find"), Intercept: func(x *mcptest.Exchange) bool {
		switch {
		case away.Load() && x.IsRequest():
			x.Raw(http.StatusOK, "application/json", string(mcpwire.Message{ID: x.ID, Error: mcpwire.NotRun.Errorf("it is restarting")}.Encode()))
		case x.Method == mcpwire.MethodListTools && hangs.CompareAndSwap(true, false):
			hung <- struct{}{}
			x.Stall()
		default:
			return false
		}
		return true
	}})
	g := startWith(t, "call_timeout: 1h, catalog_refresh: 50ms, probe_offline: 50ms", servers{"crm": crm})
	hangs.Store(true)
	<-hung
	away.Store(true)
	g.call("crm__find", "{}").want(t, "unavailable")
	g.awaitStatus("crm", "offline")
	away.Store(false)
	g.awaitStatus("crm", "online")
	g.call("crm__find", "{}").want(t, "ok")
}

func TestACatalogThatCannotBeRereadStaysInService(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("find"), Intercept: quirks{"tools/list": func(x *mcptest.Exchange) {
		if sick.Load() {
			x.Fail(http.StatusOK, mcpwire.CodeInternal, "index is rebuilding")
		} else {
			x.Serve()
		}
	}}.intercept})
	g := startWith(t, "", servers{"crm": crm})
	sick.Store(true)
	contains(t, g.manage("POST /servers/crm/check", "").Body, `"ok":false`, "index is rebuilding")
	g.call("crm__find", "{}").want(t, "ok")
}
