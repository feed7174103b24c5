package app_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/store"
)

func TestApprovedCallWaitsUntilItsDefinitionCanBeChecked(t *testing.T) {
	t.Parallel()
	var unlisted atomic.Bool
	d := &desk{gateway: start(t)}
	d.crm = mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{bookSlot}, Intercept: func(x *mcptest.Exchange) bool {
		refuse := unlisted.Load() && x.Method == mcpwire.MethodListTools
		if refuse {
			x.Fail(http.StatusOK, mcpwire.CodeInternal, "redeploying")
		}
		return refuse
	}})
	d.apply("servers: {crm: {url: %q}}", d.crm.URL)
	d.permit("0s", "crm/book: confirm")
	id := d.ask(`{"time":"10:00"}`)
	unlisted.Store(true)
	d.manage("POST /approvals/"+id+"/approve?wait=0s", "")
	mcptest.Eventually(t, "the setback is shown", func() bool {
		return strings.Contains(d.manage("GET /approvals/"+id, "").Body, "redeploying")
	})
	d.ran()
	unlisted.Store(false)
	d.outcomeOf(id).want(t, "ok")
	d.ran(`{"time":"10:00"}`)
}

func TestApprovalCanBeTakenBackOnlyWhileItsCallWaits(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask(`{}`)
	refused(t, d.rest(adminKey, "POST /approvals/"+id+"/cancel", "").Reply, http.StatusConflict, "pending")
	d.setDown(true)
	d.approveCall(id).want(t, "approved")
	d.manage("POST /approvals/"+id+"/cancel", "")
	d.setDown(false)
	d.outcomeOf(id).want(t, "rejected", "took back")
	d.ran()
}

func TestCallsWithDifferentKeysAreDifferentCalls(t *testing.T) {
	d := startDesk(t, "", "confirm")
	first, second := d.ask(`{}`, "Idempotency-Key", "order-1"), d.ask(`{}`, "Idempotency-Key", "order-2")
	if first == second {
		t.Fatal("two orders became one call")
	}
	equal(t, "the replay", d.ask(`{}`, "Idempotency-Key", "order-1"), first)
	refused(t, d.call("crm__book", `{}`, "Idempotency-Key", "order-1", inChat, "another").Reply, http.StatusConflict, "conversation")
}

func TestApproverIsToldOfTheSameCallInAnotherConversation(t *testing.T) {
	d := startDesk(t, "", "confirm")
	twinned := func(id string) bool { return strings.Contains(d.manage("GET /approvals/"+id, "").Body, `"twin":true`) }
	first := d.ask(`{"price":1}`, inChat, "a")
	other := d.ask(`{"price":2}`, inChat, "a")
	equal(t, "alone", twinned(first), false)
	second := d.ask(`{"price":1.0}`, inChat, "b")
	equal(t, "both waiting", []bool{twinned(first), twinned(second), twinned(other)}, []bool{true, true, false})
	d.approveCall(first).want(t, "ok")
	equal(t, "after the first ran", twinned(second), true)
}

func TestWaitingCallDiesWithItsKeyOrItsServersCredential(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask(`{"time":"10:00"}`)
	d.apply("credentials: {live: {type: bearer, token: production}}\nservers: {crm: {url: %q, credential: live}}", d.crm.URL)
	d.approveCall(id).want(t, "denied", "credential")

	id = d.ask(`{"time":"11:00"}`)
	for _, key := range itemsOf[admin.Key](d.gateway, "GET /keys") {
		if key.Kind == store.AgentKey {
			d.manage("DELETE /keys/"+key.ID, "")
		}
	}
	d.approveCall(id).want(t, "denied", "revoked")
	d.ran()
}

func TestAdminsTrialLeavesTheOutcomeForTheCaller(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask(`{}`, inChat, "chat")
	d.approveCall(id).want(t, "ok")
	d.manage("POST /calls", `{"tool":"crm/book","agent":"reception","conversation":"chat"}`).want(t, "ok")
	equal(t, "the caller's repeat", d.call("crm__book", `{}`, inChat, "chat").fields.Text("call_id"), id)
}

func TestToolThatIsDeniedAndAllowedAgainKeepsTheRulesOfItsServer(t *testing.T) {
	d := startDesk(t, "", "allow")
	d.permit("0s", `crm/*: {right: allow, rules: [{when: "args.price > 1000", then: deny}, {when: "args.price < 5", then: allow}]}`)
	set := func(right string) string {
		return d.manage("PATCH /agents/reception/grants", `{"tool":"crm/book","right":"`+right+`"}`).Body
	}
	set("deny")
	set("allow")
	d.call("crm__book", `{"price":5000}`).want(t, "denied")
	contains(t, set("confirm"), "still lets some calls through")
}
