package app_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/llmtest"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/store/storetest"
	"toolgate/internal/telegramtest"
)

// startReplicas returns one desk at each of three replicas. Its grants are those of [desk.permit].
func startReplicas(t *testing.T, limits, grants string, tools ...mcptest.Tool) (a, b, c *desk) {
	t.Helper()
	t.Parallel()
	a = newDesk(t, tools)
	a.gateway = startOn(t, t.TempDir(), storetest.NewDatabase(t))
	a.apply("settings: {limits: {%s}}\nservers: {crm: {url: %q}}", limits, a.crm.URL)
	a.permit("0s", grants)
	b, c = a.join(), a.join()
	t.Cleanup(func() { together(3, func(i int) { []*desk{a, b, c}[i].stop() }) })
	return a, b, c
}

// join returns the same desk at a new replica.
func (d *desk) join() *desk {
	d.t.Helper()
	joined := &desk{gateway: startOn(d.t, d.data, d.database), crm: d.crm, down: d.down}
	mcptest.Eventually(d.t, "the replicas know each other", func() bool {
		return d.Replicas().Has(joined.Replicas().ID()) && joined.Replicas().Unreached() == nil
	})
	return joined
}

func (d *desk) awaitLead() {
	d.t.Helper()
	mcptest.Eventually(d.t, "the replica leads", d.Replicas().Leads)
}

func TestPromiseAChangeOfRightsHoldsAtEveryReplica(t *testing.T) {
	a, b, c := startReplicas(t, "", "")
	all := []*desk{a, b, c}
	for round := range 12 {
		right, status := "allow", http.StatusOK
		if round%2 == 1 {
			right, status = "deny", http.StatusNotFound
		}
		all[round%3].manage("PATCH /agents/reception/grants", `{"tool":"crm/book","right":"`+right+`"}`)
		together(3, func(i int) { refused(t, all[i].call("crm__book", "{}").Reply, status) })
	}
	equal(t, "calls that ran", len(a.crm.Calls()), 6*3)
}

func TestEditsAtTwoReplicasLoseNothing(t *testing.T) {
	a, b, _ := startReplicas(t, "", "")
	together(12, func(i int) {
		[]*desk{a, b}[i%2].manage("PATCH /agents/reception/grants", fmt.Sprintf(`{"tool":"crm/tool%d","right":"allow"}`, i))
	})
	equal(t, "grants", len(b.manage("GET /agents/reception", "").fields.Object("grants")), 12)
}

func TestAConversationKeepsItsSessionAndItsNodeThroughAnyReplica(t *testing.T) {
	a, b, c := startReplicas(t, "", "", echoes("slots", "note", "spare", "refund")...)
	a.setFlow(visitFlow)
	together(6, func(i int) { []*desk{a, b, c}[i%3].call("crm__slots", "{}", inChat, "a").want(t, "ok") })
	b.goTo("book")
	refused(t, c.call("crm__slots", "{}", inChat, "a").Reply, http.StatusNotFound)
	a.call("crm__note", "{}", inChat, "a").want(t, "ok")
	for _, d := range []*desk{a, b, c} {
		d.manage("POST /calls", `{"agent":"reception","conversation":"a","tool":"crm/note"}`).want(t, "ok")
	}
	sessions := map[string]bool{}
	for _, call := range a.crm.Calls() {
		sessions[call.Session()] = true
	}
	equal(t, "upstream sessions", len(sessions), 1)

	refused(t, c.rest(agentKey, "DELETE /conversations/a", "").Reply, http.StatusOK)
	for _, d := range []*desk{a, b, c} {
		refused(t, d.rest(agentKey, "GET /conversations/a", "").Reply, http.StatusNotFound)
	}
	equal(t, "the session is still open", a.crm.HasSession(a.crm.Calls()[0].Session()), false)
}

func TestASessionThatEndsAtAnotherConversationsReplicaEndsAtItsOwn(t *testing.T) {
	a, b, _ := startReplicas(t, "", "crm/book: allow")
	b.call("crm__book", "{}", inChat, "elsewhere").want(t, "ok")
	client := a.connect(legacy)
	client.Header.Set(inChat, "elsewhere")
	refused(t, client.Send(http.MethodDelete, "").Finish(), http.StatusNoContent)
	client.Header.Del(inChat)
	refused(t, client.Call("crm__book", "{}"), http.StatusNotFound, "session has ended")
}

func TestAnApprovalRunsOnceInItsSessionWhereverItIsDecided(t *testing.T) {
	a, b, c := startReplicas(t, "", "crm/book: confirm, crm/note: allow", echoes("note")...)
	b.call("crm__note", "{}", inChat, "a").want(t, "ok")
	id := b.ask(`{"time":"9:00"}`, inChat, "a")
	equal(t, "the repeat", c.ask(`{"time":"9:00"}`, inChat, "a"), id)
	equal(t, "it is said to have lost its session", a.nextWaiting().NewSession, false)

	var waiting sync.WaitGroup
	waiting.Go(func() { a.outcomeOf(id).want(t, "ok") })
	var won atomic.Int32
	together(6, func(i int) {
		if []*desk{a, c}[i%2].approveCall(id).Status == http.StatusOK {
			won.Add(1)
		}
	})
	waiting.Wait()
	equal(t, "decisions that won", won.Load(), 1)
	a.ran("{}", `{"time":"9:00"}`)
	equal(t, "the approved call's session", a.crm.Calls()[1].Session(), a.crm.Calls()[0].Session())
}

func TestATrialThatAsksNotToBeHeldIsNotHeldAtAnotherReplica(t *testing.T) {
	a, b, _ := startReplicas(t, "", "", echoes("note")...)
	a.permit("5m", "crm/book: confirm, crm/note: allow")
	a.call("crm__note", "{}", inChat, "a").want(t, "ok")
	b.manage("POST /calls", `{"agent":"reception","conversation":"a","tool":"crm/book","no_hold":true}`).want(t, "pending")
}

func TestARepeatOfAWaitingCallJoinsItAtTheReplicaThatHasJustAllowedIt(t *testing.T) {
	a, b, c := startReplicas(t, "", "crm/book: confirm")
	id := b.ask("{}")
	a.permit("0s", "crm/book: allow")
	equal(t, "the repeats", []string{a.ask("{}"), c.ask("{}")}, []string{id, id})
	a.ran()
}

func TestAKeyRunsOnceThroughAllReplicas(t *testing.T) {
	a, b, c := startReplicas(t, "", "")
	a.permit("20s", "crm/book: allow")
	together(9, func(i int) { []*desk{a, b, c}[i%3].call("crm__book", "{}", "Idempotency-Key", "once").want(t, "ok") })
	a.ran("{}")
}

func TestAGrantsLimitHoldsAcrossReplicasAndAHandOver(t *testing.T) {
	a, b, c := startReplicas(t, "", "crm/book: {right: allow, limit: 7/hour}")
	b.call("crm__book", "{}").want(t, "ok") // so it has the meter
	together(15, func(i int) { []*desk{a, b, c}[i%3].call("crm__book", fmt.Sprintf(`{"order":%d}`, i)) })
	equal(t, "calls that ran", len(a.crm.Calls()), 7)
	b.stop()
	c.call("crm__book", "{}").want(t, "limited", "7/hour")
}

func TestRepeatsAtSeveralReplicasAreOneCallEvenAtALimit(t *testing.T) {
	a, b, c := startReplicas(t, "", "crm/book: {right: confirm, limit: 1/hour}")
	together(6, func(i int) { []*desk{a, b, c}[i%3].call("crm__book", "{}").want(t, "pending") })
	equal(t, "calls", len(a.logged("")), 1)
}

func TestCallsInFlightAreBoundedAcrossReplicas(t *testing.T) {
	begun, letGo := make(chan struct{}, 9), make(chan struct{})
	a, b, c := startReplicas(t, "calls_in_flight: 2", "crm/*: allow", gated("slow", begun, letGo))
	c.call("crm__book", "{}").want(t, "ok") // and it keeps a share, which it must give back
	var running sync.WaitGroup
	for _, d := range []*desk{a, b} {
		running.Go(func() { d.call("crm__slow", "{}").want(t, "ok") })
		<-begun
	}
	for _, d := range []*desk{a, b, c} {
		d.call("crm__book", "{}").want(t, "limited", "calls_in_flight limit of 2")
	}
	close(letGo)
	running.Wait()
	mcptest.Eventually(t, "there is room again", func() bool { return c.call("crm__book", "{}").Status == http.StatusOK })
}

func TestOpenConversationsAreBoundedAcrossReplicas(t *testing.T) {
	a, b, c := startReplicas(t, "open_conversations: 2", "crm/book: allow")
	a.call("crm__book", "{}", inChat, "one").want(t, "ok")
	b.call("crm__book", "{}", inChat, "two").want(t, "ok")
	refused(t, c.call("crm__book", "{}", inChat, "three").Reply, http.StatusTooManyRequests, "open_conversations limit of 2")
	c.rest(agentKey, "DELETE /conversations/one", "")
	mcptest.Eventually(t, "there is room again", func() bool { return c.call("crm__book", "{}", inChat, "three").Status == http.StatusOK })
}

func TestAQuestionIsAnsweredThroughAnotherReplica(t *testing.T) {
	a, b, _ := startReplicas(t, "", "crm/book: allow")
	a.apply("servers: {crm: {url: %q}}", askingServer(t, modern, whichDay).URL)
	for _, revision := range []mcpwire.Revision{legacy, modern} {
		client := a.respondent(revision, fillsForms)
		question := client.book()
		client.URL = b.url + "/mcp"
		contains(t, question.chooseFriday().Text(), "Friday")
	}
}

func TestOneReplicaProbesAServerAndAllLearnOfItsHealth(t *testing.T) {
	a, b, c := startReplicas(t, "probe_online: 100ms, probe_offline: 100ms", "crm/book: allow")
	probers := func() int {
		earlier, sessions := len(a.crm.Received(mcpwire.MethodPing)), map[string]bool{}
		a.crm.Await(mcpwire.MethodPing, earlier+6)
		for _, ping := range a.crm.Received(mcpwire.MethodPing)[earlier:] {
			sessions[ping.Session()] = true
		}
		return len(sessions)
	}
	all := []*desk{a, b, c}
	for len(all) > 0 {
		mcptest.Eventually(t, "one replica probes", func() bool { return probers() == 1 })
		for _, status := range []string{"offline", "online"} {
			a.down.Store(status == "offline")
			for _, d := range all {
				d.awaitStatus("crm", status)
			}
		}
		prober := slices.IndexFunc(all, func(d *desk) bool { return d.Replicas().Tends("crm") })
		all[prober].stop()
		all = slices.Delete(all, prober, prober+1)
	}
}

func TestNoReplicaCallsAServerOnlineWhoseToolsCannotBeRead(t *testing.T) {
	a, b, c := startReplicas(t, "probe_offline: 100ms", "")
	var ready atomic.Bool
	lab := mcptest.NewServer(t, mcptest.Options{Tools: echoes("assay"), Intercept: func(x *mcptest.Exchange) bool {
		if x.Method != mcpwire.MethodListTools || ready.Load() {
			return false
		}
		x.Fail(http.StatusOK, -32603, "warming up")
		return true
	}})
	a.apply("servers: {lab: {url: %q}}", lab.URL)
	for _, d := range []*desk{a, b, c} {
		mcptest.Eventually(t, "the replica says why lab is offline", func() bool { return strings.Contains(d.server("lab").Reason, "warming up") })
	}
	ready.Store(true)
	for _, d := range []*desk{a, b, c} {
		equal(t, "its tools once it is online", d.awaitStatus("lab", "online").ToolCount, 1)
	}
}

func TestNoticesAndExpiryMoveWithTheLead(t *testing.T) {
	a, b, c := startReplicas(t, "", "crm/book: confirm")
	var mu sync.Mutex
	told := map[string]int{}
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		told["call"+storedID.FindString(regexp.MustCompile(`"call_\w+"`).FindString(string(body)))]++
	}))
	t.Cleanup(hook.Close)
	a.apply("notify: {webhooks: [{url: %q, secret: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=}]}", hook.URL)
	isTold := func(id string) {
		t.Helper()
		mcptest.Eventually(t, "the notice arrives", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return told[id] > 0
		})
	}
	first := b.ask(`{"order":1}`)
	isTold(first)
	isTold(b.ask(`{"order":0}`)) // so the first is stored as delivered; one that the stop cuts short may come twice
	a.awaitLead()
	a.stop()
	second := c.ask(`{"order":2}`)
	isTold(second)
	b.permit("0s", "crm/book: {right: confirm, approval_timeout: 1s}")
	c.outcomeOf(b.ask(`{"order":3}`)).want(t, "expired")
	mu.Lock()
	defer mu.Unlock()
	equal(t, "notices of the first two", []int{told[first], told[second]}, []int{1, 1})
}

func TestAJobIsPolledByOneReplicaAndMovesWhenThatStops(t *testing.T) {
	a, b, _ := startReplicas(t, "", "")
	var starts, polls atomic.Int32
	var done atomic.Bool
	robot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/start":
			starts.Add(1)
			_, _ = io.WriteString(w, `{"id":"7"}`)
		case "/jobs/7":
			polls.Add(1)
			fmt.Fprintf(w, `{"done":%v}`, done.Load())
		}
	}))
	t.Cleanup(robot.Close)
	a.apply(`servers: {rpa: {kind: robot, url: %q, tools: {post: {description: Posts., start: {path: /start, job: reply.id},
  poll: {path: "/jobs/{job}", done: reply.done}}}}}`, robot.URL)
	a.permit("0s", "rpa/*: allow")
	id := b.call("rpa__post", "{}").fields.Text("call_id")
	equal(t, "a repeat elsewhere", a.call("rpa__post", "{}").fields.Text("call_id"), id)
	b.stop()
	before := polls.Load()
	mcptest.Eventually(t, "another replica polls", func() bool { return polls.Load() > before })
	done.Store(true)
	a.outcomeOf(id).want(t, "ok")
	equal(t, "starts", starts.Load(), 1)
}

func TestABotIsPolledByTheLeaderAndALateAnswerOutlastsIt(t *testing.T) {
	a, b, c := startReplicas(t, "", "")
	s := &messenger{parlour: &parlour{desk: b, model: llmtest.New(t, config.ProviderOpenAI)}, telegram: telegramtest.New(t)}
	s.useModel("tool_calling: true")
	s.telegram.Limit(telegramtest.Limits{})
	s.bot = s.telegram.NewBot("clinic_bot")
	s.olha = s.bot.Person(1, "Olha", "en")
	s.apply("settings: {telegram: {url: %q}}", s.telegram.URL)
	s.apply("agents: {reception: {model: brain, hold: 0s, telegram: {token: %q}, grants: {crm/book: confirm}}}", s.bot.Token)

	s.model.Then(llmtest.Call("crm__book", "{}"), llmtest.Say("I have asked."))
	s.olha.Say("Book.")
	s.reads(s.olha, "I have asked.")
	equal(t, "the bot's status at another replica", c.manage("GET /agents/reception/telegram", "").fields.Text("status"), "online")
	a.awaitLead()
	a.stop()
	s.model.Then(llmtest.Say("Booked."))
	c.approveCall(c.nextWaiting().ID)
	s.reads(s.olha, "Booked.")
	s.model.Then(llmtest.Say("Goodbye."))
	s.olha.Say("Thanks.")
	s.reads(s.olha, "Goodbye.")
	a.ran("{}")
}

func TestAHandOverLetsATurnFinish(t *testing.T) {
	begun, letGo := make(chan struct{}, 1), make(chan struct{})
	a, b, _ := startReplicas(t, "", "", gated("look", begun, letGo))
	old := &parlour{desk: b, model: llmtest.New(t, config.ProviderOpenAI)}
	old.useModel("tool_calling: true")
	old.host("")
	old.model.Then(llmtest.Call("crm__look", "{}"), llmtest.Say("Found it."), llmtest.Say("You are welcome."))
	var turns sync.WaitGroup
	turns.Go(func() { old.say("Look.", inChat, "a").answers(t, "Found it.") })
	<-begun
	turns.Go(b.stop)
	mcptest.Eventually(t, "it has handed over", func() bool { return strings.Contains(a.manage("GET /replicas", "").Body, "leaving") })
	turns.Go(func() { (&parlour{desk: a}).say("Thanks.", inChat, "a").answers(t, "You are welcome.") })
	mcptest.Eventually(t, "the next turn waits", func() bool { return a.Admin.Host.Turns()+b.Admin.Host.Turns() > 1 }) // at either
	close(letGo)
	turns.Wait()
}

func TestTheLogIsFollowedAtAnyReplica(t *testing.T) {
	a, b, _ := startReplicas(t, "", "crm/book: allow")
	changes, stop := a.Admin.Log.Follow()
	defer stop()
	mcptest.Eventually(t, "another replica's call is told of", func() bool {
		b.call("crm__book", "{}").want(t, "ok")
		return len(changes) > 0
	})
	equal(t, "its tool", (<-changes).Tool.String(), "crm/book")
}

func TestTheConsoleIsOneWhicheverReplicaIsAsked(t *testing.T) {
	a, b, c := startReplicas(t, "", "")
	a.manage("POST /users", `{"email":"ann@example.com","role":"owner","password":"a long enough password"}`)
	for i := range 5 {
		[]*desk{a, b, c}[i%3].stranger().post("/login", "email", "ann@example.com", "password", "wrong").want(http.StatusUnauthorized)
	}
	c.stranger().post("/login", "email", "ann@example.com", "password", "a long enough password").want(http.StatusTooManyRequests)
}

func TestAClientCannotPoseAsAReplica(t *testing.T) {
	_, b, _ := startReplicas(t, "", "")
	for _, route := range []string{"GET /servers", "POST /agents/reception/chats"} {
		forged := b.rest("", route, "", "Toolgate-Replica-Service", "forward", "Toolgate-Replica-Origin", `{"vouched":"me"}`)
		refused(t, forged.Reply, http.StatusUnauthorized)
	}
}
