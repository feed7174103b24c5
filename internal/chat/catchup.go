package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// catchUp reads the history, and brings its open calls up to date: those that
// waited, and those that were under way when a process died. One commit stores a
// result, its Outcome entry and that an answer is due, so each is told exactly once.
func (t *turn) catchUp(ctx context.Context) (err error) {
	if t.history, err = t.host.load(ctx, t.chat.ChatID, 0); err != nil {
		return err
	}
	var calls, outcomes history
	for _, r := range t.history.only(Call) {
		if !r.awaits() {
			continue
		}
		outcome, took, err := t.host.outcomeOf(ctx, r.CallID)
		switch {
		case err != nil:
			return err
		case outcome.CallID == "":
			t.fill(r, outcome, "")
		case outcome.Status.Final():
			t.fill(r, outcome, fmt.Sprintf(lateResult, outcome.Status))
			r.TookMS = float64(took.Microseconds()) / 1000
			// A model that repeats a call which waits has two records of it.
			if !slices.ContainsFunc(outcomes, func(o *record) bool { return o.CallID == r.CallID }) {
				outcomes = append(outcomes, t.add(record{Entry: Entry{
					Role: Outcome, CallID: r.CallID, Function: r.Function, Tool: r.Tool, Title: r.Title, Status: r.Status, Action: r.Action,
				}}))
			}
		case outcome.Status != r.Status || r.Result == "":
			t.fill(r, outcome, "")
		default:
			continue
		}
		calls = append(calls, r)
	}
	if len(calls) == 0 {
		return nil
	}
	if len(outcomes) > 0 {
		t.chat.DueAt, t.chat.Attempts = time.Now(), 0
	}
	if err := t.commit(ctx, nil, slices.Concat(calls, outcomes)...); err != nil {
		return err
	}
	t.tellEach(CallEnded, calls)
	t.tellEach(Stored, outcomes)
	return nil
}

// outcomeOf returns where a call stands now, and how long it ran. One that is not
// in the log has no id: only a call that changes nothing is sent before it is logged.
func (h *Host) outcomeOf(ctx context.Context, id string) (_ call.Outcome, took time.Duration, _ error) {
	c, err := h.log.Get(ctx, id)
	if fault.Is(err, fault.NotFound) {
		return call.Outcome{Status: tool.Withdrawn, Reason: "The gateway stopped before this call had a result. It changed nothing, and may be made again."}, 0, nil
	}
	if err != nil || !c.Status.Final() {
		return call.OutcomeOf(c), 0, err
	}
	if c.Status == tool.OK || c.Status == tool.Error {
		took = c.FinishedAt.Sub(cmp.Or(c.DecidedAt, c.StartedAt))
	}
	outcome, err := h.log.Await(ctx, id) // at once, and with the whole result
	return outcome, took, err
}
