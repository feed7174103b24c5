//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/call"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

const (
	// maxEvents is more than a round has.
	maxEvents = 64
	// approverGlance keeps the approver close behind the caller.
	approverGlance = 2 * time.Millisecond
)

// A round is one gateway's life up to a kill and after it, with its callers,
// its approver and its tool.
type round struct {
	t       *testing.T
	random  *rand.Rand
	gateway *gateway
	server  *mcptest.Server
	// hasty is told "pending" at once, and patient is held until the outcome.
	hasty, patient agent

	errands []*errand
	// bystanders were told "pending" before the kill, and nobody approves them.
	bystanders []*errand

	people     sync.WaitGroup
	events     chan struct{} // one when a call is made, is shown and is run
	approved   sync.Map      // the arguments that the approver saw and said yes to
	toolBlocks atomic.Bool
	stalled    bool
}

// An errand is one thing that a caller wants done once, in a conversation of its own.
type errand struct {
	caller    agent
	arguments string
	// repeats is set if the caller repeats the call even when it knows the id.
	repeats bool

	answer   call.Answer    // the last that the caller had
	decision admin.Decision // the last that the approver had
	storedID string
	stored   tool.Status // at the kill
}

func newRound(t *testing.T, seed uint64, number int) *round {
	r := &round{t: t, random: rand.New(rand.NewPCG(seed, uint64(number))), events: make(chan struct{}, maxEvents)}
	t.Cleanup(r.people.Wait)
	r.server = mcptest.NewServer(t, mcptest.Options{
		Revision: []mcpwire.Revision{legacy, modern}[r.random.IntN(2)],
		Tools:    []mcptest.Tool{{Name: "cancel", Run: r.runTool}},
	})
	r.gateway = startGateway(t)
	r.gateway.addServer("schedule", object{"url": r.server.URL})
	r.hasty = r.gateway.addConfirmedAgent("hasty", "schedule/cancel", "0s")
	r.patient = r.gateway.addConfirmedAgent("patient", "schedule/cancel", patience.String())
	for range 1 + r.random.IntN(3) {
		e := r.draw(r.hasty)
		e.answer = e.caller.call("schedule__cancel", jsontext.Value(e.arguments), tool.Pending)
		r.bystanders = append(r.bystanders, e)
	}
	return r
}

func (r *round) runTool(x *mcptest.Exchange) {
	if _, ok := r.approved.Load(x.Arguments()); !ok {
		r.t.Errorf("the tool ran with arguments that nobody had approved: %.80s", x.Arguments())
	}
	r.events <- struct{}{}
	if r.toolBlocks.Load() {
		x.Stall()
		return
	}
	x.Text("cancelled " + x.Arguments())
}

func (r *round) anyCaller() agent { return []agent{r.hasty, r.patient}[r.random.IntN(2)] }

// draw makes arguments that a float would spoil, and that are often longer than the log keeps.
func (r *round) draw(caller agent) *errand {
	booking := r.random.Int64()
	return &errand{
		caller:    caller.in(fmt.Sprint("call-", booking)),
		arguments: fmt.Sprintf(`{"booking":%d,"note":%q}`, booking, strings.Repeat("ї", r.random.IntN(4000))),
		repeats:   r.random.IntN(2) == 0,
	}
}

func (r *round) newErrand(caller agent) *errand {
	e := r.draw(caller)
	r.errands = append(r.errands, e)
	return e
}

func (r *round) begin(e *errand) {
	r.people.Go(func() { r.ask(e) })
	r.people.Go(func() { r.decide(e) })
}

// ask is the caller, who learns nothing if the gateway dies.
func (r *round) ask(e *errand) {
	r.events <- struct{}{}
	if answer, err := e.caller.try("schedule__cancel", jsontext.Value(e.arguments)); err == nil {
		e.answer = answer
	}
}

// decide is the approver, who waits for the call to be shown and approves it.
func (r *round) decide(e *errand) {
	shown, err := r.shown(e)
	for ; shown == nil && err == nil; shown, err = r.shown(e) {
		time.Sleep(approverGlance)
	}
	if err != nil {
		return
	}
	r.approved.Store(string(shown.Arguments), true)
	r.events <- struct{}{}
	if decision, err := r.gateway.approve(shown.ID); err == nil {
		e.decision = decision
	}
}

func (r *round) shown(e *errand) (*admin.Approval, error) {
	all, err := r.gateway.pending()
	for _, approval := range all {
		if approval.Conversation == e.caller.conversation {
			return &approval, nil
		}
	}
	return nil, err
}

// runs counts by the tool's own record.
func (r *round) runs(e *errand) (n int) {
	for _, request := range r.server.Calls() {
		if request.Arguments() == e.arguments {
			n++
		}
	}
	return n
}

// crash kills the gateway, and checks that it had stored all that it had told.
func (r *round) crash() {
	r.gateway.kill()
	r.people.Wait()
	r.toolBlocks.Store(false)
	for _, e := range r.errands {
		e.storedID, e.stored = r.gateway.stored(e.caller.conversation)
		for _, told := range []call.Answer{e.answer, e.decision.Answer} {
			if told.CallID == "" {
				continue
			}
			equal(r.t, "the stored id of an acknowledged call", e.storedID, told.CallID)
			if told.Status.Final() {
				equal(r.t, "the stored outcome", e.stored, told.Status)
			}
		}
	}
	if r.stalled {
		r.gateway.unstall()
	}
}
