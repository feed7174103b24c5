package call_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"toolgate/internal/call"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

// A modelCall is what the rules say of one stored call.
type modelCall struct {
	id                 string
	request            int
	status             tool.Status
	overdue, collected bool
}

// A model follows the calls of one agent beside the real log.
type model struct {
	ctx   context.Context
	db    *store.DB
	log   *call.Log
	agent string
	calls []*modelCall
}

func TestRandomSequencesFollowTheModelOfTheStates(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue { // the command line overrides it
			check(t, f.Value.Set(value))
		}
	}
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		runs := 0
		rapid.Check(t, func(r *rapid.T) {
			runs++
			m := &model{ctx: t.Context(), db: db, log: newLog(db), agent: fmt.Sprint("agent", runs)}
			m.ask(r)
			r.Repeat(m.actions())
		})
	})
}

func (m *model) actions() map[string]func(*rapid.T) {
	pending, running, waiting := []tool.Status{tool.Pending}, []tool.Status{tool.Running}, []tool.Status{tool.Pending, tool.Approved}
	return map[string]func(*rapid.T){
		"": m.compare, "ask": m.ask, "ask again": m.ask, "collect": m.collect, "expire": m.expire, "crash": m.crash,
		"approve":  m.move(pending, tool.Approved, true, func(id string) error { return m.log.Approve(m.ctx, id, "ann") }),
		"reject":   m.move(pending, tool.Rejected, true, func(id string) error { return m.log.Reject(m.ctx, id, "ann", "") }),
		"withdraw": m.move(waiting, tool.Withdrawn, false, func(id string) error { return m.log.Withdraw(m.ctx, id, "agent") }),
		"revoke":   m.move(waiting, tool.Denied, false, func(id string) error { _, err := m.log.Deny(m.ctx, "revoked", id); return err }),
		"start":    m.start,
		"requeue":  m.move(running, tool.Approved, false, func(id string) error { return m.log.Requeue(m.ctx, id) }),
		"finish": m.move(running, tool.OK, false, func(id string) error {
			return m.log.Finish(m.ctx, store.Call{ID: id, Status: tool.OK}, call.Outcome{})
		}),
	}
}

// ask makes one of a few requests. The odd ones belong to a conversation.
func (m *model) ask(r *rapid.T) {
	request, overdue := rapid.IntRange(0, 3).Draw(r, "request"), rapid.IntRange(0, 4).Draw(r, "overdue") == 4
	id := booking(fmt.Sprintf(`{"n":%d}`, request/2))
	id.Agent, id.Conversation = m.agent, []string{"", "chat"}[request%2]
	a := approvalOf(id, map[bool]time.Duration{true: -time.Second, false: time.Hour}[overdue])
	repeated := ""
	for _, c := range m.calls {
		if c.request == request && (!c.status.Final() || id.Conversation != "" && !c.collected) {
			repeated = c.id
		}
	}
	if got, err := m.log.Earlier(m.ctx, id); got != repeated || err != nil {
		r.Fatalf("the request repeats %q (%v), want %q", got, err, repeated)
	}
	if repeated == "" {
		repeated, m.calls = a.ID, append(m.calls, &modelCall{id: a.ID, request: request, status: tool.Pending, overdue: overdue})
	}
	if got, err := m.log.Hold(m.ctx, id, a); got != repeated || err != nil {
		r.Fatalf("held as %q (%v), want %q", got, err, repeated)
	}
}

// pick favours the latest calls, which are the likeliest to be open.
func (m *model) pick(r *rapid.T) *modelCall {
	return m.calls[max(len(m.calls)-1-rapid.IntRange(0, 2).Draw(r, "age"), 0)]
}

func (m *model) move(from []tool.Status, to tool.Status, inTime bool, do func(id string) error) func(*rapid.T) {
	return func(r *rapid.T) {
		c := m.pick(r)
		legal := slices.Contains(from, c.status) && (!inTime || !c.overdue)
		if err := do(c.id); err != nil && (legal || !fault.Is(err, fault.Conflict)) {
			r.Fatalf("%+v to %s: %v", c, to, err)
		}
		if legal {
			c.status = to
		}
	}
}

// start may approve first, or few sequences would come as far as a run.
func (m *model) start(r *rapid.T) {
	c := m.pick(r)
	if rapid.Bool().Draw(r, "approve") && m.log.Approve(m.ctx, c.id, "ann") == nil && c.status == tool.Pending {
		c.status = tool.Approved
	}
	started, err := m.log.Start(m.ctx, c.id)
	if err != nil || started != (c.status == tool.Approved) {
		r.Fatalf("starting %+v: %v, %v", c, started, err)
	}
	if started {
		c.status = tool.Running
	}
}

func (m *model) collect(r *rapid.T) {
	c := m.pick(r)
	if err := m.log.Collect(m.ctx, c.id); err != nil {
		r.Fatal(err)
	}
	c.collected = c.status.Final()
}

func (m *model) expire(r *rapid.T) {
	later := rapid.Bool().Draw(r, "two hours later")
	if _, err := m.log.Expire(m.ctx, time.Now().Add(map[bool]time.Duration{true: 2 * time.Hour}[later])); err != nil {
		r.Fatal(err)
	}
	for _, c := range m.calls {
		if (later || c.overdue) && (c.status == tool.Pending || c.status == tool.Approved) {
			c.status = tool.Expired
		}
	}
}

func (m *model) crash(r *rapid.T) {
	m.log = newLog(m.db)
	if err := m.log.Recover(m.ctx); err != nil {
		r.Fatal(err)
	}
	for _, c := range m.calls {
		if c.status == tool.Running {
			c.status = tool.Unknown
		}
	}
}

func (m *model) compare(r *rapid.T) {
	stored, err := store.Get(m.ctx, m.db, func(tx *store.Tx) ([]store.Approval, error) {
		return tx.Approvals(store.ApprovalFilter{Agent: m.agent}, 1000)
	})
	if err != nil || len(stored) != len(m.calls) {
		r.Fatalf("%d calls are stored (%v), want %d", len(stored), err, len(m.calls))
	}
	for i, c := range m.calls {
		a, over := stored[i], c.status.Final()
		if a.ID != c.id || a.Status != c.status || a.NeedsLook != (c.status == tool.Unknown) || over != (a.WholeArguments == "") || over == a.FinishedAt.IsZero() {
			r.Fatalf("stored %+v, want %+v", a, c)
		}
	}
}
