//go:build unix

package e2e

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/tool"
)

// carryOn does what a caller and an approver would after the restart, checks
// what comes of it, and returns that in a few words.
func (r *round) carryOn(e *errand) string {
	t, want := r.t, tool.OK
	switch e.stored {
	case notStored, tool.Pending:
		equal(t, "runs with no approval", r.runs(e), 0)
		r.people.Go(func() { r.decide(e) })
	case tool.Approved:
		eventually(t, "the approved call runs by itself", func() bool { return r.runs(e) > 0 })
		r.approveInVain(e)
	case tool.Running:
		want = tool.Unknown
		r.approveInVain(e)
	default:
		r.approveInVain(e)
	}

	answer := r.outcome(e)
	r.people.Wait()
	equal(t, "the caller's outcome", answer.Status, want)
	if want == tool.OK {
		equal(t, "the result", answer.Text, "cancelled "+e.arguments)
	}
	row := r.gateway.logged("conversation=" + e.caller.conversation)
	equal(t, "the row", []any{row.ID, row.Status, row.NeedsLook}, []any{answer.CallID, want, want == tool.Unknown})
	if e.stored != notStored {
		equal(t, "the call's id", row.ID, e.storedID)
	}
	if want == tool.OK {
		equal(t, "runs", r.runs(e), 1)
	}
	return fmt.Sprintf("%s, runs: %d", want, r.runs(e))
}

// outcome is the caller, who goes on until it has a final answer.
func (r *round) outcome(e *errand) call.Answer {
	answer := e.answer
	if answer.CallID == "" || e.repeats && !answer.Status.Final() {
		var err error
		answer, err = e.caller.try("schedule__cancel", jsontext.Value(e.arguments))
		check(r.t, err)
	}
	if !answer.Status.Final() {
		check(r.t, r.gateway.send(e.caller.key, "GET /calls/"+answer.CallID+"?wait="+patience.String(), nil, &answer))
	}
	return answer
}

// approveInVain is an approver who cannot tell whether the first try counted.
func (r *round) approveInVain(e *errand) {
	_, err := r.gateway.approve(e.storedID)
	contains(r.t, fmt.Sprint(err), "has decided this call already")
}

// checkBystanders finds them all still waiting, and nothing else.
func (r *round) checkBystanders() {
	shown, err := r.gateway.pending()
	check(r.t, err)
	got, want := map[string]string{}, map[string]string{}
	for _, approval := range shown {
		got[approval.ID] = string(approval.Arguments)
	}
	for _, e := range r.bystanders {
		want[e.answer.CallID] = e.arguments
	}
	equal(r.t, "the calls that still wait", got, want)
}

// checkTool stops the gateway first, so that the tool's record is complete.
func (r *round) checkTool() {
	r.gateway.stop()
	for _, request := range r.server.Calls() {
		i := slices.IndexFunc(r.errands, func(e *errand) bool { return e.arguments == request.Arguments() })
		if i < 0 {
			r.t.Fatalf("the tool ran with arguments that were not to run: %.80s", request.Arguments())
		}
		equal(r.t, "runs by the tool's own record", r.runs(r.errands[i]), 1)
	}
}
