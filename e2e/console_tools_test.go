//go:build unix

package e2e

import (
	"net/http"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func TestConsoleShowsAConnectorDyingAndReturningWithoutLosingThePlace(t *testing.T) {
	t.Parallel()
	d := startReception(t)
	g := d.gateway
	newDeskProject(t).connect(g.url, g.addServer("archive", object{"transport": "tunnel", "title": "Archive"}))
	g.awaitStatus("archive", admin.Online)
	d.agent.call(d.function("free_slots"), object{"doctor_code": "dentist"}, tool.OK)

	b := g.openAs("admin")
	card, form, row := b.in("Schedule"), b.in("Or a remote server"), b.in("Schedule").at("free_slots")
	stayed := b.stays()
	form.fill("Title", "Half a na")
	card.press("4 tools")
	placeIsKept := func() {
		t.Helper()
		card.sees("Free appointment times of one doctor.")
		card.has("4 tools", "focused", true)
		form.has("Title", "value", "Half a na")
		stayed()
	}
	ask[any](b, "above", "Archive", "Schedule")

	d.connector.kill()
	card.sees("NOT RESPONDING", "Contact was lost", "Last successful call:", "Front desk lost 4 tools.")
	ask[any](b, "above", "Schedule", "Archive")
	equal(t, "a red frame", ask[bool](b, "framedInRed", "Schedule"), true)
	row.has("Call manually", "disabled", true)
	row.sees("The server is not responding.")
	placeIsKept()

	d.connect()
	card.sees("ONLINE")
	ask[any](b, "above", "Archive", "Schedule")
	equal(t, "a red frame", ask[bool](b, "framedInRed", "Schedule"), false)
	lacks(t, "the card", card.text(), "Contact was lost", "not responding")
	placeIsKept()
	row.press("Call manually")
	b.has("Call", "disabled", false)
}

func TestConsoleSendsAManualCallOnANestedSchemaAsItWasTyped(t *testing.T) {
	t.Parallel()
	d := startReception(t)
	b := d.gateway.openAs("admin")
	b.press("4 tools")
	b.in("Schedule").at("book_course").press("Call manually")
	b.sees("This is no test.")

	b.fill("Name", `<b>Ёлка</b> & "Co"`)
	b.fill("Policy", "90071992547409 or so")
	for _, visit := range []struct{ title, kind, minutes string }{
		{"Visit 1", "checkup", "15"}, {"Visit 2", "cleaning", "30"}, {"Visit 3", "filling", "42.5"},
	} {
		b.press("Add Visit")
		b.in(visit.title).choose("Kind", visit.kind)
		b.in(visit.title).fill("Minutes", visit.minutes)
	}
	b.press("Remove Visit 2")
	b.in("Visit 2").has("Minutes", "value", "42.5")
	b.press("Add Tag")
	b.fill("Tag 1", "007")

	b.complaints.excuse(b.site+"/tools/"+deskServer+"/call?tool=book_course", http.StatusUnprocessableEntity)
	b.press("Call")
	b.sees("Policy: must be a number")
	b.isFlawless()
	equal(t, "the journal after a refused form", d.project.read("journal"), "")

	b.fill("Policy", "9007199254740993")
	b.press("Call")
	b.in("Result").sees("Done", "The course is booked.")
	b.resize(phone)
	b.isFlawless()
	equal(t, "what the tool received", decode[object](t, d.project.read("journal")), object{
		"patient_card": object{"full_name": `<b>Ёлка</b> & "Co"`, "policy_no": "9007199254740993n"},
		"visit_list":   []any{object{"visit_kind": "checkup", "length_min": 15.0}, object{"visit_kind": "filling", "length_min": 42.5}},
		"tag_list":     []any{"007"},
	})
}

func TestConsoleLeavesAnOpenPageWhenItsServerOrItsViewerIsRemoved(t *testing.T) {
	t.Parallel()
	g := startGateway(t)
	g.addServer("archive", object{"transport": "tunnel", "title": "Archive"})
	b := g.openAs("admin")
	b.press("Copy: tools.ts")
	b.sees("Copied.")
	b.press("Archive")

	b.complaints.excuse(b.site+"/tools/archive", http.StatusNotFound)
	g.manage("DELETE /servers/archive", nil, nil)
	b.sees("There is no such page")

	b.visit("/tools")
	g.manage("DELETE /users/"+emailOf("admin"), nil, nil)
	g.addTunnel("another")
	b.sees("Sign in", "Forgot your password?")
}
