package app_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func wantError(t *testing.T, what string, reply mcptest.Reply, status, code int) {
	t.Helper()
	if reply.Status != status || reply.Code() != code {
		t.Errorf("%s: got %v, want HTTP %d and the code %d", what, reply, status, code)
	}
}

func TestModernRequestsAreHeldToTheirHeaders(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find")...)
	g := startWith(t, "", servers{"crm": crm})
	const mismatch = mcpwire.CodeHeaderMismatch
	for name, c := range map[string]struct {
		header       http.Header
		status, code int
	}{
		"encoded name":   {http.Header{"Mcp-Name": {"=?base64?Y3JtX19maW5k?="}}, 200, 0},
		"stray session":  {http.Header{"Mcp-Session-Id": {"ignored"}}, 200, 0},
		"no revision":    {http.Header{"Mcp-Protocol-Version": nil}, 400, mismatch},
		"other revision": {http.Header{"Mcp-Protocol-Version": {"2025-11-25"}}, 400, mismatch},
		"no method":      {http.Header{"Mcp-Method": nil}, 400, mismatch},
		"method's case":  {http.Header{"Mcp-Method": {"TOOLS/CALL"}}, 400, mismatch},
		"two methods":    {http.Header{"Mcp-Method": {"tools/call", "tools/list"}}, 400, mismatch},
		"no name":        {http.Header{"Mcp-Name": nil}, 400, mismatch},
		"other name":     {http.Header{"Mcp-Name": {"crm__erase"}}, 400, mismatch},
		"two names":      {http.Header{"Mcp-Name": {"crm__find", "crm__erase"}}, 400, mismatch},
		"broken base64":  {http.Header{"Mcp-Name": {"=?base64?!?="}}, 400, mismatch},
	} {
		client := g.connect(modern)
		maps.Copy(client.Header, c.header)
		reply := client.Call("crm__find", "{}")
		wantError(t, name, reply, c.status, c.code)
		equal(t, name+": the id", string(reply.ID), "1")
	}
	equal(t, "calls upstream", len(crm.Calls()), 2)
}

func TestModernRequestsGetTheStatusesOfTheSpec(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	client := g.connect(modern)

	contains(t, client.Request("server/discover", "{}").Body, `"supportedVersions":["2026-07-28","2025-11-25","2025-06-18","2025-03-26"]`)
	for _, method := range []string{"server/discover", "tools/list"} {
		reply := client.Request(method, "{}")
		contains(t, reply.Body, `"resultType":"complete"`, `"ttlMs":0`, `"cacheScope":"private"`, mcpwire.MetaServerInfo)
		equal(t, "the session", reply.Header.Get(mcpwire.HeaderSession), "")
	}
	for _, method := range []string{"ping", "initialize", "logging/setLevel", "made/up"} {
		wantError(t, method, client.Request(method, "{}"), 404, mcpwire.CodeMethodNotFound)
	}
	wantError(t, "unknown tool", client.Call("crm__none", "{}"), 200, mcpwire.CodeInvalidParams)
	wantError(t, "arguments", client.Call("crm__find", "[1]"), 200, mcpwire.CodeInvalidParams)
	wantError(t, "cursor", client.Request("tools/list", `{"cursor":"x"}`), 200, mcpwire.CodeInvalidParams)
	if accepted := client.Post(`{"jsonrpc":"2.0","method":"notifications/x"}`); accepted.Status != 202 || accepted.Body != "" {
		t.Errorf("a notification got %v", accepted)
	}
	for _, method := range []string{http.MethodGet, http.MethodDelete, http.MethodPut} {
		refused(t, client.Send(method, "").Finish(), 405)
	}
	contains(t, string(client.Start("subscriptions/listen", `{"notifications":{"promptsListChanged":true}}`).Next().Encode()),
		mcpwire.MethodListening, `"notifications":{}`)

	client.Header.Set("Mcp-Method", "tools/list")
	for _, meta := range []string{"", `"` + mcpwire.MetaRevision + `":"2026-07-28"`, `"` + mcpwire.MetaCapabilities + `":{}`} {
		reply := client.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{` + meta + `}}}`)
		wantError(t, "_meta with only "+meta, reply, 400, mcpwire.CodeInvalidParams)
	}
	future := g.connect("2099-01-01").Request("tools/list", "{}")
	wantError(t, "a future revision", future, 400, mcpwire.CodeUnsupportedVersion)
	contains(t, future.Body, `"supported":["2026-07-28"`, `"requested":"2099-01-01"`)
}

func TestMirroredArgumentsAreCheckedAndRebuilt(t *testing.T) {
	t.Parallel()
	crm := mcptest.NewServer(t, mcptest.Options{Revision: modern, Tools: []mcptest.Tool{{Name: "Найти", Members: `{"inputSchema":{"type":"object","properties":{
		"city":{"type":"string","x-mcp-header":"City"},
		"at":{"type":"object","properties":{"floor":{"type":"integer","x-mcp-header":"Floor"}}},
		"urgent":{"type":"boolean","x-mcp-header":"Urgent"}}}}`}}})
	g := startWith(t, "", servers{"crm": crm})
	const arguments, kyiv = `{"city":"Київ","at":{"floor":4.0}}`, "=?base64?0JrQuNGX0LI=?="
	call := func(revision mcpwire.Revision, header http.Header) mcptest.Reply {
		client := g.connect(revision)
		maps.Copy(client.Header, header)
		return client.Call(g.functions("crm")["Найти"], arguments)
	}
	for name, header := range map[string]http.Header{
		"missing":     {"Mcp-Param-City": {kyiv}},
		"different":   {"Mcp-Param-City": {kyiv}, "Mcp-Param-Floor": {"5"}},
		"not encoded": {"Mcp-Param-City": {"Київ"}, "Mcp-Param-Floor": {"4"}},
		"not in body": {"Mcp-Param-City": {kyiv}, "Mcp-Param-Floor": {"4"}, "Mcp-Param-Urgent": {"true"}},
	} {
		wantError(t, name, call(modern, header), 400, mcpwire.CodeHeaderMismatch)
	}
	equal(t, "modern", call(modern, http.Header{"Mcp-Param-City": {kyiv}, "Mcp-Param-Floor": {"4"}}).Outcome(), "ok")
	equal(t, "legacy", call(legacy, http.Header{"Mcp-Param-City": {"Lviv"}, "Mcp-Param-Urgent": {"true"}}).Outcome(), "ok")

	equal(t, "calls upstream", len(crm.Calls()), 2)
	for _, sent := range crm.Calls() {
		header := sent.HTTP.Header
		equal(t, "headers upstream", [][]string{header["Mcp-Param-City"], header["Mcp-Param-Floor"], header["Mcp-Param-Urgent"]}, [][]string{{kyiv}, {"4"}, nil})
	}
}

func TestLegacySessionsFollowTheSpec(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	g.apply("agents: {other: {key: %s}}", otherKey)
	for _, asked := range []mcpwire.Revision{"2024-11-05", "1999"} {
		offered := mcptest.NewClient(t, g.url+"/mcp", agentKey, asked).Initialize().Object()
		equal(t, "the revision offered", offered.Text("protocolVersion"), string(legacy))
		equal(t, "the capabilities", string(offered.Get("capabilities")), `{"tools":{"listChanged":true}}`)
	}

	client := g.connect(legacy)
	for name, c := range map[string]struct {
		header http.Header
		status int
	}{
		"no revision":     {http.Header{"Mcp-Protocol-Version": nil}, 200},
		"bad revision":    {http.Header{"Mcp-Protocol-Version": {"1999"}}, 400},
		"no session":      {http.Header{"Mcp-Session-Id": nil}, 400},
		"unknown session": {http.Header{"Mcp-Session-Id": {"mcp_2025-11-25_X"}}, 404},
		"another agent":   {http.Header{"Authorization": {"Bearer " + otherKey}}, 404},
		"an admin":        {http.Header{"Authorization": {"Bearer " + adminKey}}, 403},
		"no key":          {http.Header{"Authorization": nil}, 401},
		"local page":      {http.Header{"Origin": {"http://localhost:6274"}}, 200},
		"foreign page":    {http.Header{"Origin": {"http://localhost.example.com"}}, 403},
		"opaque page":     {http.Header{"Origin": {"null"}}, 403},
	} {
		odd := mcptest.NewClient(t, client.URL, agentKey, legacy)
		maps.Copy(odd.Header, client.Header)
		maps.Copy(odd.Header, c.header)
		equal(t, name, odd.Request("ping", "{}").Status, c.status)
	}
	wantError(t, "unknown method", client.Request("made/up", "{}"), 200, mcpwire.CodeMethodNotFound)
	refused(t, client.Post(`{"jsonrpc":"2.0","id":9,"result":{}}`), 202)
	contains(t, client.Post(`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`).Body, `"id":9007199254740993`)

	first, second := client.Listen(), client.Listen()
	equal(t, "notices on the stream that was replaced", len(first.Finish().Notices), 0)
	refused(t, client.Send(http.MethodDelete, "").Finish(), 204)
	second.Finish()
	refused(t, client.Call("crm__find", "{}"), 404, "initialize")
}

func TestOnlyOneRevisionHasBatches(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	g.apply("settings: {limits: {keep_alive: 1h}}")
	const ping, notice = `{"jsonrpc":"2.0","id":"p","method":"ping"}`, `{"jsonrpc":"2.0","method":"notifications/x"}`
	client := g.connect(mcpwire.March2025)
	client.Header.Set("Accept", "application/json")

	var got []string
	reply := client.Post(`[` + ping + `,` + notice + `,7,{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"crm__find"}}]`)
	for _, element := range rawjson.Elements(jsontext.Value(reply.Body)) {
		m, err := mcpwire.Decode(element)
		must(t, err)
		got = append(got, fmt.Sprintf("%s %d %s", string(m.ID), mcptest.Reply{Message: m}.Code(), mcptest.Reply{Message: m}.Text()))
	}
	equal(t, "the responses", got, []string{`"p" 0 `, " -32600 ", "2 0 find"})
	refused(t, client.Post("["+notice+"]"), 202)
	wantError(t, "empty", client.Post("[]"), 400, mcpwire.CodeInvalidRequest)
	refused(t, client.Post("["+strings.Repeat(ping+",", 100)+ping+"]"), 400, "100")
	for _, revision := range []mcpwire.Revision{mcpwire.June2025, legacy, modern} {
		wantError(t, string(revision), g.connect(revision).Post("["+ping+"]"), 400, mcpwire.CodeInvalidRequest)
	}
}

func TestMalformedRequestsAreRefusedUnsent(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find")...)
	g := startWith(t, "", servers{"crm": crm})
	const parse, invalid = mcpwire.CodeParse, mcpwire.CodeInvalidRequest
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crm__find",`
	for _, client := range []*mcptest.Client{g.connect(legacy), g.connect(modern)} {
		for body, code := range map[string]int{
			"": parse, "{": parse, "[": parse, "{} {}": parse, "7": invalid, "{}": invalid,
			`{"jsonrpc":"1.0","id":1,"method":"ping"}`:             invalid,
			`{"jsonrpc":"2.0","id":null,"method":"ping"}`:          invalid,
			`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:           invalid,
			`{"jsonrpc":"2.0","id":1,"method":7}`:                  invalid,
			`{"jsonrpc":"2.0","id":1,"method":"ping","params":[]}`: invalid,
			call + `"name":"crm__erase"}}`:                         parse,
			call + `"arguments":{"a":1,"\u0061":2}}}`:              parse,
			call + "\"arguments\":{\"a\":\"\xff\"}}}":              parse,
		} {
			wantError(t, body, client.Post(body), 400, code)
		}
	}
	for _, arguments := range []string{"[1]", `{"sku":"A`, `{"a":1,"a":2}`} {
		g.call("crm__find", arguments).want(t, "invalid")
	}
	equal(t, "calls upstream", len(crm.Calls()), 0)
	g.call("crm__find", "").want(t, "ok")
	equal(t, "empty arguments upstream", crm.Calls()[0].Arguments(), "{}")
}
