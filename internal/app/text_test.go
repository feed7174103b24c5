package app_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func TestPromiseUsersTextStaysText(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"quotes": `O'Hara "said" \ %s $1 {{context.x}} Ёж`,
		"sql":    `'); DROP TABLE calls; --`,
		"lines":  "a\r\nX-Smuggled: 1\r\n\r\nb",
		"nul":    "a\x00b",
		"markup": `<b onclick="x">&amp;</b>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quoted, control := string(rawjson.Quote(text)), strings.ContainsFunc(text, unicode.IsControl)
			crm := mcptest.NewServer(t, mcptest.Options{Revision: modern, Tools: []mcptest.Tool{{Name: text}, {
				Name: "book", Members: `{"title":` + quoted + `,"inputSchema":{"type":"object","properties":{"note":{"type":"string","x-mcp-header":"Note"}}}}`,
			}}})
			d := &desk{gateway: startWith(t, "", servers{"crm": crm}), crm: crm}
			noHeader := func(r response) response {
				equal(t, "a smuggled header", r.Header.Values("X-Smuggled"), nil)
				return r
			}

			// A tool's name is kept as it is, or the tool is withheld.
			if function := d.functions("crm")[text]; control {
				contains(t, d.manage("GET /servers/crm", "").Body, "control character")
			} else {
				d.call(function, "{}").want(t, "ok", text)
				equal(t, "the tool in the log", d.logged("tool=" + url.QueryEscape(text))[0].Tool, text)
			}
			refused(t, noHeader(d.call(text, "{}")).Reply, http.StatusNotFound)

			d.permit("0s", "crm/book: confirm")
			title, titled := text, d.rest(adminKey, "PUT /agents/reception", `{"title":`+quoted+`,"hold":"0s","grants":{"crm/book":"confirm"}}`)
			if name == "nul" {
				refused(t, titled.Reply, http.StatusUnprocessableEntity, "NUL")
				title = "Reception"
			}
			arguments, chat := `{"note":`+quoted+`}`, text
			route := "POST /tools/crm__book?conversation="
			if control {
				refused(t, noHeader(d.rest(agentKey, route+url.QueryEscape(text), arguments)).Reply, http.StatusBadRequest, "control characters")
				chat = "chat"
			}
			id := noHeader(d.rest(agentKey, route+url.QueryEscape(chat), arguments)).fields.Text("call_id")
			shown := d.nextWaiting()
			equal(t, "what is shown", []string{shown.AgentTitle, shown.Title, shown.Conversation}, []string{title, text, chat})
			equal(t, "the arguments shown", string(shown.Arguments), arguments)
			noHeader(d.approveCall(id)).want(t, "ok")
			equal(t, "the result", noHeader(d.outcomeOf(id)).fields.Object("data").Text("note"), text)
			for _, r := range crm.Received(mcpwire.MethodCallTool) {
				equal(t, "a header smuggled upstream", r.HTTP.Header.Values("X-Smuggled"), nil)
			}
			equal(t, "the arguments in the log", d.logged("conversation=" + url.QueryEscape(chat))[0].Arguments, jsontext.Value(arguments))

			id = d.ask(arguments)
			rejected := noHeader(d.rest(adminKey, "POST /approvals/"+id+"/reject", fmt.Sprintf(`{"reason":%s}`, quoted)))
			if name == "nul" {
				refused(t, rejected.Reply, http.StatusUnprocessableEntity, "NUL")
				return
			}
			noHeader(d.outcomeOf(id)).want(t, "rejected", text)
			contains(t, itemsOf[admin.Entry](d.gateway, "GET /audit?subject="+id)[0].Detail, text)
		})
	}
}
