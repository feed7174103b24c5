package chat

import (
	"context"
	"errors"
	"slices"

	"toolgate/internal/store"
)

// ErrInterrupted is the cause to end a turn's context with when the user speaks
// over the agent. Such a turn has not failed, and stores no failure.
var ErrInterrupted = errors.New("the user interrupted")

// A Cutoff is a spoken reply that the user did not hear to its end.
type Cutoff struct {
	// Seq is its entry's, or zero if the model was still writing it.
	Seq            int
	Heard, Unheard string
}

// CutOff makes the history say what was heard, after any turn that is under way.
// From then on the model is shown only that, and people the rest too.
func (h *Host) CutOff(ctx context.Context, id store.ChatID, cutoffs []Cutoff) error {
	t, err := h.enter(ctx, id, maxQueued, func(Event) {})
	if err != nil {
		return err
	}
	defer t.leave()
	if err := t.resume(ctx); err != nil {
		return err
	}
	if t.history, err = h.load(ctx, id, 0); err != nil {
		return err
	}
	var changed history
	for _, cutoff := range cutoffs {
		if r := t.replyOf(cutoff); r != nil {
			r.Text, r.Unheard = cutoff.Heard, cutoff.Unheard
			if r.answers() {
				r.Verbatim = nil // it has the whole text, and no call needs its signature
			}
			changed = append(changed, r)
		}
	}
	return t.publish(ctx, Stored, changed...)
}

// replyOf returns the record of a reply, if it has one or deserves one. Half a
// reply would pass for the answer to a late outcome, which is still owed.
func (t *turn) replyOf(cutoff Cutoff) *record {
	if cutoff.Seq == 0 && t.chat.DueAt.IsZero() {
		return t.add(record{Entry: Entry{Role: Assistant}})
	}
	if i := slices.IndexFunc(t.history, func(r *record) bool { return r.Seq == cutoff.Seq }); i >= 0 {
		return t.history[i]
	}
	return nil
}
