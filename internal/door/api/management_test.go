package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"toolgate/internal/fault"
	"toolgate/internal/mcptest"
	"toolgate/internal/rawjson"
)

const secret = "hunter2-hunter2-hunter2-hunter2"

// withCRM adds the credential "token", the server "crm" and the agent "desk".
func withCRM(t *testing.T, admin caller) *mcptest.Server {
	t.Helper()
	crm := mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "find"}}})
	admin.must("POST /credentials", `{"id":"token","type":"bearer","token":"`+secret+`"}`)
	admin.must("POST /servers", `{"name":"crm","url":"`+crm.URL+`","credential":"token","timeout":"90s"}`)
	admin.must("POST /agents", `{"name":"desk","grants":{"crm/*":"allow"}}`)
	return crm
}

func TestEveryRefusalIsAProblemThatEchoesNoSecret(t *testing.T) {
	admin := startGateway(t)
	signedIn := strings.Replace(withCRM(t, admin).URL, "//", "//me:SECRET@", 1)
	admin.must("PUT /settings", `{"limits":{"request_size":"2KiB"}}`)
	before := admin.must("GET /export", "").body

	for _, c := range []struct {
		route, body string
		code        fault.Code
		says        string
	}{
		{"GET /nothing", ``, fault.NotFound, "openapi.json"},
		{"PATCH /servers/crm", ``, fault.WrongMethod, "GET or PUT or DELETE"},
		{"DELETE /agents/desk/grants", ``, fault.Invalid, "tool"},
		{"DELETE /agents/desk/grants?tool=crm/find", ``, fault.NotFound, "no grant"},
		{"GET /servers/cmr", ``, fault.NotFound, "cmr"},
		{"DELETE /keys/SECRET", ``, fault.NotFound, "key list"},
		{"GET /servers?limit=1001", ``, fault.Invalid, "limit"},
		{"GET /servers?key=SECRET", ``, fault.Invalid, "key"},
		{"GET /calls?status=fine", ``, fault.Invalid, "denied"},
		{"GET /calls?since=yesterday", ``, fault.Invalid, "since"},
		{"POST /apply?dryrun=true", `{"version":1}`, fault.Invalid, "dryrun"},
		{"POST /apply?prune=true", ``, fault.Malformed, "body"},
		{"POST /apply?prune=true", `{}`, fault.Invalid, "version"},
		{"POST /apply", `{"version":1,"servers":{"a":{"url":"` + signedIn + `"}}}`, fault.Invalid, "servers.a.url"},
		{"POST /credentials", `{"id":"token","type":"bearer","token":"SECRET"}`, fault.Conflict, "exists"},
		{"POST /credentials", `{"id":"a","type":"bearer","token":"SECRET`, fault.Malformed, "JSON"},
		{"POST /credentials", `{"id":"a","type":"bearer","token":"SECRET\x"}`, fault.Malformed, "JSON"},
		{"POST /credentials", `{"id":"a","token":"SECRET","token":"SECRET"}`, fault.Malformed, "token"},
		{"POST /credentials", `["SECRET"]`, fault.Malformed, "object"},
		{"POST /credentials", `{"id":"a","type":"bearer","tokn":"SECRET"}`, fault.Invalid, "tokn"},
		{"POST /credentials", `{"id":"a","type":"bearer","token":["SECRET"]}`, fault.Invalid, "token"},
		{"POST /credentials", `{"id":"a","type":"SECRET"}`, fault.Invalid, "type"},
		{"POST /credentials", `{"id":"a","type":"bearer","token":"SECRET\n"}`, fault.Invalid, "line break"},
		{"POST /credentials", `{"token":"` + strings.Repeat("SECRET", 100) + `"}`, fault.TooLarge, "request_size"},
		{"DELETE /credentials/token", ``, fault.Conflict, "crm"},
		{"PUT /servers/crm", `{"timeout":"SECRET"}`, fault.Invalid, "timeout"},
		{"PUT /agents/desk", `{"key":"SECRET "}`, fault.Invalid, "agents.desk.key"},
		{"PUT /agents/desk", `{"grants":{"crm/find":{"right":"allow","limit":"SECRET"}}}`, fault.Invalid, "limit"},
		{"PATCH /agents/desk/grants", `{"tool":"crm/find","right":"maybe"}`, fault.Invalid, "allow"},
		{"POST /keys", `{"agent":"desk","admin":true}`, fault.Invalid, "exactly one"},
		{"POST /calls", `{"tool":"find"}`, fault.Invalid, "SERVER/TOOL"},
	} {
		got := admin.do(strings.ReplaceAll(c.route, "SECRET", secret), strings.ReplaceAll(c.body, "SECRET", secret))
		problem := got.object()
		if got.status != c.code.HTTPStatus() || got.mediaType != fault.ProblemType || problem.Text("code") != string(c.code) ||
			string(problem.Get("status")) != strconv.Itoa(got.status) || problem.Text("title") == "" ||
			!strings.Contains(problem.Text("detail"), c.says) || strings.Contains(got.body, "hunter2") || strings.Contains(got.body, "Go ") {
			t.Errorf("%s %.80s: got %v, want %s with %q", c.route, c.body, got, c.code, c.says)
		}
	}
	if after := admin.must("GET /export", "").body; after != before {
		t.Errorf("refusals changed the configuration from\n%s\nto\n%s", before, after)
	}
}

func TestPagesGiveEachItemOnce(t *testing.T) {
	admin := startGateway(t)
	withCRM(t, admin)
	for i := range 4 {
		admin.must("POST /apply", fmt.Sprintf(`{"version":1,"credentials":{"c%d":{"type":"bearer","token":"x"}},
			"servers":{"s%[1]d":{"transport":"tunnel"}},"agents":{"a%[1]d":{}}}`, i))
		admin.must("POST /calls", `{"tool":"crm/find"}`)
	}
	for list, want := range map[string]int{"servers": 5, "credentials": 5, "agents": 5, "keys": 4, "calls": 4} {
		var seen []string
		for cursor, pages := "", 1; ; pages++ {
			page := admin.must("GET /"+list+"?limit=2&cursor="+url.QueryEscape(cursor), "").object()
			for _, item := range rawjson.Elements(page.Get("items")) {
				seen = append(seen, rawjson.Members(item).Text("id")+rawjson.Members(item).Text("name"))
			}
			if cursor = page.Text("next"); cursor == "" || pages > want {
				if pages != (want+1)/2 {
					t.Errorf("%s: %d pages for %d items", list, pages, want)
				}
				break
			}
		}
		if list == "calls" {
			slices.Reverse(seen) // newest first
		}
		if !slices.IsSorted(seen) || len(seen) != want || len(slices.Compact(seen)) != want {
			t.Errorf("%s: got %v, want %d in order", list, seen, want)
		}
	}
}

func TestWritingBackWhatWasReadKeepsEverySecret(t *testing.T) {
	admin := startGateway(t)
	crm := withCRM(t, admin)
	admin.must("POST /servers", `{"name":"far","transport":"tunnel","only":[],"prefix":""}`)
	desk := admin.with(admin.must("POST /keys", `{"agent":"desk"}`).object().Text("key"))
	wantSent := func(token string) {
		t.Helper()
		desk.must("POST /tools/crm__find", `{}`)
		if calls := crm.Calls(); calls[len(calls)-1].HTTP.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("the server did not get the token %s", token)
		}
	}

	before := admin.must("GET /export", "").body + admin.must("GET /keys", "").body
	for _, path := range []string{"/credentials/token", "/servers/crm", "/servers/far", "/agents/desk"} {
		read := admin.must("GET "+path, "").body
		if written := admin.must("PUT "+path, read).body; strings.Contains(read+written, secret) || strings.Contains(read+written, "tg_") {
			t.Errorf("%s shows a secret:\n%s\n%s", path, read, written)
		}
	}
	if after := admin.must("GET /export", "").body + admin.must("GET /keys", "").body; after != before {
		t.Errorf("writing back changed\n%s\nto\n%s", before, after)
	}

	edited := admin.must("GET /servers/crm", "").object().With("description", rawjson.Quote("Clients."))
	if got := admin.must("PUT /servers/crm", string(edited.JSON())).object(); got.Text("description") != "Clients." || got.Text("timeout") != "90s" {
		t.Errorf("after the edit: %s", got.JSON())
	}
	wantSent(secret)
	admin.must("PUT /credentials/token", `{"type":"bearer","token":"its-successor"}`)
	wantSent("its-successor")
}
