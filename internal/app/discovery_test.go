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
