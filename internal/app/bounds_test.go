package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

func padded(size int) string { return fmt.Sprintf(`{"pad":%q}`, strings.Repeat("я", size/2)) }

func TestPromiseRequestsAreBounded(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find")...)
	g := startWith(t, "request_size: 2KiB, json_depth: 8, context_size: 100B", servers{"crm": crm})
	deep := strings.Repeat(`{"a":`, 9) + "1" + strings.Repeat("}", 9)
	for _, revision := range []mcpwire.Revision{legacy, modern} {
		client := g.connect(revision)
		refused(t, client.Call("crm__find", padded(2048)), http.StatusRequestEntityTooLarge, "request_size")
		refused(t, client.Call("crm__find", deep), http.StatusBadRequest, "json_depth")
		client.Header.Set("Toolgate-Context", padded(100))
		refused(t, client.Call("crm__find", "{}"), http.StatusRequestEntityTooLarge, "context_size")
	}
	for _, batch := range []string{"[" + deep + "]", strings.Repeat("[", 99)} {
		contains(t, g.connect(mcpwire.March2025).Post(batch).Body, "json_depth")
	}
	contains(t, g.connect(mcpwire.March2025).Post("[1] x").Body, "-32700")
	refused(t, g.rest(agentKey, "POST /conversations", `{"context":`+deep[5:]).Reply, http.StatusBadRequest, "json_depth")
	refused(t, g.call("crm__find", padded(2048)).Reply, http.StatusRequestEntityTooLarge, "request_size")
	g.call("crm__find", deep).want(t, "invalid", "json_depth")
	refused(t, g.call("crm__find", "{}", "Toolgate-Context", padded(100)).Reply, http.StatusRequestEntityTooLarge, "context_size")
	refused(t, g.call("crm__find", "{}", "X-Call-Id", strings.Repeat("x", 257)).Reply, http.StatusBadRequest, "256")
	equal(t, "calls upstream", len(crm.Calls()), 0)
}

func TestAFormThatIsTooLargeIsToldItsBound(t *testing.T) {
	t.Parallel()
	g := startWith(t, "request_size: 20KiB", nil)
	long := strings.Repeat("x", 21<<10)
	g.stranger().post("/login", "email", long).want(http.StatusRequestEntityTooLarge, "up to 16KiB", "shorten")
	operator := g.signIn(store.Operator)
	operator.post("/settings", "public_url", long).want(http.StatusRequestEntityTooLarge, "up to 20KiB", "request_size")
	operator.header.Set("Accept-Language", "ru")
	operator.post("/settings", "public_url", long).want(http.StatusRequestEntityTooLarge, "до 20KiB", "request_size")
}

func TestPromiseResultsAreBounded(t *testing.T) {
	t.Parallel()
	tools := append(echoes("echo"), mcptest.Tool{Name: "endless", Run: func(x *mcptest.Exchange) {
		for x.Stream("data: "); x.HTTP.Context().Err() == nil; {
			x.Stream(strings.Repeat("x", 4096))
		}
	}})
	all := servers{"plain": offering(t, tools...), "stream": mcptest.NewServer(t, mcptest.Options{Tools: tools, Streams: true})}
	g := startWith(t, "result_size: 8KiB, model_text_size: 1KiB, log_body_size: 101B", all)
	for name := range all {
		g.call(name+"__echo", padded(8192)).want(t, "error", "result_size")
		g.call(name+"__endless", "{}").want(t, "error", "result_size")
		answer := g.call(name+"__echo", padded(4096))
		answer.want(t, "ok", "Cut", "1KiB")
		if text := answer.fields.Text("text"); len(text) > 1024 || strings.ContainsRune(text, utf8.RuneError) {
			t.Errorf("the text has %d bytes: %s", len(text), text)
		}
		equal(t, "the data", string(answer.fields.Get("data")), padded(4096))
	}
	row := g.logged("limit=1")[0]
	if len(row.Arguments) > 110 || len(row.Result) > 130 || row.ArgumentsSize != len(padded(4096)) {
		t.Errorf("the log keeps %s of %d bytes, and %s", row.Arguments, row.ArgumentsSize, row.Result)
	}
}

func TestAResultNestedTooDeepNamesTheLimit(t *testing.T) {
	t.Parallel()
	tools := []mcptest.Tool{{Name: "deep", Run: func(x *mcptest.Exchange) {
		x.Result(`{"structuredContent":` + strings.Repeat("[", rawjson.MaxDepth) + strings.Repeat("]", rawjson.MaxDepth) + "}")
	}}}
	all := servers{"plain": offering(t, tools...), "stream": mcptest.NewServer(t, mcptest.Options{Tools: tools, Streams: true})}
	g := startWith(t, "", all)
	for name := range all {
		g.call(name+"__deep", "{}").want(t, "unknown", "may have run", "limit of 10000 levels", "flatter JSON")
	}
}

func TestPromiseCatalogsAreBounded(t *testing.T) {
	t.Parallel()
	var pages atomic.Int64
	wordy := mcptest.Tool{Name: "wordy", Members: padded(8192)}
	g := startWith(t, "tools_per_server: 2, schema_size: 1KiB, catalog_size: 4KiB", servers{
		"many":  offering(t, echoes("a", "b", "c")...),
		"wordy": offering(t, wordy),
		"mute":  mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{wordy}, Intercept: quirks{"ping": status(500)}.intercept}),
		"endless": mcptest.NewServer(t, mcptest.Options{Intercept: quirks{"tools/list": func(x *mcptest.Exchange) {
			x.Result(fmt.Sprintf(`{"tools":[],"nextCursor":"%0500d"}`, pages.Add(1)))
		}}.intercept}),
		"fit": offering(t, mcptest.Tool{Name: "a"}, mcptest.Tool{Name: "huge", Members: `{"inputSchema":` + padded(1024) + "}"}),
	})
	contains(t, g.server("many").Reason, "tools_per_server")
	for _, name := range []string{"wordy", "mute", "endless"} {
		contains(t, g.server(name).Reason, "catalog_size")
	}
	contains(t, g.server("fit").Withheld[0].Reason, "schema_size")
	equal(t, "the list", g.connect(modern).Names(), []string{"fit__a"})
}

func TestPromiseCallsAreBounded(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	slow := mcptest.Tool{Name: "slow", Run: func(x *mcptest.Exchange) { x.Hold(release); x.Text("done") }}
	busy, late := offering(t, slow), offering(t, slow)
	g := startWith(t, "calls_in_flight: 2", servers{"busy": busy, "late": late})
	client := g.connect(modern)
	calls := []*mcptest.Stream{client.Start("tools/call", `{"name":"busy__slow"}`), client.Start("tools/call", `{"name":"busy__slow"}`)}
	busy.Await("tools/call", 2)
	refused(t, g.call("busy__slow", "{}").Reply, http.StatusTooManyRequests, "limited", "calls_in_flight")

	g.apply("servers: {late: {url: %q, timeout: 1s}}", late.URL)
	g.call("late__slow", "{}").want(t, "unknown", "timeout of 1s", "may have run")
	late.Await(mcpwire.MethodCancelled, 1)

	close(release)
	for _, call := range calls {
		equal(t, "a call within the limit", call.Finish().Text(), "done")
	}
	g.call("busy__slow", "{}").want(t, "ok")
}

func TestPromiseConversationsAreBounded(t *testing.T) {
	t.Parallel()
	g := startWith(t, "open_conversations: 2", servers{"crm": offering(t, echoes("find")...)})
	g.apply("agents: {other: {key: %s}}", otherKey)
	g.call("crm__find", "{}").want(t, "ok") // no conversation, so it takes no room
	var opened atomic.Int64
	together(10, func(int) {
		if g.rest(otherKey, "POST /conversations", "").Status == http.StatusCreated {
			opened.Add(1)
		}
	})
	equal(t, "conversations opened at once", opened.Load(), 2)

	g.call("crm__find", "{}", "X-Call-Id", "a").want(t, "ok")
	g.call("crm__find", "{}", "X-Call-Id", "b").want(t, "ok")
	refused(t, g.call("crm__find", "{}", "X-Call-Id", "c").Reply, http.StatusTooManyRequests, "open_conversations")
	refused(t, mcptest.NewClient(t, g.url+"/mcp", agentKey, legacy).Initialize(), http.StatusTooManyRequests, "open_conversations")
	refused(t, g.rest(agentKey, "GET /conversations/c", "").Reply, http.StatusNotFound)
	g.rest(agentKey, "DELETE /conversations/a", "")
	g.call("crm__find", "{}", "X-Call-Id", "c").want(t, "ok")

	client := g.connect(modern)
	client.Listen()
	client.Listen()
	refused(t, client.Request(mcpwire.MethodListen, "{}"), http.StatusTooManyRequests, "open_conversations")
}

func TestARefusedSessionTakesNoPlace(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{2, 4} { // which open it after its conversation, and beside it
		g := startWith(t, fmt.Sprint("open_conversations: ", limit), nil)
		initialize := func(context string) mcptest.Reply {
			client := mcptest.NewClient(t, g.url+"/mcp", agentKey, legacy)
			client.Header.Set("Toolgate-Conversation", "a")
			client.Header.Set("Toolgate-Context", context)
			return client.Initialize()
		}
		g.rest(agentKey, "POST /conversations", `{"id":"a","context":{"n":1}}`)
		refused(t, initialize(`{"n":2}`), http.StatusConflict, "another context")
		for n := 1; n < limit; n++ {
			equal(t, "the status of a session that fits", initialize(`{"n":1}`).Status, http.StatusOK)
		}
	}
}
