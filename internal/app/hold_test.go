package app_test

import (
	"net/http"
	"slices"
	"testing"

	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
)

func TestAHeldCallerIsAnsweredInTheSameRequest(t *testing.T) {
	eachDoor(t, "keep_alive: 20ms", func(t *testing.T, d *desk, v visitor) {
		d.permit("25s", "crm/book: confirm")
		held := v.begin("crm__book", `{"time":"10:00"}`)
		if v.Client != nil {
			equal(t, "the keep-alive", held.Next().Method, mcpwire.MethodProgress)
		}
		d.approveCall(d.nextWaiting().ID)
		v.hear(held, "ok", "10:00")

		held = v.begin("crm__book", `{"time":"10:00"}`)
		d.manage("POST /approvals/"+d.nextWaiting().ID+"/reject", `{"reason":"She is away."}`)
		v.hear(held, "rejected", "She is away.")
		d.ran(`{"time":"10:00"}`)
	})
}

func TestALateOutcomeIsFollowedWithTheWaitTool(t *testing.T) {
	eachDoor(t, "", func(t *testing.T, d *desk, v visitor) {
		release := make(chan struct{})
		d.crm.SetTools(mcptest.Tool{Name: "book", Run: func(x *mcptest.Exchange) { x.Hold(release); x.Text("Booked.") }})
		d.manage("POST /servers/crm/check", "")
		equal(t, "the tools", d.connect(modern).Names(), []string{"crm__book", "toolgate__wait"})

		d.permit("10ms", "crm/book: confirm")
		id := v.book("{}", "pending", "NOT DONE", "Do not say that it has succeeded", "toolgate__wait").id
		v.hear(v.wait(id), "pending", id)
		v.hear(v.wait("call_0"), "invalid", "no call")
		d.manage("POST /approvals/"+id+"/approve?wait=0", "")
		d.crm.Await(mcpwire.MethodCallTool, 1)
		equal(t, "the repeat", v.book("{}", "running", "NOT DONE").id, id)
		refused(t, d.rest(agentKey, "DELETE /calls/"+id, "").Reply, http.StatusConflict, "running")

		d.permit("25s", "crm/book: allow")
		equal(t, "the tools when none can wait", d.connect(modern).Names(), []string{"crm__book"})
		waiting := v.wait(id)
		close(release)
		v.hear(waiting, "ok", "Booked.")
		d.ran("{}")
	})
}

func TestADrainAnswersHeldCallersAndLosesNoCall(t *testing.T) {
	eachDoor(t, "", func(t *testing.T, d *desk, v visitor) {
		d.permit("1m", "crm/book: confirm")
		held := v.begin("crm__book", "{}")
		id := d.nextWaiting().ID
		d.restart()
		equal(t, "the call", v.hear(held, "pending").id, id)
		d.approveCall(id).want(t, "ok")
		d.ran("{}")
	})
}

func TestACallerThatLeftCollectsItsOutcomeOnce(t *testing.T) {
	eachDoor(t, "", func(t *testing.T, d *desk, v visitor) {
		leavings := []func(*mcptest.Stream){(*mcptest.Stream).Close}
		if v.Client != nil && !v.Revision.Modern() {
			leavings = append(leavings, v.Cancel)
		}
		for _, leave := range leavings {
			before := len(d.crm.Calls())
			d.permit("1m", "crm/book: confirm")
			held := v.begin("crm__book", `{"time":"10:00","price":1}`)
			id := d.nextWaiting().ID
			mcptest.Eventually(t, "the caller is held", func() bool { return d.Admin.Log.Awaited(id) })
			leave(held)
			mcptest.Eventually(t, "the gateway sees the caller leave", func() bool { return !d.Admin.Log.Awaited(id) })
			d.approveCall(id).want(t, "ok")
			d.manage("GET /calls/"+id, "").want(t, "ok") // a person's look is not the caller's

			d.permit("0s", "crm/book: confirm")
			v.book(`{"price":1, "time":"10:00"}`, "ok", "10:00")
			next := v.book(`{"time":"10:00","price":1}`, "pending").id
			d.rest(agentKey, "DELETE /calls/"+next, "").want(t, "withdrawn")
			refused(t, d.approveCall(next).Reply, http.StatusConflict, "withdrawn")
			equal(t, "runs", len(d.crm.Calls())-before, 1)
		}
	})
}

func TestWhatMakesARepeat(t *testing.T) {
	d := startDesk(t, "", "confirm")
	const arguments = `{"order":7300000000000000123,"time":"10:00"}`
	alone, chat := d.ask(arguments), d.ask(arguments, inChat, "chat")
	equal(t, "with no ids, in another order", d.ask(`{"time":"10:00", "order":7300000000000000123}`), alone)
	equal(t, "in its conversation", d.ask(arguments, inChat, "chat"), chat)
	equal(t, "with its context", d.ask(arguments, withContext, `{"a":1,"b":2}`), d.ask(arguments, withContext, `{"b":2,"a":1}`))
	d.ask(arguments, inChat, "another")
	d.ask(`{"order":7300000000000000124,"time":"10:00"}`)
	d.apply("agents: {other: {key: %s, hold: 0s, grants: {crm/book: confirm}}}", otherKey)
	d.rest(otherKey, "POST /tools/crm__book", arguments).want(t, "pending")
	equal(t, "calls", len(d.logged("")), 6)

	d.permit("0s", "crm/book: allow")
	d.restart()
	equal(t, "once the right is allow", d.ask(arguments), alone)
	d.approveCall(alone)
	d.approveCall(chat)
	equal(t, "collected in a conversation", d.call("crm__book", arguments, inChat, "chat").fields.Text("call_id"), chat)
	d.ran(arguments, arguments)
	d.call("crm__book", arguments).want(t, "ok") // with no id it may be someone else who asks
	d.ran(arguments, arguments, arguments)
}

func TestParallelRepeatsAreOneCallEvenAtALimit(t *testing.T) {
	t.Parallel()
	for right, header := range map[string][]string{"confirm": nil, "allow": {"Idempotency-Key", "once"}} {
		t.Run(right, func(t *testing.T) {
			d := startDesk(t, "", "{limit: 1/hour, right: "+right+"}")
			ids := make([]string, 12)
			together(len(ids), func(i int) { ids[i] = d.call("crm__book", "{}", header...).fields.Text("call_id") })
			equal(t, "calls", slices.Compact(ids), []string{d.logged("")[0].ID})
		})
	}
}

func TestAnIdempotencyKeyReplaysItsOutcome(t *testing.T) {
	d := startDesk(t, "log_body_size: 16B", "allow")
	const key, arguments = "Idempotency-Key", `{"time":"10:00","price":1}`
	d.setDown(true)
	d.call("crm__book", arguments, key, "a").want(t, "unavailable")
	d.setDown(false)
	first := d.call("crm__book", arguments, key, "a")
	first.want(t, "ok")
	d.restart()
	equal(t, "the replay", d.call("crm__book", `{"price":1,"time":"10:00"}`, key, "a").Body, first.Body)
	refused(t, d.call("crm__book", "{}", key, "a").Reply, http.StatusConflict, "Idempotency-Key")

	d.permit("0s", "crm/book: confirm")
	id := d.ask("{}")
	equal(t, "a repeat under a key of its own", d.ask("{}", key, "b"), id)
	d.approveCall(id)
	for range 2 {
		d.call("crm__book", "{}", key, "b").want(t, "ok")
	}
	d.ran(arguments, "{}")
}
