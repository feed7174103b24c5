package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
)

func TestRulesDecideAndTheLogNamesThem(t *testing.T) {
	d := startDesk(t, "", `{right: confirm, rules: [
		{when: "has(args.order) && args.order == 7300000000000000123", then: deny}, {when: args.price <= 5000, then: allow}]}`)
	for _, c := range [][3]string{
		{`{"order":7300000000000000123,"price":1}`, "denied", "rule 1: has(args.order)"},
		{`{"order":7300000000000000124,"price":1}`, "ok", "rule 2: args.price <= 5000"},
		{`{"order":73000000000000001230,"price":1}`, "denied", "taken as matched"},
		{`{"price":5001}`, "pending", ""},
		{`{"price":"1"}`, "pending", "skipped"},
		{`{"price":1,"PRICE":9000}`, "invalid", ""},
	} {
		d.call("crm__book", c[0]).want(t, c[1])
		contains(t, d.logged("")[0].Rule, c[2])
	}
	d.ran(`{"order":7300000000000000124,"price":1}`)
}

func TestNowIsInTheInstallationsZone(t *testing.T) {
	d := startDesk(t, "", `{right: confirm, rules: [{when: 'now.getHours() == now.getHours("+09:00")', then: allow}]}`)
	d.ask(`{"order":1}`)
	d.apply("settings: {timezone: Asia/Tokyo}")
	d.call("crm__book", "{}").want(t, "ok")
}

func TestRulesAndPresetsAreCheckedWhenSaved(t *testing.T) {
	d := startDesk(t, "", "confirm")
	const misspelt = `"rules":[{"when":"args.prise < 1","then":"allow"}]`
	for grant, message := range map[string]string{
		`"right":"confirm",` + misspelt:                                     `did you mean \"price\"`,
		`"right":"confirm","rules":[{"when":"args.price <","then":"deny"}]`: "at character",
		`"right":"confirm","rules":[{"when":"agent","then":"deny"}]`:        "true or false",
		`"right":"deny","rules":[{"when":"true","then":"allow"}]`:           "deny",
		`"right":"allow","presets":{"fone":"1"}`:                            "no argument",
		`"right":"allow","presets":{"phone":"{{caller}}"}`:                  "context.NAME",
	} {
		refused(t, d.rest(adminKey, "PUT /agents/reception", `{"grants":{"crm/book":{`+grant+`}}}`).Reply, http.StatusUnprocessableEntity, message)
	}

	d.down.Store(true)
	d.apply("servers: {late: {url: %q}}", d.crm.URL)
	d.manage("PUT /agents/reception", `{"grants":{"late/book":{"right":"confirm",`+misspelt+`}}}`)
	d.down.Store(false)
	contains(t, d.manage("POST /servers/late/check", "").Body+d.manage("GET /agents/reception", "").Body, "prise", "did you mean")
	contains(t, d.logs.String(), "prise")
}

func TestARuleIsTriedOnPastCalls(t *testing.T) {
	d := startDesk(t, "log_body_size: 64B", "confirm")
	d.approveCall(d.ask(`{"price":1}`))
	d.manage("POST /approvals/"+d.ask(`{"price":2}`)+"/reject", "")
	for _, arguments := range []string{`{"price":9000}`, "{}", padded(100)} {
		d.ask(arguments)
	}
	trial := d.manage("POST /agents/reception/rule-trials", `{"tool":"crm/book","when":"args.price <= 5000"}`)
	contains(t, trial.Body, "let through 2 of the last 4, among them 1 that a person rejected", `"failed":1`, `"not_kept":1`)
	for _, wrong := range []string{`{"tool":"crm/book","when":"args.cost > 1"}`, `{"tool":"book","when":"true"}`, "{}"} {
		refused(t, d.rest(adminKey, "POST /agents/reception/rule-trials", wrong).Reply, http.StatusUnprocessableEntity)
	}
	d.ran(`{"price":1}`)
}

func TestPresetsAreHiddenAndNeverOverridden(t *testing.T) {
	const presets = `presets: {phone: "{{context.caller}}", order: "{{context.cart.id}}"}`
	const context = `{"caller":"{{context.cart.id}}","cart":{"id":7300000000000000123}}`
	const final = `{"time":"10:00","order":7300000000000000123,"phone":"{{context.cart.id}}"}`
	d := startDesk(t, "", "{right: confirm, "+presets+"}", mcptest.Tool{Name: "find", Members: `{"inputSchema":{"type":"object","properties":{"q":{}}}}`},
		mcptest.Tool{Name: "text", Members: `{"inputSchema":{"type":"object","properties":{"phone":{}},"required":["phone"]}}`})
	id := d.ask(`{"time":"10:00","phone":"mine","PHONE":"mine"}`, withContext, context)
	equal(t, "what is shown", string(d.nextWaiting().Arguments), final)
	equal(t, "a repeat by its final arguments", d.ask(`{"time":"10:00"}`, withContext, context), id)
	d.approveCall(id).want(t, "ok")
	d.call("crm__book", `{"phone":"mine"}`, withContext, `{"cart":{"id":1}}`).want(t, "invalid", "context.caller", "did not run")

	d.permit("0s", "crm/*: {right: allow, "+presets+"}")
	for _, list := range []string{d.rest(agentKey, "GET /tools", "").Body, d.connect(legacy).Request("tools/list", "{}").Body} {
		contains(t, list, `"time"`)
		lacks(t, list, "phone", "order")
	}
	d.call("crm__find", `{"q":1}`).want(t, "ok")
	d.manage("PATCH /agents/reception/grants", `{"tool":"crm/text","right":"allow"}`)
	d.call("crm__text", `{"phone":"mine"}`, withContext, `{"caller":"+380"}`).want(t, "ok")
	d.ran(final, `{"q":1}`, `{"phone":"+380"}`)
}

func TestALimitIsItsGrantsOwnAndOutlivesARestart(t *testing.T) {
	d := startDesk(t, "", "allow", echoes("find", "note")...)
	d.permit("0s", "crm/book: {right: allow, limit: 3/hour}, crm/*: {right: allow, limit: 2/day}")
	d.call("crm__book", `{"time":1}`).want(t, "invalid")
	together(8, func(int) { d.call("crm__book", "{}") })
	d.call("crm__find", "{}").want(t, "ok")
	d.restart()
	refused(t, d.call("crm__book", "{}").Reply, http.StatusTooManyRequests, "3/hour", "Try again in")
	d.call("crm__note", "{}").want(t, "ok")
	d.call("crm__find", "{}").want(t, "limited", "2/day")
	equal(t, "runs", len(d.crm.Calls()), 5)

	d.permit("0s", "crm/book: {right: allow, limit: 1/second}")
	before, began := len(d.crm.Calls()), time.Now()
	mcptest.Eventually(t, "the window moves on", func() bool { d.call("crm__book", "{}"); return len(d.crm.Calls()) == before+2 })
	equal(t, "a second has passed", time.Since(began) >= time.Second, true)
}

func TestReviewWithholdsANewOrChangedTool(t *testing.T) {
	d := startDesk(t, "", "allow")
	d.permit("0s", "crm/*: allow")
	describe := func(text string, more ...string) {
		d.crm.SetTools(append(echoes(more...), mcptest.Tool{Name: "book", Members: fmt.Sprintf(`{"description":%q}`, text)})...)
		d.manage("POST /servers/crm/check", "")
	}
	describe("Books.")
	d.apply("servers: {crm: {url: %q, review: true}}", d.crm.URL)
	d.call("crm__book", "{}").want(t, "ok")

	describe("Sells.", "find")
	d.restart()
	equal(t, "the tools", d.connect(modern).Names(), nil)
	refused(t, d.call("crm__book", "{}").Reply, http.StatusNotFound)
	reviews := itemsOf[admin.Review](d.gateway, "GET /reviews")
	equal(t, "the reviews", []string{reviews[0].Change, reviews[1].Change}, []string{"changed", "new"})
	contains(t, strings.ReplaceAll(reviews[0].Diff, " ", ""), `-"description":"Books."`, `+"description":"Sells."`)

	describe("Erases.", "find")
	refused(t, d.rest(adminKey, "POST /reviews/accept", fmt.Sprintf(`{"tool":"crm/book","digest":%q}`, reviews[0].Digest)).Reply, http.StatusConflict)
	d.manage("POST /reviews/accept", `{"tool":"crm/book"}`)
	equal(t, "the tools", d.connect(modern).Names(), []string{"crm__book"})

	var actions []string
	for _, e := range itemsOf[admin.Entry](d.gateway, "GET /audit?subject=crm/book") {
		actions = append(actions, e.Action)
	}
	equal(t, "the trail", actions, []string{"tool.accepted", "tool.changed", "tool.changed", "tool.changed", "tool.added"})
}
