package app_test

import (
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
