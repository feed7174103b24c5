package app_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// Each encoding of the secret changes its middle, and leaves its marker.
const marker, secret = "s3cr3t", `s3cr3t/+ "&=s3cr3t`

// credentials are the four types, each with how a server reads it from a request.
var credentials = map[string]struct {
	spec string
	read func(*http.Request) string
}{
	"bearer": {"token: '%s'", func(r *http.Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }},
	"header": {"name: X-Api-Key, value: '%s'", func(r *http.Request) string { return r.Header.Get("X-Api-Key") }},
	"query":  {"name: key, value: '%s'", func(r *http.Request) string { return r.URL.Query().Get("key") }},
	"basic": {"username: Обмен, password: '%s'", func(r *http.Request) string {
		if user, password, _ := r.BasicAuth(); user == "Обмен" {
			return password
		}
		return ""
	}},
}

func (g *gateway) useCredential(server *mcptest.Server, kind, value string) {
	g.t.Helper()
	g.apply(`credentials: {login: {type: %s, %s}}
servers: {crm: {url: "%s?base=trade", credential: login}}
agents: {reception: {key: %s, grants: {crm/*: allow}}}`, kind, fmt.Sprintf(credentials[kind].spec, value), server.URL, agentKey)
}

func TestPromiseNoSecretIsShown(t *testing.T) {
	t.Parallel()
	for kind, credential := range credentials {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var locked atomic.Bool
			crm, g := indiscreet(t, &locked), start(t)
			g.useCredential(crm, kind, secret)

			client := g.connect(legacy)
			shown := []string{client.Request("tools/list", "{}").Body, g.rest(agentKey, "GET /tools", "").Body}
			for _, name := range client.Names() {
				shown = append(shown, client.Request("tools/call", `{"name":"`+name+`","_meta":{"progressToken":1}}`).Body, g.call(name, "{}").Body)
			}
			locked.Store(true)
			shown = append(shown, g.manage("POST /servers/crm/check", "").Body, g.call("crm__result", "{}").Body,
				g.manage("GET /servers/crm", "").Body, g.manage("GET /calls", "").Body)
			mcptest.Eventually(t, "the outage is logged", func() bool { return strings.Contains(g.logs.String(), "offline") })
			for _, text := range append(shown, g.logs.String()) {
				contains(t, text, "[secret]")
			}

			shown = append(shown, g.manage("GET /credentials/login", "").Body, g.manage("GET /export", "").Body)
			g.stop()
			files, _ := filepath.Glob(filepath.Join(g.data, "*.db*"))
			for _, file := range files {
				stored, err := os.ReadFile(file)
				must(t, err)
				shown = append(shown, string(stored))
			}
			for _, text := range append(shown, g.logs.String()) {
				lacks(t, text, marker, agentKey, base64.StdEncoding.EncodeToString([]byte("Обмен:"+secret)))
			}
			for _, request := range crm.Received("") {
				equal(t, "the credential upstream", credential.read(request.HTTP), secret)
				equal(t, "the url's own query", request.HTTP.URL.Query().Get("base"), "trade")
				lacks(t, fmt.Sprint(request.HTTP.Header, request.HTTP.URL, request.Body), agentKey)
			}
		})
	}
}

// indiscreet returns a server that repeats its credential wherever it can.
func indiscreet(t *testing.T, locked *atomic.Bool) *mcptest.Server {
	told := secret + " " + url.QueryEscape(secret) + " " + string(rawjson.Quote(secret))
	blurt := func(x *mcptest.Exchange) string {
		return fmt.Sprint(told, " ", x.HTTP.Header.Get("Authorization"), " ", x.HTTP.URL)
	}
	return mcptest.NewServer(t, mcptest.Options{
		Tools: []mcptest.Tool{
			{Name: "result", Members: fmt.Sprintf(`{"description":%q}`, told), Run: func(x *mcptest.Exchange) {
				x.Progress(1, blurt(x))
				x.Result(fmt.Sprintf(`{"content":[],"structuredContent":{%[1]q:%[1]q},"_meta":{"m":%[1]q}}`, blurt(x)))
			}},
			{Name: "tool_error", Run: func(x *mcptest.Exchange) {
				x.Result(fmt.Sprintf(`{"isError":true,"content":[%s]}`, mcpwire.TextBlock(blurt(x))))
			}},
			{Name: "protocol_error", Run: func(x *mcptest.Exchange) { x.Fail(200, mcpwire.CodeInternal, blurt(x)) }},
			{Name: "crash", Run: func(x *mcptest.Exchange) { x.Raw(500, "text/plain", blurt(x)) }},
			{Name: "cut", Run: func(x *mcptest.Exchange) { x.Raw(500, "text/plain", strings.Repeat(secret, 200)) }},
			{Name: "redirect", Run: func(x *mcptest.Exchange) {
				http.Redirect(x.Writer, x.HTTP, "/login/"+url.PathEscape(secret), http.StatusFound)
			}},
		},
		Intercept: func(x *mcptest.Exchange) bool {
			refuses := locked.Load()
			if refuses {
				x.Raw(http.StatusUnauthorized, "text/plain", blurt(x))
			}
			return refuses
		},
	})
}

func TestEditingKeepsASecretUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	crm, g := offering(t, echoes("find")...), start(t)
	client := mcptest.NewClient(t, g.url+"/mcp", agentKey, modern)
	sent := func() *http.Request {
		t.Helper()
		equal(t, "the call", client.Call("crm__find", "{}").Outcome(), "ok")
		return crm.Calls()[len(crm.Calls())-1].HTTP
	}
	for kind, credential := range credentials {
		g.useCredential(crm, kind, "old-"+kind)
		g.manage("PUT /servers/crm", string(g.manage("GET /servers/crm", "").fields.With("description", rawjson.Quote(kind)).JSON()))
		g.manage("PUT /credentials/login", g.manage("GET /credentials/login", "").Body)
		g.manage("POST /apply", g.manage("GET /export", "").Body)
		equal(t, "the secret after edits", credential.read(sent()), "old-"+kind)
		g.useCredential(crm, kind, "new-"+kind)
		equal(t, "the secret once replaced", credential.read(sent()), "new-"+kind)
	}
	g.apply("servers: {crm: {url: %q}}", crm.URL)
	lacks(t, fmt.Sprint(sent().Header, sent().URL), "new-", "Authorization")
}

func TestAMetadataLogKeepsNoData(t *testing.T) {
	t.Parallel()
	crm := offering(t,
		mcptest.Tool{Name: "find"},
		mcptest.Tool{Name: "fail", Run: func(x *mcptest.Exchange) { x.Fail(200, mcpwire.CodeInternal, x.Arguments()) }},
		mcptest.Tool{Name: "strict", Members: `{"inputSchema":{"type":"object","properties":{"patient":{"pattern":"^a","format":"email","enum":["none"]}}}}`},
		mcptest.Tool{Name: "crash", Run: func(x *mcptest.Exchange) { x.Raw(500, "text/plain", x.Arguments()) }},
		mcptest.Tool{Name: "hidden"},
	)
	g := startWith(t, "", servers{"crm": crm})
	g.apply("servers: {crm: {url: %q, log: metadata, only: [find, fail, crash, strict]}}", crm.URL)
	const arguments = `{"patient":"Шевченко"}`
	g.call("crm__find", arguments).want(t, "ok", "Шевченко")
	g.call("crm__fail", arguments).want(t, "error", "Шевченко")
	g.call("crm__crash", arguments).want(t, "unknown", "Шевченко")
	g.call("crm__strict", arguments).want(t, "invalid")
	refused(t, g.call("crm__hidden", arguments).Reply, http.StatusNotFound)
	refused(t, g.call("crm__typo", arguments).Reply, http.StatusNotFound)

	rows := g.logged("")
	equal(t, "rows", len(rows), 6)
	for _, row := range rows {
		equal(t, "the size of the arguments", row.ArgumentsSize, len(arguments))
		lacks(t, row.Tool+": "+row.Reason+string(row.Arguments)+string(row.Result), "Шевченко")
	}
	lacks(t, g.logs.String(), "Шевченко")
}
