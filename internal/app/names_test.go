package app_test

import (
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/config"
)

var legalFunction = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// wantRouted checks that each tool has a legal name that leads to it.
func (g *gateway) wantRouted(server string, count, maxLength int) map[string]string {
	g.t.Helper()
	functions := g.functions(server)
	equal(g.t, "the tools of "+server, len(functions), count)
	for name, function := range functions {
		if !legalFunction.MatchString(function) || len(function) > maxLength || config.Reserved(function) {
			g.t.Errorf("%s/%s has the illegal name %q", server, name, function)
		}
		reached, _, _ := strings.Cut(g.call(function, "{}").fields.Text("text"), "\n")
		equal(g.t, "the tool behind "+function, reached, name)
	}
	return functions
}

func TestLongNamesAreCutApartAndKept(t *testing.T) {
	t.Parallel()
	const server = "regional_warehouse_accounting"
	g := startWith(t, "", servers{
		server: offering(t, echoes("list_outstanding_supplier_invoices_by_month", "list_outstanding_supplier_invoices_by_year", "a")...),
	})
	first := g.wantRouted(server, 3, 64)
	g.restart()
	equal(t, "names after a restart", g.wantRouted(server, 3, 64), first)

	g.apply("settings: {limits: {function_name_length: 40}}")
	shorter := g.wantRouted(server, 3, 40)
	equal(t, "a name that still fits", shorter["a"], server+"__a")
	g.apply("settings: {}")
	equal(t, "names after the limit rose again", g.functions(server), shorter)
}

func TestNamesAreSpeltInWhatProvidersAccept(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"stock.get": "_1c__stock_get", "docs/print": "_1c__docs_print", "🙂": "_1c__tool",
		"Остаток": "_1c__Ostatok", "Получить объём": "_1c__Poluchit_obiom", "Ціна": "_1c__Tsina", "Її ґанок": "_1c__Yiyi_ganok",
	}
	var names []string
	for name := range want {
		names = append(names, name)
	}
	g := startWith(t, "", servers{"1c": offering(t, echoes(names...)...)})
	equal(t, "names", g.wantRouted("1c", len(want), 64), want)
}

func TestANameIsNeverHandedToAnotherTool(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("Остаток", "Продажи", "slot.book", "slot_book")...)
	g := startWith(t, "", servers{"crm": crm})
	first := g.wantRouted("crm", 4, 64)
	equal(t, "the name that needed no cleaning", first["slot_book"], "crm__slot_book")

	crm.SetTools(echoes("slot/book", "Ostatok")...)
	g.manage("POST /servers/crm/check", "")
	for _, function := range first {
		refused(t, g.call(function, "{}").Reply, 404)
	}

	crm.SetTools(echoes("slot/book", "Ostatok", "slot_book", "slot.book", "Продажи", "Остаток")...)
	g.restart()
	g.manage("POST /servers/crm/check", "")
	later := g.wantRouted("crm", 6, 64)
	for name, function := range first {
		equal(t, "the name of "+name, later[name], function)
	}
}

func TestCallsAreRoutedByTable(t *testing.T) {
	t.Parallel()
	crm, eu := offering(t, echoes("eu__find")...), offering(t, echoes("find")...)
	g := startWith(t, "", servers{"crm": crm, "crm__eu": eu})
	g.wantRouted("crm", 1, 64)
	g.wantRouted("crm__eu", 1, 64)
	equal(t, "calls at each server", []int{len(crm.Calls()), len(eu.Calls())}, []int{1, 1})
}

func TestANewPrefixRenamesAndRightsFollow(t *testing.T) {
	t.Parallel()
	crm := offering(t, echoes("find", "erase", "platform__end_call", "toolgate__wait", "flow__book", "telegram__send", "9lives")...)
	g := startWith(t, "", servers{"crm": crm})
	g.apply("servers: {crm: {url: %q, prefix: ''}}", crm.URL)
	equal(t, "the name with no prefix", g.wantRouted("crm", 7, 64)["find"], "find")

	g.apply("agents: {reception: {grants: {crm/find: allow}}}")
	g.apply("servers: {crm: {url: %q, prefix: sales}}", crm.URL)
	equal(t, "the list", g.connect(modern).Names(), []string{"sales__find"})
	refused(t, g.call("find", "{}").Reply, 404)
	refused(t, g.call("sales__erase", "{}").Reply, 404)
}
