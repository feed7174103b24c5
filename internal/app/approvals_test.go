package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/store"
)

func TestPromiseAnApprovalRunsOnceAsShown(t *testing.T) {
	const ten, eleven = `{"time":"10:00","order":7300000000000000123}`, `{"time":"11:00"}`
	d := startDesk(t, "", "confirm")
	first, second := d.ask(ten), d.ask(eleven)
	d.restart()
	shown := d.nextWaiting()
	equal(t, "what is shown", []string{shown.ID, shown.Title, string(shown.Arguments)}, []string{first, "Book a visit", ten})
	d.ran()

	codes := make([]int, 4)
	together(len(codes)+1, func(i int) {
		if i < len(codes) {
			codes[i] = d.approveCall(first).Status
		} else {
			d.outcomeOf(first).want(t, "ok", "7300000000000000123")
		}
	})
	equal(t, "the answers to four approvers", slices.Sorted(slices.Values(codes)), []int{200, 409, 409, 409})
	refused(t, d.rest(adminKey, "POST /approvals/"+first+"/reject", "").Reply, http.StatusConflict, "tester")
	if third := d.ask(ten); third == first || third == second {
		t.Error("a later call did not get an approval of its own")
	}

	d.restart()
	d.outcomeOf(first).want(t, "ok", "7300000000000000123")
	d.rest(agentKey, "GET /calls/"+second, "").want(t, "pending")
	row := d.logged("id=" + first)[0]
	equal(t, "the log", []string{string(row.Arguments), row.DecidedBy}, []string{ten, "tester"})
	d.ran(ten)
}

func TestAnAgentsKeyDecidesNothing(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask("{}")
	for _, route := range []string{
		"POST /approvals/" + id + "/approve", "POST /approvals/" + id + "/reject", "GET /approvals/" + id, "GET /approvals", "GET /audit",
		"POST /reviews/accept", "POST /calls/" + id + "/dismiss", "PATCH /agents/reception/grants", "POST /agents/reception/rule-trials",
	} {
		refused(t, d.rest(agentKey, route, "{}").Reply, http.StatusForbidden)
	}
	d.apply("agents: {other: {key: %s, grants: {crm/book: confirm}}}", otherKey)
	refused(t, d.rest(otherKey, "GET /calls/"+id, "").Reply, http.StatusNotFound)
	refused(t, d.rest(otherKey, "DELETE /calls/"+id, "").Reply, http.StatusNotFound)
	d.rest(otherKey, "POST /tools/toolgate__wait", fmt.Sprintf(`{"call_id":%q}`, id)).want(t, "invalid", "no call")
	equal(t, "the call that waits", d.nextWaiting().ID, id)
	d.ran()
}

func TestAllIsCheckedAgainAtApproval(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*desk)
		reason string
	}{
		"right":    {func(d *desk) { d.permit("0s", "crm/book: deny") }, "taken away"},
		"rule":     {func(d *desk) { d.permit("0s", "crm/book: {right: allow, rules: [{when: args.price > 1, then: deny}]}") }, "a rule"},
		"address":  {func(d *desk) { d.apply("servers: {crm: {url: %q}}", d.crm.URL+"/moved") }, "address"},
		"filter":   {func(d *desk) { d.apply("servers: {crm: {url: %q, only: []}}", d.crm.URL) }, "no longer offered"},
		"disabled": {func(d *desk) { d.manage("POST /servers/crm/disable", "") }, "disabled"},
		"changed":  {func(d *desk) { d.crm.SetTools(echoes("book")...) }, "has changed"},
		"gone":     {func(d *desk) { d.crm.SetTools(echoes("find")...) }, "no longer offered"},
	} {
		t.Run(name, func(t *testing.T) {
			d := startDesk(t, "", "confirm")
			id := d.ask(`{"price":2}`)
			c.change(d)
			d.approveCall(id).want(t, "denied", c.reason)
			d.outcomeOf(id).want(t, "denied", "did not run")
			d.ran()
		})
	}
}

func TestARightTakenWhileACallIsBeingClaimedStopsIt(t *testing.T) {
	t.Parallel()
	var slow atomic.Bool
	listed := make(chan struct{})
	crm := mcptest.NewServer(t, mcptest.Options{Tools: echoes("book"), Intercept: func(x *mcptest.Exchange) bool {
		if x.Method == mcpwire.MethodListTools && slow.Load() {
			x.Hold(listed)
		}
		return false
	}})
	d := &desk{gateway: startWith(t, "", servers{"crm": crm}), crm: crm}
	d.permit("0s", "crm/book: confirm")
	id := d.ask("{}")
	slow.Store(true)
	d.manage("POST /approvals/"+id+"/approve?wait=0", "")

	// The change is published after the checks, while the claim waits for the writer.
	must(t, d.Admin.DB.Write(t.Context(), func(tx *store.Tx) error { return tx.PutAgent("reception", config.Agent{}) }))
	must(t, d.Admin.DB.Write(t.Context(), func(*store.Tx) error {
		close(listed)
		mcptest.Eventually(t, "the call has passed its checks", func() bool { return strings.Contains(d.scrape(), `calls_in_flight{server="crm"} 1`) })
		return d.Admin.Catalog.Reload(t.Context())
	}))
	d.outcomeOf(id).want(t, "denied", "taken away")
	d.ran()
}

func TestANewAgentInheritsNoWaitingCall(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask("{}")
	d.manage("DELETE /agents/reception", "")
	d.apply("agents: {reception: {key: %s, grants: {crm/book: confirm}}}", otherKey)
	refused(t, d.approveCall(id).Reply, http.StatusConflict, "denied")
	d.ran()
}

func TestApprovedCallsRunWhenTheirServerReturns(t *testing.T) {
	d := startDesk(t, "", "confirm")
	d.setDown(true)
	ids := []string{d.ask(`{"order":1}`), d.ask(`{"order":2}`), d.ask(`{"order":3}`)}
	equal(t, "the server is shown offline", d.nextWaiting().ServerOffline, true)
	for _, id := range ids {
		d.manage("POST /approvals/"+id+"/approve?wait=0", "").want(t, "approved", "NOT DONE")
	}
	d.rest(agentKey, "DELETE /calls/"+ids[1], "").want(t, "withdrawn")
	d.restart()
	d.setDown(false)
	d.outcomeOf(ids[2]).want(t, "ok")
	d.ran(`{"order":1}`, `{"order":3}`)
}

func TestACallThatItsServerRefusesHoldsUpNoOther(t *testing.T) {
	d := startDesk(t, "", "confirm", mcptest.Tool{Name: "stuck", Run: status(http.StatusNotFound)})
	d.permit("0s", "crm/*: confirm")
	d.setDown(true)
	stuck, id := d.call("crm__stuck", "{}").fields.Text("call_id"), d.ask("{}")
	d.manage("POST /approvals/"+stuck+"/approve?wait=0", "")
	d.manage("POST /approvals/"+id+"/approve?wait=0", "")
	d.restart()
	d.setDown(false)
	d.outcomeOf(id).want(t, "ok")
}

func TestWaitingEndsWithExpiry(t *testing.T) {
	d := startDesk(t, "", "{right: confirm, approval_timeout: 10ms}")
	id := d.call("crm__book", "{}").fields.Text("call_id")
	d.outcomeOf(id).want(t, "expired", "Nobody decided", "approval_timeout of 10ms", "call again")
	refused(t, d.approveCall(id).Reply, http.StatusConflict, "expired", "approval_timeout")

	d.permit("0s", "crm/book: confirm")
	d.setDown(true)
	id = d.ask("{}")
	d.manage("POST /approvals/"+id+"/approve?wait=0", "")
	_, err := d.Admin.Log.Expire(t.Context(), time.Now().Add(25*time.Hour))
	must(t, err)
	d.outcomeOf(id).want(t, "expired", "did not return", "approval_timeout of 1d")
	d.ran()
}

func TestAWaitingCallKeepsItsSessionPastItsConversation(t *testing.T) {
	d := startDesk(t, "probe_online: 100ms", "confirm", whoami)
	d.permit("0s", "crm/book: confirm, crm/whoami: allow")
	d.call("crm__whoami", "{}", inChat, "chat").want(t, "ok")
	session, id := d.crm.Calls()[0].Session(), d.ask("{}", inChat, "chat")
	d.rest(agentKey, "DELETE /conversations/chat", "")
	mcptest.Eventually(t, "the session is pinged", func() bool {
		return slices.ContainsFunc(d.crm.Received("ping"), func(r mcptest.Request) bool { return r.Session() == session })
	})
	equal(t, "warnings", d.nextWaiting().Warnings, nil)
	d.approveCall(id).want(t, "ok")
	equal(t, "the session", d.crm.Calls()[1].Session(), session)
	mcptest.Eventually(t, "the session is closed", func() bool { return !d.crm.HasSession(session) })
}

func TestTheApproverIsToldOfALostSession(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*desk){"by the server": func(d *desk) { d.crm.ForgetSessions() }, "by a restart": (*desk).restart} {
		t.Run(name, func(t *testing.T) {
			d := startDesk(t, "", "allow")
			d.call("crm__book", "{}", inChat, "chat").want(t, "ok")
			d.permit("0s", "crm/book: confirm")
			id := d.ask(`{"order":1}`, inChat, "chat")
			lose(d)
			contains(t, d.manage("GET /approvals/"+id, "").Body, `"new_session":true`)
			approved := d.approveCall(id)
			approved.want(t, "ok")
			contains(t, approved.Body, "new session")
			d.ran("{}", `{"order":1}`)
		})
	}
}

func TestTheWholeResultWaitsEvenWhereTheLogKeepsNone(t *testing.T) {
	d := startDesk(t, "", "confirm")
	d.apply("servers: {crm: {url: %q, log: metadata}}", d.crm.URL)
	phone := strings.Repeat("private", 1000)
	id := d.ask(fmt.Sprintf(`{"phone":%q}`, phone), inChat, "chat", withContext, `{"who":"private"}`)
	contains(t, string(d.nextWaiting().Arguments), phone)
	d.approveCall(id)
	d.outcomeOf(id).want(t, "ok", phone)
	d.call("crm__book", `{"private":1,"PRIVATE":"private"}`).want(t, "invalid", "private")
	for _, route := range []string{"GET /calls", "GET /audit", "GET /approvals/" + id} {
		lacks(t, d.manage(route, "").Body, "private")
	}
	lacks(t, d.logs.String(), "private")
}

func TestWaitingCallsAreBounded(t *testing.T) {
	d := startDesk(t, "waiting_calls: 2, waiting_size: 1KiB", "confirm")
	first := d.ask(`{"order":1}`)
	d.call("crm__book", padded(1020)).want(t, "limited", "waiting_size")
	d.ask(`{"order":2}`)
	d.call("crm__book", `{"order":3}`).want(t, "limited", "waiting_calls limit of 2")
	equal(t, "a repeat at the limit", d.ask(`{"order":1}`), first)
	d.manage("POST /approvals/"+first+"/reject", "")
	d.ask(`{"order":3}`)
}

func TestTheTrailSaysWhoDecidedOrChangedWhat(t *testing.T) {
	d := startDesk(t, "", "confirm")
	d.approveCall(d.ask(`{"order":1}`))
	d.manage("POST /approvals/"+d.ask(`{"order":2}`)+"/reject", `{"reason":"Too dear."}`)
	d.rest(agentKey, "DELETE /calls/"+d.ask(`{"order":3}`), "")
	d.manage("PATCH /agents/reception/grants", `{"tool":"crm/book","right":"deny"}`)
	refused(t, d.rest(adminKey, "PATCH /agents/reception/grants", `{"tool":"none/book","right":"allow"}`).Reply, http.StatusUnprocessableEntity)
	d.manage("POST /servers/crm/disable", "")

	var lines []string
	entries := itemsOf[admin.Entry](d.gateway, "GET /audit?limit=5")
	for _, e := range entries {
		lines = append(lines, e.Actor+": "+e.Action)
	}
	equal(t, "the trail", lines, []string{
		"tester: server.disabled", "tester: agent.updated", "agent reception: call.withdrawn", "tester: call.rejected", "tester: call.approved",
	})
	contains(t, entries[1].Detail, "confirm", "deny")
	contains(t, entries[3].Detail, "Too dear.")
	lacks(t, d.manage("GET /audit", "").Body, agentKey)
}
