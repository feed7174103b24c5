package app_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/mcptest"
	"toolgate/internal/store"
)

const bookEditor = "/agents/reception/grant?tool=crm%2Fbook"

// captured returns what the pattern's group holds, at its first match in the page.
func (p page) captured(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("%s has no %s: %s", p.path, pattern, p.html)
	}
	return html.UnescapeString(match[1])
}

func (p page) skillID(title string) string {
	p.t.Helper()
	return p.captured(`id="title(\w+)"><bdi class="exact">` + title)
}

// pressInEditor opens a grant's editor, and sends the given fields with one of its buttons.
func (b *browser) pressInEditor(path, button string, pairs ...string) page {
	b.g.t.Helper()
	return b.post(path, append(pairs, "do", button, "edition", b.get(path).captured(`name="edition" value="(\w+)"`))...)
}

// savedSpec returns the agent reception as the API has it, without its tools.
func (g *gateway) savedSpec() string { return g.manage("GET /agents", "").Body }

func TestAnAgentIsAddedByItsTitleAlone(t *testing.T) {
	t.Parallel()
	b := start(t).signIn(store.Admin)
	b.get("/agents").want(http.StatusOK, "No agents yet")
	for _, c := range [][2]string{{"Запись к врачу", "zapis-k-vrachu"}, {"запись к врачу!", "zapis-k-vrachu-2"}, {"???", "agent"}, {"<i>Desk</i>", "i-desk-i"}} {
		equal(t, "address", b.post("/agents", "title", c[0]).want(http.StatusOK, c[0]).path, "/agents/"+c[1])
	}
	b.post("/agents", "title", strings.Repeat("щ", 200)).want(http.StatusOK)
	b.post("/agents", "title", " ").want(http.StatusUnprocessableEntity, "Title: fill this in")
	lacks(t, b.get("/agents").html, "<i>")
}

func TestAnAgentsTitleAndNameMustBeFree(t *testing.T) {
	t.Parallel()
	b := start(t).signIn(store.Admin)
	equal(t, "address", b.post("/agents", "title", "Front desk", "name", "desk").path, "/agents/desk")
	b.post("/agents", "title", "front  DESK", "name", "").want(http.StatusUnprocessableEntity, "Title: another agent has this title")
	b.post("/agents", "title", "Sales", "name", "desk").want(http.StatusUnprocessableEntity, "Machine name: another agent has this name")
	b.post("/agents", "title", "Sales", "name", "no good").want(http.StatusUnprocessableEntity, "Machine name:")
	b.post("/agents", "title", "Sales", "name", "").want(http.StatusOK)
	b.post("/agents/sales/settings", "title", "Front desk").want(http.StatusUnprocessableEntity, "Title: another agent has this title")
	b.post("/agents/desk/settings", "title", "Front Desk").want(http.StatusOK, "Saved.")
}

func TestAStaleTabDoesNotUndoAnAgentsSettings(t *testing.T) {
	d := startDesk(t, "", "allow")
	b := d.signIn(store.Admin)
	const tab = "/agents/reception/settings"
	opened := b.get(tab).captured(`name="edition" value="(\w+)"`)
	d.permit("0s", "crm/book: confirm") // which the form does not show
	b.post(tab, "title", "First", "edition", opened).want(http.StatusOK, "Saved.")
	b.post(tab, "title", "Second", "edition", opened).want(http.StatusUnprocessableEntity, "Someone changed")
	contains(t, d.savedSpec(), `"title":"First"`)
}

func TestSkillsHoldNoMachineName(t *testing.T) {
	t.Parallel()
	g := start(t)
	server := offering(t, mcptest.Tool{Name: "book_slot", Members: `{"title":"Book <b>a visit</b>"}`}, mcptest.Tool{
		Name: "cancel_slot", Members: `{"description":"Undoes book_slot by slot_id.","inputSchema":{"type":"object","properties":{"slot_id":{}}}}`,
	})
	g.apply(`servers: {sched_db: {title: Schedule, url: %q}}
agents: {desk_bot: {title: Front desk, grants: {sched_db/cancel_slot: {right: confirm, presets: {slot_id: 1}}}}}`, server.URL)
	g.manage("POST /servers/sched_db/disable", "")
	operator := g.signIn(store.Operator)
	list := operator.get("/agents").want(http.StatusOK, "Front desk", "1 skill", "1 unavailable")
	address := list.captured(`href="(/agents/\w+)"`)
	seen := operator.get(address)
	for _, p := range []page{seen, g.signIn(store.Owner).get("/agents/desk_bot")} {
		p.want(http.StatusOK, "Schedule", "Book <b>a visit</b>", "Undoes book slot by slot id", "with conditions", "unavailable now")
		lacks(t, p.html, "sched_db", "book_slot", "cancel_slot", "slot_id", "<b>")
	}
	lacks(t, list.html+seen.html+operator.get("/agents/desk_bo").want(http.StatusNotFound).html, "desk_bot", `name="skill"`, `name="title"`)

	const grant = "?tool=sched_db/cancel_slot"
	for _, path := range []string{"/grants", "/grant" + grant, "/grant/remove" + grant, "/keys", "/keys/k/revoke", "/settings", "/remove"} {
		operator.get(address + path).want(http.StatusForbidden)
	}
	for _, path := range []string{"", "/grant" + grant, "/grant/remove" + grant, "/keys", "/keys/own", "/keys/k/revoke", "/settings", "/remove"} {
		operator.post(address+path, "skill", seen.skillID("Book"), "do", "save", "hold", "soon").want(http.StatusForbidden)
	}
	operator.post("/agents", "title", "").want(http.StatusForbidden)
}

func TestTickingASkillThatChangesDataProposesConfirm(t *testing.T) {
	d := startDesk(t, "", "deny", mcptest.Tool{Name: "slots", Members: `{"annotations":{"readOnlyHint":true}}`})
	b := d.signIn(store.Admin)
	const tab = "/agents/reception"
	book, slots := b.get(tab).skillID("Book"), b.get(tab).skillID("Slots")
	b.post(tab, "skill", book).want(http.StatusOK, "A person will confirm")
	equal(t, "address", b.post(tab+"?q=slots", "skill", slots).path, tab+"?q=slots")
	contains(t, d.savedSpec(), `"crm/book":"confirm"`, `"crm/slots":"allow"`)
	b.post(tab, "skill", book, "right", "allow")
	d.call("crm__book", "{}").want(t, "ok")
	b.post(tab, "skill", book, "right", "always").want(http.StatusUnprocessableEntity)
	b.post(tab, "skill", "gone").want(http.StatusNotFound)

	d.permit("0s", `crm/*: {right: confirm, rules: [{when: "false", then: deny}]}`)
	b.post(tab, "skill", slots) // from a page that is out of date
	b.post(tab, "skill", book, "right", "deny").want(http.StatusOK, "drop its rules?")
	lacks(t, d.savedSpec(), "crm/book", "crm/slots")
	b.post(tab, "skill", book, "right", "deny", "drop_rules", "on").want(http.StatusOK)
	contains(t, d.savedSpec(), `"crm/book":"deny"`)
}

func TestConfirmSaysSoWhenARuleBypassesIt(t *testing.T) {
	d := startDesk(t, "", "allow")
	d.permit("0s", `crm/book: {right: allow, rules: [{when: "args.price < 5", then: allow}]}`)
	b := d.signIn(store.Admin)
	const tab, note = "/agents/reception", "a rule lets some calls through unasked"
	book := b.get(tab).skillID("Book")
	lacks(t, b.get(tab).text(), note)
	b.post(tab, "skill", book, "right", "confirm").want(http.StatusOK, "Saved, but a rule still lets", note)
	d.signIn(store.Operator).get(tab).want(http.StatusOK, note)

	asked := b.post(tab, "skill", book, "right", "deny", "back", "/tools").want(http.StatusOK, "drop its rules?", "Reception · Book")
	contains(t, asked.html, `name="back" value="/tools"`)
	equal(t, "address", b.post(tab, "skill", book, "right", "deny", "drop_rules", "on", "back", "/tools").path, "/tools")
}

func TestManySkillsArePagedAndSearched(t *testing.T) {
	var tools []mcptest.Tool
	for i := range 120 {
		tools = append(tools, mcptest.Tool{Name: fmt.Sprintf("step_%03d", i)})
	}
	d := startDesk(t, "", "allow", tools...)
	b := d.signIn(store.Operator)
	rows := func(p page) int { return strings.Count(p.html, `class="skill"`) }
	first := b.get("/agents/reception")
	equal(t, "first page", rows(first), 100)
	equal(t, "second page", rows(b.get(first.captured(`href="([^"]+cursor=\d+)"`))), 21+d.builtInTools())
	equal(t, "found", rows(b.get("/agents/reception?q=STEP+11")), 11)
	equal(t, "granted", rows(b.get("/agents/reception?granted=on")), 1)
	b.get("/agents/reception?q=nothing").want(http.StatusOK, "Nothing found")
}

func TestAGrantIsEditedWithEveryKey(t *testing.T) {
	d := startDesk(t, "", "confirm")
	b := d.signIn(store.Admin)
	fields := []string{
		"right", "allow", "limit", "20/hour", "approval_timeout", "2h",
		"rules.0.when", "args.price > 9", "rules.0.then", "deny", "rules.1.when", "args.price > 5", "rules.1.then", "confirm",
		"presets.0.name", "order", "presets.0.value", "7300000000000000123", "presets.0.format", "json",
		"presets.1.name", "phone", "presets.1.value", "380", "presets.1.format", "text",
	}
	firstRule := `name="rules.0.when"[^>]*>\n([^<]*)`
	equal(t, "raised", b.pressInEditor(bookEditor, "raise-rule:1", fields...).captured(firstRule), "args.price > 5")
	equal(t, "left", b.pressInEditor(bookEditor, "remove-rule:0", fields...).captured(firstRule), "args.price > 5")
	b.pressInEditor(bookEditor, "add-rule", fields...).want(http.StatusOK, "Rule 3")
	b.pressInEditor(bookEditor, "remove-rule:7", fields...).want(http.StatusOK, "Rule 2")
	for _, c := range [][3]string{
		{"limit", "often", "Call limit: must be"},
		{"approval_timeout", "2", "Time to approve: must be a duration"},
		{"right", "deny", "Right: a denied tool"},
		{"rules.1.when", "args.prise > 5", `If: crm/book has no argument "prise"`},
		{"presets.0.value", "{", "Value: this is not JSON"},
		{"presets.1.value", "{{caller}}", "Value: a placeholder"},
		{"presets.1.name", "order", "Argument: this argument is set above"},
		{"presets.1.name", "fone", "Argument: crm/book has no argument"},
	} {
		refusal := b.pressInEditor(bookEditor, "save", append([]string{c[0], c[1]}, fields...)...)
		contains(t, refusal.want(http.StatusUnprocessableEntity, c[2]).html, html.EscapeString(c[1]))
	}
	contains(t, d.savedSpec(), `"crm/book":"confirm"`)

	b.pressInEditor(bookEditor, "save", fields...).want(http.StatusOK, "args.price > 9 → deny", "20/hour", "2h")
	contains(t, d.savedSpec(), `"order":7300000000000000123`, `"phone":"380"`, `"limit":"20/hour"`, `"approval_timeout":"2h"`, `"hold":"0s"`)
	contains(t, b.get(bookEditor).html, `value="7300000000000000123"`, `value="380"`, `value="20/hour"`, `value="2h"`)
	d.call("crm__book", `{"price":10}`).want(t, "denied")

	b.pressInEditor("/agents/reception/grant?tool=crm/*", "save", "right", "confirm").want(http.StatusOK, "crm/*", "crm/book")
	b.get("/agents/reception/grant/remove?tool=crm/book").want(http.StatusOK, "will then apply")
	b.post("/agents/reception/grant/remove?tool=crm/book").want(http.StatusOK)
	lacks(t, d.savedSpec(), "crm/book")
	b.get("/agents/reception/grant?tool=crn/book").want(http.StatusUnprocessableEntity, `Tool: there is no server "crn"`)

	d.manage("PUT /agents/reception/grants", `{"tool":"crm/book","grant":{"right":"allow","limit":"1/day"}}`)
	contains(t, d.savedSpec(), `"crm/*":"confirm"`, `"limit":"1/day"`)
}

func TestAGrantThatChangedMeanwhileIsNotOverwrittenUnasked(t *testing.T) {
	d := startDesk(t, "", "confirm")
	b := d.signIn(store.Admin)
	const edition = `name="edition" value="(\w+)"`
	opened := b.get(bookEditor)
	d.permit("0s", "crm/book: deny")
	warned := b.post(bookEditor, "do", "save", "right", "allow", "edition", opened.captured(edition)).want(http.StatusUnprocessableEntity, "Someone changed")
	contains(t, d.savedSpec(), `"crm/book":"deny"`)
	b.post(bookEditor, "do", "save", "right", "allow", "edition", warned.captured(edition))
	contains(t, d.savedSpec(), `"crm/book":"allow"`)
}

func TestADraftedRuleComesLastAndIsTriedUnsaved(t *testing.T) {
	d := startDesk(t, "", "confirm")
	d.permit("0s", `crm/*: {right: confirm, rules: [{when: "args.price > 9000", then: deny}]}`)
	d.manage("POST /approvals/"+d.ask(`{"price":2}`)+"/reject", "")
	d.ask(`{"price":3}`)
	d.ask(`{"price":7000}`)
	b, before := d.signIn(store.Admin), d.savedSpec()
	draft := bookEditor + "&then=allow&when=" + url.QueryEscape("args.price < 5")
	opened := b.get(draft).want(http.StatusOK, "not saved", "let through 2 of the last 3 calls", "1 call that a person rejected")
	equal(t, "first rule", opened.captured(`name="rules.0.when"[^>]*>\n([^<]*)`), "args.price > 9000")
	equal(t, "last rule", opened.captured(`name="rules.1.when"[^>]*>\n([^<]*)`), "args.price < 5")
	b.get(bookEditor+"&when=args.").want(http.StatusUnprocessableEntity, "at character")
	b.header.Set("Accept-Language", "ru")
	b.pressInEditor(bookEditor, "try:0", "rules.0.when", "args.price > 5", "rules.0.then", "deny").want(http.StatusOK, "запретило бы 1 из 3 последних вызовов")
	equal(t, "the agent", d.savedSpec(), before)
}

func TestAnAgentsKeyIsShownOnceAndRevokedForEver(t *testing.T) {
	d := startDesk(t, "", "allow")
	b := d.signIn(store.Admin)
	const tab, own = "/agents/reception/keys", "a-key-of-my-own-choosing-0123"
	works := func(key string) bool {
		_, err := d.Admin.Catalog.Snapshot().Authenticate(key)
		return err == nil
	}
	made := b.post(tab, "name", "Phone line").want(http.StatusOK, "claude mcp add", "mcpServers")
	key, revoke := made.captured(`(tg_agent_\w+)`), made.captured(`href="([^"]+/revoke)"`)
	lacks(t, b.get(tab).html, key)
	b.get(revoke).want(http.StatusOK, "Phone line")
	equal(t, "works until it is revoked", works(key), true)
	b.post(revoke).want(http.StatusOK, "Phone line", "revoked today")
	equal(t, "works once revoked", works(key), false)
	b.post(tab, "name", strings.Repeat("x", 101)).want(http.StatusUnprocessableEntity, "What it is for:")

	b.post(tab+"/own", "key", "").want(http.StatusUnprocessableEntity, "Key: must have at least 24")
	lacks(t, b.post(tab+"/own", "key", key).want(http.StatusUnprocessableEntity, "Key: it was revoked").html, key)
	b.post(tab+"/own", "key", own).want(http.StatusOK)
	equal(t, "the chosen key, and the one before it", [2]bool{works(own), works(agentKey)}, [2]bool{true, false})
}

func TestAnAgentsSettingsKeepItsGrantsAndItsRemovalAsksFirst(t *testing.T) {
	d := startDesk(t, "", "allow")
	b := d.signIn(store.Admin)
	const tab = "/agents/reception/settings"
	for _, hold := range []string{"soon", "11m"} {
		contains(t, b.post(tab, "title", "Typed", "hold", hold).want(http.StatusUnprocessableEntity, "Wait for a decision:").html, `value="Typed"`)
	}
	b.post(tab, "title", "Desk", "description", "Books visits.", "hold", "3s").want(http.StatusOK, "Saved.")
	contains(t, d.savedSpec(), `"title":"Desk"`, `"description":"Books visits."`, `"hold":"3s"`, `"crm/book":"allow"`)
	b.get("/agents/reception/remove").want(http.StatusOK, "Remove “Desk”?", "1 key stops working")
	d.call("crm__book", "{}").want(t, "ok")
	b.post("/agents/reception/remove").want(http.StatusOK, "No agents yet")
}
