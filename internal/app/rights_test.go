package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
)

// entrances are every way to call crm/TOOL as the agent reception. Each opens
// its session now, and later reports the whole reply.
func (g *gateway) entrances() map[string]func(tool string) mcptest.Reply {
	batcher := g.connect(mcpwire.March2025)
	entrances := map[string]func(string) mcptest.Reply{
		"batch": func(tool string) mcptest.Reply {
			return batcher.Post(`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crm__` + tool + `"}}]`)
		},
		"rest": func(tool string) mcptest.Reply { return g.call("crm__"+tool, "{}").Reply },
		"trial": func(tool string) mcptest.Reply {
			return g.rest(adminKey, "POST /calls", `{"agent":"reception","tool":"crm/`+tool+`"}`).Reply
		},
	}
	for _, revision := range mcpwire.Revisions() {
		client := g.connect(revision)
		entrances[string(revision)] = func(tool string) mcptest.Reply { return client.Call("crm__"+tool, "{}") }
	}
	return entrances
}

func TestPromiseNothingUngrantedRuns(t *testing.T) {
	t.Parallel()
	crm := offering(t, returning("cancel", `{"content":[{"type":"text","text":"it ran"}]}`))
	g := startWith(t, "", servers{"crm": crm})
	entrances, client := g.entrances(), g.connect(legacy)
	for name, forbid := range map[string]func(){
		"a deny beside *":   func() { g.manage("PATCH /agents/reception/grants", `{"tool":"crm/cancel","right":"deny"}`) },
		"a deny of *":       func() { g.apply("agents: {reception: {grants: {crm/*: deny}}}") },
		"no grant":          func() { g.apply("agents: {reception: {}}") },
		"another's grant":   func() { g.apply("agents: {reception: {}, other: {grants: {crm/*: allow}}}") },
		"another tool only": func() { g.apply("servers: {crm: {url: %q, only: [find]}}", crm.URL) },
		"an empty only":     func() { g.apply("servers: {crm: {url: %q, only: []}}", crm.URL) },
		"disabled":          func() { g.manage("POST /servers/crm/disable", "") },
		"disconnected":      func() { g.manage("DELETE /servers/crm", "") },
	} {
		g.apply("servers: {crm: {url: %q}}\nagents: {reception: {grants: {crm/*: allow}}}", crm.URL)
		g.manage("POST /servers/crm/enable", "")
		for _, call := range entrances {
			contains(t, call("cancel").Body, "it ran")
		}
		listener, sent := client.Listen(), len(crm.Calls())
		forbid()
		for entrance, call := range entrances {
			hidden, absent := call("cancel"), call("absent")
			if lacks(t, hidden.Body, "it ran"); entrance != "trial" {
				equal(t, name+" by "+entrance, disguise(hidden, "cancel"), disguise(absent, "absent"))
			}
		}
		equal(t, name+": calls upstream", len(crm.Calls()), sent)
		equal(t, name+": the notice", listener.Next().Method, mcpwire.MethodToolsChanged)
		equal(t, name+": the list", client.Names(), nil)
		equal(t, name+": the REST list", string(g.rest(agentKey, "GET /tools", "").fields.Get("tools")), "[]")
		listener.Close()
	}
}

// disguise leaves of a reply what does not depend on the name that was asked for.
func disguise(r mcptest.Reply, name string) string {
	return fmt.Sprint(r.Status, strings.NewReplacer(name, "NAME", `"id":`+string(r.ID)+",", "").Replace(r.Body))
}

func TestAKeyThatIsGoneOpensNothing(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*gateway){
		"revoked": func(g *gateway) {
			_, rest, _ := strings.Cut(g.manage("GET /keys", "").Body, `"id":"`)
			id, _, _ := strings.Cut(rest, `"`)
			g.manage("DELETE /keys/"+id, "")
		},
		"agent deleted": func(g *gateway) { g.manage("DELETE /agents/reception", "") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crm := offering(t, echoes("find")...)
			g := startWith(t, "", servers{"crm": crm})
			entrances := g.entrances()
			delete(entrances, "trial") // it goes by the admin's key
			listeners := []*mcptest.Stream{g.connect(legacy).Listen(), g.connect(modern).Listen()}
			remove(g)
			for _, call := range entrances {
				reply := call("find")
				refused(t, reply, http.StatusUnauthorized)
				contains(t, reply.Header.Get("WWW-Authenticate"), "Bearer")
			}
			for _, listener := range listeners {
				listener.Finish()
			}
			equal(t, "calls upstream", len(crm.Calls()), 0)
		})
	}
}

func TestAnAgentReadsOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	g.apply("agents: {other: {key: %s, grants: {crm/*: allow}}}", otherKey)
	route := "GET /calls/" + g.call("crm__find", "{}").fields.Text("call_id")
	g.rest(agentKey, route, "").want(t, "ok", "find")
	refused(t, g.rest(otherKey, route, "").Reply, http.StatusNotFound)
	refused(t, g.rest(agentKey, "GET /calls", "").Reply, http.StatusForbidden)
}
