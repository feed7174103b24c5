package app_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
)

func TestPromiseACallIsSentAtMostOnce(t *testing.T) {
	t.Parallel()
	raw := func(status int, contentType, body string) func(*mcptest.Exchange) {
		return func(x *mcptest.Exchange) { x.Raw(status, contentType, body) }
	}
	cases := map[string]struct {
		run    func(*mcptest.Exchange)
		status string
	}{
		"hangs_up":      {(*mcptest.Exchange).HangUp, "unknown"},
		"breaks_off":    {func(x *mcptest.Exchange) { x.Stream(":\n\n"); x.HangUp() }, "unknown"},
		"ends_early":    {func(x *mcptest.Exchange) { x.Stream(":\n\n") }, "unknown"},
		"half_a_reply":  {raw(200, "application/json", `{"jsonrpc":`), "unknown"},
		"accepts":       {raw(202, "", ""), "unknown"},
		"crashes":       {raw(500, "text/html", "<h1>session not found</h1>"), "unknown"},
		"proxy_gave_up": {raw(503, "text/plain", "upstream reset"), "unknown"},
		"session_full":  {raw(400, "text/plain", "This session is fully booked"), "error"},
		"session_type":  {raw(400, "text/plain", "Booked, but unknown session type"), "error"},
		"session_lost":  {func(x *mcptest.Exchange) { x.Fail(400, -32000, "Therapy session not found") }, "error"},
		"printer":       {raw(400, "text/plain", "Printer not initialized"), "error"},
		"see_other":     {func(x *mcptest.Exchange) { http.Redirect(x.Writer, x.HTTP, "/done", http.StatusSeeOther) }, "error"},
	}
	var tools []mcptest.Tool
	for name, c := range cases {
		tools = append(tools, mcptest.Tool{Name: name, Run: c.run})
	}
	all := servers{"old": offering(t, tools...), "new": mcptest.NewServer(t, mcptest.Options{Revision: modern, Tools: tools})}
	g := startWith(t, "", all)
	for server, mock := range all {
		for name, c := range cases {
			before := len(mock.Calls())
			answer := g.call(server+"__"+name, "{}", "Idempotency-Key", server+name)
			answer.want(t, c.status)
			equal(t, "sends of "+server+"/"+name, len(mock.Calls())-before, 1)
			if c.status == "unknown" {
				refused(t, answer.Reply, http.StatusBadGateway, "may have run")
			}
		}
		equal(t, "the server afterwards", g.server(server).Status, "online")
	}
}

func TestALostSessionIsRenewedOnce(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]func(*mcptest.Exchange){
		"404":            (*mcptest.Exchange).Serve,
		"400":            func(x *mcptest.Exchange) { x.Fail(400, -32000, "no such session") },
		"400 in Russian": func(x *mcptest.Exchange) { x.Raw(400, "text/plain", "Сеанс не найден") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var ran atomic.Int64
			crm := mcptest.NewServer(t, mcptest.Options{
				Tools: []mcptest.Tool{{Name: "book", Run: func(x *mcptest.Exchange) { ran.Add(1); x.Text(x.Session()) }}},
				Intercept: func(x *mcptest.Exchange) bool {
					lost := x.Session() != "" && !x.Server.HasSession(x.Session())
					if lost {
						refuse(x)
					}
					return lost
				},
			})
			g := startWith(t, "", servers{"crm": crm})
			client := g.connect(legacy)
			first := client.Call("crm__book", "{}").Text()

			crm.ForgetSessions()
			sessions := make([]string, 10)
			together(len(sessions), func(i int) { sessions[i] = client.Call("crm__book", "{}").Text() })
			for _, session := range sessions {
				if session != sessions[0] || session == first || !crm.HasSession(session) {
					t.Fatalf("after %q the calls answered %q, want one new session", first, sessions)
				}
			}
			equal(t, "runs", ran.Load(), 11)
		})
	}
}

func TestASessionThatCrashesItsServerIsLeftBehind(t *testing.T) {
	t.Parallel()
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("book"), Intercept: func(x *mcptest.Exchange) bool {
		lost := x.Session() != "" && !x.Server.HasSession(x.Session())
		if lost {
			x.Raw(http.StatusInternalServerError, "text/plain", "undefined has no method handleRequest")
		}
		return lost
	}})
	g := startWith(t, "probe_offline: 50ms", servers{"crm": crm})
	g.call("crm__book", "{}").want(t, "ok")
	crm.ForgetSessions()
	mcptest.Eventually(t, "a call works again", func() bool { return g.call("crm__book", "{}").Status == http.StatusOK })
	equal(t, "sends", len(crm.Calls()), 3)
	equal(t, "calls that may have run", len(g.logged("status=unknown")), 1)
}

func TestAServerThatLosesEverySessionIsNotAskedForEver(t *testing.T) {
	t.Parallel()
	crm := offering(t, mcptest.Tool{Name: "book", Run: func(x *mcptest.Exchange) { x.Raw(404, "text/plain", "gone") }})
	startWith(t, "", servers{"crm": crm}).call("crm__book", "{}").want(t, "unavailable", "did not run")
	equal(t, "sends", len(crm.Calls()), 2)
}

func TestAServerMayChangeItsEra(t *testing.T) {
	t.Parallel()
	eras := []*mcptest.Server{offering(t, echoes("find")...), mcptest.NewServer(t, mcptest.Options{Revision: modern, Tools: echoes("find")})}
	var deploys atomic.Int64
	g := startWith(t, "", servers{"crm": mcptest.NewServer(t, mcptest.Options{Intercept: func(x *mcptest.Exchange) bool {
		x.Forward(eras[deploys.Load()%2])
		return true
	}})})
	for _, want := range []mcpwire.Revision{legacy, modern, legacy} {
		g.call("crm__find", "{}").want(t, "ok")
		calls := eras[deploys.Load()%2].Calls()
		equal(t, "the revision", calls[len(calls)-1].HTTP.Header.Get(mcpwire.HeaderRevision), string(want))
		contains(t, g.manage("POST /servers/crm/check", "").Body, `"ok":true`)
		deploys.Add(1)
	}
}
