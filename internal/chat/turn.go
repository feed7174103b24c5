package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/llm"
	"toolgate/internal/store"
)

// usualHistory is a model's history_size if it names none: about 50,000 tokens.
const usualHistory = 192 * config.KiB

// A turn is an agent on its way to one answer.
type turn struct {
	host         *Host
	conversation *conversation.Conversation
	chat         store.Chat
	history      history
	began        time.Time
	release      func()

	// instructions and digest are those of a request with no conversation.
	instructions []string
	digest       string
	// replay is the answer that a resent message has had.
	replay history
	// budget is set once the model has found the history too long.
	budget int
	// toolless is set once the model has refused functions, before any probe has found that it does.
	toolless bool
	answer   Answer

	mu      sync.Mutex // calls end side by side
	observe func(Event)
	public  bool // TurnBegan has been told
}

func (t *turn) stored() bool { return t.chat.Conversation != "" }

// run takes the turn to its end, and gives up its floor.
func (t *turn) run(ctx context.Context) error {
	defer t.leave()
	if t.replay != nil {
		t.repeatAnswer()
		return nil
	}
	err := t.converse(ctx)
	if err != nil && !errors.Is(err, ErrInterrupted) {
		t.fail(ctx, err)
	}
	return err
}

// converse asks the model and runs its calls until it answers in words.
func (t *turn) converse(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.host.life, func() { cancel(errStopping()) })()
	t.tell(Event{Kind: TurnBegan})
	for {
		if t.answer.Action = t.history.action(); t.answer.Action != nil {
			return t.conclude(ctx, t.add(record{Entry: Entry{Role: Assistant, Action: t.answer.Action}}))
		}
		snapshot := t.host.catalog.Snapshot()
		reply, err := t.ask(ctx, snapshot)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		said := t.add(record{Entry: Entry{Role: Assistant, Text: reply.Text}, Calls: reply.Calls, Verbatim: reply.Verbatim})
		if said.answers() {
			t.answer.Cut = reply.Cut
			return t.conclude(ctx, said)
		}
		if err := t.act(ctx, snapshot, said, reply.Cut); err != nil {
			return err
		}
	}
}

// ask returns the model's next reply, which has words or calls that may run.
func (t *turn) ask(ctx context.Context, snapshot *catalog.Snapshot) (llm.Reply, error) {
	agent, model, err := cast(snapshot, t.chat.Agent, t.chat.KeyHash)
	if err != nil {
		return llm.Reply{}, err
	}
	turns, steps := t.history.turns(), snapshot.Settings.Limits.TurnSteps
	current := turns[len(turns)-1]
	mustAnswer := len(current.only(Assistant)) >= steps || current.circles()
	request, err := t.brief(snapshot, agent, model, mustAnswer)
	if err != nil {
		return llm.Reply{}, err
	}
	reply, err := t.askWithin(ctx, model, request)
	if errors.Is(err, llm.ErrNoTools) && !t.toolless {
		t.toolless = true
		return t.ask(ctx, snapshot)
	}
	t.answer.Usage.InputTokens += reply.InputTokens
	t.answer.Usage.OutputTokens += reply.OutputTokens
	switch {
	case err != nil || len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != "":
		return reply, err
	case mustAnswer: // the client has dropped any calls
		return reply, fault.New(fault.Unavailable, "The model %q only repeats its calls, or gave no answer within the turn_steps limit of %d. Ask for less at a time, or raise the limit.", model.Name, steps)
	}
	return reply, fault.New(fault.Unavailable, "The model %q answered with nothing. Send the message again; if it thinks before it writes, raise its reply_tokens.", model.Name)
}

// askWithin gives the model as much history as it will take.
func (t *turn) askWithin(ctx context.Context, model *catalog.Model, request llm.Request) (reply llm.Reply, err error) {
	for refused := -1; ; {
		var weight int
		request.Messages, weight = t.history.window(cmp.Or(t.budget, int(model.Spec.HistorySize), int(usualHistory)))
		if weight == refused {
			return reply, err
		}
		reply, err = model.Client.Reply(ctx, request, func(delta string) { t.tell(Event{Kind: Wrote, Text: delta}) })
		if !errors.Is(err, llm.ErrTooLong) {
			return reply, err
		}
		refused, t.budget = weight, max(weight/2, leastText)
	}
}

// conclude stores the answer and, in the same commit, that nothing is owed. Till
// then the gate takes a call like one that waited for a repeat, and runs nothing.
func (t *turn) conclude(ctx context.Context, answer *record) error {
	told := t.history[:len(t.history)-1].unanswered().only(Outcome)
	owed := t.chat
	t.chat.DueAt, t.chat.Attempts = time.Time{}, 0
	err := t.commit(ctx, func(tx *store.Tx) error {
		for _, outcome := range told {
			if err := tx.Collect(outcome.CallID); err != nil {
				return err
			}
		}
		return t.trim(tx)
	}, answer)
	if err != nil {
		t.chat, t.history = owed, t.history[:len(t.history)-1]
		return err
	}
	if answer.shown() {
		t.tell(Event{Kind: Stored, Entry: answer.Entry})
	}
	return nil
}

// fail stores why there is no answer. That replaces a failure which nothing has
// followed: the last turn is never trimmed, and a client may retry for days.
func (t *turn) fail(ctx context.Context, cause error) {
	shown := fault.From(cause)
	if errors.Is(cause, context.Canceled) {
		shown = fault.New(fault.Unavailable, "The caller left before the answer.")
	} else {
		t.host.logger.Warn("a turn ended with no answer", "agent", t.chat.Agent, "conversation", t.chat.Conversation, "error", cause)
	}
	failure := t.add(record{Entry: Entry{Role: Failure, Text: shown.Message, Code: shown.Code}})
	tidy := func(tx *store.Tx) error {
		if before := len(t.history) - 2; before >= 0 && t.history[before].Role == Failure {
			return tx.DeleteMessages(t.chat.ChatID, t.history[before].Seq, t.history[before].Seq)
		}
		return t.trim(tx)
	}
	if err := t.commit(ctx, tidy, failure); err != nil && !fault.Is(err, fault.NotFound) {
		t.host.logger.Error("could not store a turn's failure", "error", err)
	}
	t.tell(Event{Kind: Failed, Entry: failure.Entry})
}

// repeatAnswer gives the caller what it missed.
func (t *turn) repeatAnswer() {
	for _, r := range t.replay {
		t.answer.Action = r.Action
		if r.shown() {
			t.tell(Event{Kind: Wrote, Text: r.Text})
			t.tell(Event{Kind: Stored, Entry: r.Entry})
		}
	}
}

func (t *turn) leave() {
	if t.public {
		t.tell(Event{Kind: TurnEnded, Seq: t.history.lastSeq()})
	}
	t.release()
}

func (t *turn) tell(e Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	announce := func(e Event) {
		t.host.rooms.announce(t.chat.ChatID, e)
		t.observe(e)
	}
	if !t.public {
		t.public = true
		announce(Event{Kind: TurnBegan})
	}
	if e.Kind != TurnBegan {
		announce(e)
	}
}

// add puts a record at the end of the history, in memory.
func (t *turn) add(r record) *record {
	r.Seq, r.At = t.history.lastSeq()+1, time.Now().UTC()
	if agent := t.host.catalog.Snapshot().Agents[t.chat.Agent]; agent != nil {
		r.Node = agent.NodeOf(t.conversation.Node())
	}
	t.history = append(t.history, &r)
	return &r
}

// publish stores records, and then tells of them.
func (t *turn) publish(ctx context.Context, kind Kind, records ...*record) error {
	if err := t.commit(ctx, nil, records...); err != nil {
		return err
	}
	t.tellEach(kind, records)
	return nil
}

func (t *turn) tellEach(kind Kind, records history) {
	for _, r := range records {
		t.tell(Event{Kind: kind, Entry: r.Entry})
	}
}

// commit stores the chat and records, with whatever also writes. It cannot be
// cancelled: what has happened must be in the history.
func (t *turn) commit(ctx context.Context, also func(*store.Tx) error, records ...*record) error {
	if !t.stored() {
		return nil
	}
	err := t.host.db.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		if found, err := tx.UpdateChat(t.chat); err != nil || !found {
			return cmp.Or(err, errEnded())
		}
		for _, r := range records {
			if err := r.write(tx, t.chat.ChatID); err != nil {
				return err
			}
		}
		if also == nil {
			return nil
		}
		return also(tx)
	})
	if err != nil {
		return fmt.Errorf("store conversation %q of %s: %w", t.chat.Conversation, t.chat.Agent, err)
	}
	return nil
}
