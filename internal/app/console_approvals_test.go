package app_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/store"
)

func TestAnOperatorDecidesInHumanWordsAlone(t *testing.T) {
	d := startDesk(t, "", "confirm", mcptest.Tool{Name: "move_visit", Run: func(x *mcptest.Exchange) {
		x.Result(`{"isError":true,"content":[{"type":"text","text":"move_visit: no such visit_no"}]}`)
	}, Members: `{"title":"Move a visit","inputSchema":{"type":"object","$defs":{"P":{"properties":{"tel_no":{"title":"Phone"}}}},"properties":{
		"visit_no":{"description":"Required. More."},"new_day":{"title":"Day"},"old_day":{"title":"Day"},
		"who_all":{"type":"array","items":{"anyOf":[{"$ref":"#/$defs/P"}]}}}}}`})
	d.permit("0s", "crm/*: confirm")
	id := d.call("crm__move_visit", `{"visit_no":12345678901234567891,"new_day":"<b>1\u202e</b> ","old_day":"",
		"who_all":[{"tel_no":null},true,false],"oldDay":[]}`).fields.Text("call_id")
	b := d.signIn(store.Operator)
	arguments := "Required Visit no 12345678901234567891 Day New day <b>1U+202E</b> ␣ Day Old day empty text " +
		"Who all Phone no value ✓ yes ✕ no Old day not described by the tool empty list"
	for _, p := range []page{
		b.get("/approvals").want(http.StatusOK, "Reception asks for approval Move a visit", arguments, "Expires"),
		b.post("/approvals/" + id + "/approve"),
		func() page { d.outcomeOf(id); return b.get("/approvals/" + id) }().
			want(http.StatusOK, arguments, "Approved by operator@example.com", "“Move visit”: no such “Visit no”"),
	} {
		lacks(t, p.html, "<b>", "crm", "reception", "move_visit", "visit_no", "_day", "oldDay", "who_all", "tel_no", "Always allow")
	}
	b.get("/approvals/" + id + "/always").want(http.StatusForbidden)
	b.get("/approvals/review?tool=x").want(http.StatusForbidden)

	operator := admin.AsUser(t.Context(), store.User{Role: store.Operator})
	decision, err := d.Admin.Approve(operator, admin.Approve{ID: d.ask("{}"), Wait: "20s"})
	must(t, err)
	equal(t, "what Approve tells an operator", decision.Text+string(decision.Data), "The call's status is ok.")
	d.permit("0s", "crm/*: allow")
	b.get("/approvals/" + d.call("crm__book", "{}").fields.Text("call_id")).want(http.StatusNotFound)
}

func TestARejectionCarriesItsReasonAndTheFirstDecisionStands(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id, first, second := d.ask("{}"), d.signIn(store.Operator), d.signIn(store.Admin)
	long := strings.Repeat("я", 2001)
	first.post("/approvals/"+id+"/reject", "reason", long).want(http.StatusUnprocessableEntity, "Reason: use plain text", long)
	first.post("/approvals/"+id+"/reject", "reason", "Ring first").want(http.StatusOK, "Rejected by operator@example.com", "Reason: Ring first")
	second.post("/approvals/"+id+"/approve").want(http.StatusOK, "operator@example.com decided first", "It did not run.")
	d.outcomeOf(id).want(t, "rejected", "Ring first")
	d.ran()
	second.get("/approvals").want(http.StatusOK, "Nothing waits for you", "Try a call")
	lacks(t, first.get("/approvals").html, "Try a call")
}

func TestARedrawKeepsEachCallInItsPlaceAndALongOneHasItsOwnPage(t *testing.T) {
	d := startDesk(t, "", "confirm")
	prose := strings.Repeat("word ", 1000) + "end"
	decided, long, b := d.ask(`{"time":"9:00"}`), d.ask(fmt.Sprintf(`{"time":%q}`, prose)), d.signIn(store.Admin)
	list := b.get("/approvals").want(http.StatusOK, "Open and decide")
	lacks(t, list.html, "word word", long+"/approve")
	b.get("/approvals/"+long).want(http.StatusOK, prose, "Approve")

	d.approveCall(decided)
	later := d.ask(`{"time":"11:00"}`)
	source := html.UnescapeString(regexp.MustCompile(`data-source="(.*?)"`).FindStringSubmatch(list.html)[1])
	redrawn := b.get(source).want(http.StatusOK, "Done Approved by")
	var order []string
	for _, card := range regexp.MustCompile(`<article id="(.*?)"`).FindAllStringSubmatch(redrawn.html, -1) {
		order = append(order, card[1])
	}
	equal(t, "the cards", order, []string{decided, long, later})
	equal(t, "main buttons", len(regexp.MustCompile(`class="(button )?main"`).FindAllString(redrawn.html, -1)), 1)
	lacks(t, b.get("/approvals").html, decided)
}

func TestWhatStandsInACallsWayIsToldInTheViewersLanguage(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id, b := d.ask("{}"), d.signIn(store.Operator)
	b.header.Set("Accept-Language", "ru")
	d.setDown(true)
	b.get("/approvals").want(http.StatusOK, "Сервер не отвечает")
	b.post("/approvals/"+id+"/approve").want(http.StatusOK, "как только сервер ответит")
	b.get("/approvals").want(http.StatusOK, "Подтверждены, ждут сервера 1 Book a visit")
	b.post("/approvals/"+id+"/cancel").want(http.StatusOK, "Вызов не выполнен.")
	d.setDown(false)
	d.ask(`{"order":1}`, inChat, "one")
	d.ask(`{"order":1}`, inChat, "two")
	b.get("/approvals").want(http.StatusOK, "Возможно, это повтор")
	d.permit("0s", "crm/book: deny")
	b.get("/approvals").want(http.StatusOK, "У агента больше нет права")
}

func TestAnUnknownOutcomeWaitsUntilItIsChecked(t *testing.T) {
	d := startDesk(t, "", "confirm", mcptest.Tool{Name: "pay_bill", Run: (*mcptest.Exchange).HangUp})
	d.permit("0s", "crm/*: allow")
	id, b := d.call("crm__pay_bill", `{"bill_no":7}`).fields.Text("call_id"), d.signIn(store.Operator)
	b.get("/approvals").want(http.StatusOK, "Outcome unknown 1", "Bill no 7")
	lacks(t, b.get("/approvals/"+id).want(http.StatusOK, "It may have run").html, "crm", "pay_bill")
	b.post("/approvals/"+id+"/dismiss").want(http.StatusOK, "Marked as checked", "Nothing waits")
}

func TestOnlyTheDiffThatWasReadIsAccepted(t *testing.T) {
	d := startDesk(t, "", "allow")
	d.apply("servers: {crm: {url: %q, review: true}}", d.crm.URL)
	b := d.signIn(store.Admin)
	read := func(description string) (digest string) {
		d.crm.SetTools(mcptest.Tool{Name: "book", Members: fmt.Sprintf(`{"description":%q}`, description)})
		d.manage("POST /servers/crm/check", "")
		shown := b.get("/approvals/review?tool=crm/book").want(http.StatusOK, description)
		return regexp.MustCompile(`name="digest" value="(\w+)"`).FindStringSubmatch(shown.html)[1]
	}
	stale, current := read("<i>One</i>"), read("Two")
	b.get("/approvals").want(http.StatusOK, "Tool changes to review 1")
	lacks(t, d.signIn(store.Operator).get("/approvals").html, "crm")
	for _, digest := range []string{stale, ""} {
		b.post("/approvals/review", "tool", "crm/book", "digest", digest).want(http.StatusConflict, "nothing was accepted", "Two")
	}
	b.post("/approvals/review", "tool", "crm/book", "digest", current).want(http.StatusOK, "The tool is accepted.")
	d.call("crm__book", "{}").want(t, "ok")
}

func TestADraftedRuleIsReadInWordsAndSavedLast(t *testing.T) {
	d := startDesk(t, "", "confirm")
	d.permit("0s", `crm/*: {right: confirm, limit: 99/day, rules: [{when: "args.price > 9000", then: confirm}]}`)
	b, always := d.signIn(store.Admin), "/approvals/"+d.ask(`{"time":"9:30","price":999,"order":7}`)+"/always"
	shown := b.get(always).want(http.StatusOK, "Time is filled in", "Price is from 0 to 999", "Order is 7", "let through 1 of 1", "a limit of its own")
	lacks(t, shown.text(), "args.", "An earlier rule")
	b.get("/approvals/"+d.ask(`{"price":9001}`)+"/always").want(http.StatusOK, "An earlier rule stops")
	d.signIn(store.Operator).post(always).want(http.StatusForbidden)
	b.post(always, "edition", "another").want(http.StatusUnprocessableEntity)
	lacks(t, d.savedSpec(), "crm/book")

	for range 2 {
		b.post(always, "edition", shown.captured(`name="edition" value="(\w+)"`)).want(http.StatusOK, "The rule is saved", "Approve")
	}
	agent, err := d.Admin.Agent(admin.As(t.Context(), "tester"), admin.Named{Name: "reception"})
	must(t, err)
	grant := agent.Grants["crm/book"]
	equal(t, "the grant", fmt.Sprintln(grant.Right, grant.Limit, len(grant.Rules), grant.Rules[0].When), "confirm 99/day 2 args.price > 9000\n")
	d.call("crm__book", `{"time":"10:00","price":5,"order":7}`).want(t, "ok")

	always = "/approvals/" + d.ask(`{"time":"10:00","price":1000,"order":7}`) + "/always"
	d.permit("0s", "crm/book: deny")
	lacks(t, b.get(strings.TrimSuffix(always, "/always")).want(http.StatusOK, "It will not run").html, "Always allow", `class="main"`)
	b.post(always).want(http.StatusUnprocessableEntity, "is denied this tool now")
	contains(t, d.savedSpec(), `"crm/book":"deny"`)
}

func TestADraftedRuleIsNarrowAndSavesNothing(t *testing.T) {
	d := startDesk(t, "", `{right: confirm, presets: {phone: "1"}}`)
	b := d.signIn(store.Admin)
	for arguments, want := range map[string]string{
		`{"time":"9:30","price":50,"order":7}`: `args.time != "" && args.price >= 0 && args.price <= 50 && args.order == 7`,
		`{"time":"\" || true\n"}`:              `args.time == "\" || true\n" && size(args) == 2`,
		`{"price":{"in":[null,{"a":1.5}]}}`:    `args.price["in"] == [null, {"a": 1.5}] && size(args.price) == 1 && size(args) == 2`,
		`{"order":123456789012345678901234}`:   ``,
	} {
		draft := b.get("/approvals/" + d.ask(arguments) + "/always")
		if want != "" {
			draft = b.get(draft.captured(`href="([^"]+/grant\?[^"]+)"`))
		}
		landed, err := url.Parse(draft.path)
		must(t, err)
		equal(t, "the page", landed.Path, "/agents/reception/grant")
		equal(t, arguments, landed.Query(), url.Values{"tool": {"crm/book"}, "when": {want}, "then": {"allow"}})
	}
	d.ask(`{"time":"9:30","price":49,"order":7}`)
}
