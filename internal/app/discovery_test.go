package app_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/mcptest"
	"toolgate/internal/store"
)

func TestToolsThatWereStoredButNotPublishedAreOnTheNextTry(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find")...)
	g := startWith(t, "", servers{"crm": crm})
	storeZone := func(zone string) {
		must(t, g.Admin.DB.Write(t.Context(), func(tx *store.Tx) error { return tx.PutSettings(config.Settings{Timezone: zone}) }))
	}
	storeZone("No/Where") // with which no snapshot loads
	crm.SetTools(echoes("book")...)
	contains(t, g.manage("POST /servers/crm/check", "").Body, `"ok":false`)
	storeZone("")
	contains(t, g.manage("POST /servers/crm/check", "").Body, `"ok":true`)
	equal(t, "the list", g.connect(modern).Names(), []string{"crm__book"})
}

func TestAServerCanKeepAToolFromModels(t *testing.T) {
	t.Parallel()
	var tools []mcptest.Tool
	for name, meta := range map[string]string{
		"app":    `{"ui":{"visibility":["app"]}}`,
		"nobody": `{"ui":{"visibility":[]}}`,
		"broken": `{"dev.toolgate/withheld":"its input\nhas no schema"}`,
		"silent": `{"dev.toolgate/withheld":""}`,
		"both":   `{"ui":{"visibility":["app","model"]}}`,
		"odd":    `{"ui":{"visibility":"app"},"dev.toolgate/withheld":false}`,
	} {
		tools = append(tools, mcptest.Tool{Name: name, Members: `{"_meta":` + meta + `}`})
	}
	g := startWith(t, "", servers{"crm": offering(t, tools...)})
	reasons := map[string]string{}
	for _, withheld := range g.server("crm").Withheld {
		reasons[withheld.Name] = withheld.Reason
	}
	const notForModels = `it is not meant for models: its _meta.ui.visibility lacks "model"`
	equal(t, "the reasons", reasons, map[string]string{
		"app": notForModels, "nobody": notForModels, "broken": "its input has no schema", "silent": "its server withholds it",
	})
	equal(t, "tools listed", len(g.connect(modern).Names()), 2)
}

func TestAStrayNameIsWarnedOfOnceTheToolsAreKnown(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	sick.Store(true)
	g := start(t)
	g.apply(`servers: {crm: {url: %q, only: [find, book, fnd], wording: {boook: {title: Book}}}}
agents: {reception: {grants: {crm/*: allow, crm/bok: deny, crm/crm__find: deny}}}`, ailing(t, &sick, status(http.StatusBadGateway)).URL)
	lacks(t, g.manage("GET /agents", "").Body, "warnings")
	sick.Store(false)
	g.manage("POST /servers/crm/check", "")

	for _, told := range []string{
		g.manage("GET /agents", "").Body, g.manage("GET /agents/reception", "").Body, g.manage("GET /servers/crm", "").Body, g.logs.String(),
		g.manage("POST /apply?dry_run=true", g.manage("GET /export", "").Body).Body,
	} {
		contains(t, told, `no tool \"bok\"; did you mean \"book\"?`, `a function's name, and its tool is \"find\"`)
	}
	contains(t, g.manage("GET /servers", "").Body, `servers.crm.only: crm lists no tool \"fnd\"`, "servers.crm.wording")
	mended := g.manage("POST /apply?dry_run=true", `{"version":1,"agents":{"reception":{"grants":{"crm/book":"deny"}}}}`)
	equal(t, "the warnings of a mended file", string(mended.fields.Get("warnings")), "[]")
}
