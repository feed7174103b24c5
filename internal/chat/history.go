package chat

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/llm"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A record is an entry with what the model needs of it. It is stored as JSON.
type record struct {
	Entry `json:"entry"`

	// Calls and Verbatim are those of an assistant's reply.
	Calls    []llm.Call    `json:"calls,omitempty"`
	Verbatim *llm.Verbatim `json:"verbatim,omitzero"`

	// Step numbers the reply that made a call, and ModelID is the call's id there.
	Step    int    `json:"step,omitzero"`
	ModelID string `json:"model_id,omitzero"`
	// Parts stand in for a Result that has images.
	Parts []tool.Part `json:"parts,omitempty"`
	// Private marks a call whose server has `log: metadata`, or that has none to say.
	Private bool `json:"private,omitzero"`

	wholeSince time.Time
	storedSize int
}

// answers reports whether the record is the reply that ends a turn.
func (r *record) answers() bool { return r.Role == Assistant && len(r.Calls) == 0 }

// awaits reports whether the record is a call that is not over, for all it knows.
func (r *record) awaits() bool { return r.Role == Call && !r.Status.Final() }

// shown is false for a reply that is all calls, which have entries of their own,
// and for the empty one that closes a turn after an action.
func (r *record) shown() bool { return r.Role != Assistant || r.Text != "" || r.Unheard != "" }

func (r *record) write(tx *store.Tx, id store.ChatID) error {
	body, err := json.Marshal(r, rawjson.Tolerant)
	if err != nil {
		return fmt.Errorf("encode message %d: %w", r.Seq, err)
	}
	m := store.Message{ChatID: id, Seq: r.Seq, WholeSince: r.wholeSince, Body: string(body)}
	if r.awaits() {
		m.Awaits = r.CallID
	}
	r.storedSize = len(body)
	return tx.PutMessage(m)
}

func readRecord(m store.Message) (*record, error) {
	r := &record{wholeSince: m.WholeSince, storedSize: len(m.Body)}
	if err := json.Unmarshal([]byte(m.Body), r, rawjson.Tolerant); err != nil {
		return nil, fmt.Errorf("decode message %d: %w", m.Seq, err)
	}
	return r, nil
}

// A history is records in their order.
type history []*record

func readHistory(tx *store.Tx, id store.ChatID, after int) (history, error) {
	messages, err := tx.Messages(id, after)
	h := make(history, len(messages))
	for i := 0; i < len(h) && err == nil; i++ {
		h[i], err = readRecord(messages[i])
	}
	return h, err
}

// load is [readHistory] in a transaction of its own.
func (h *Host) load(ctx context.Context, id store.ChatID, after int) (history, error) {
	records, err := store.Get(ctx, h.db, func(tx *store.Tx) (history, error) { return readHistory(tx, id, after) })
	if err != nil {
		return nil, fmt.Errorf("read conversation %q of %s: %w", id.Conversation, id.Agent, err)
	}
	return records, nil
}

func (h history) lastSeq() int {
	if len(h) == 0 {
		return 0
	}
	return h[len(h)-1].Seq
}

func (h history) only(role Role) history {
	return slices.DeleteFunc(slices.Clone(h), func(r *record) bool { return r.Role != role })
}

// unanswered returns all that follows the agent's last answer.
func (h history) unanswered() history {
	start := len(h)
	for start > 0 && !h[start-1].answers() {
		start--
	}
	return h[start:]
}

// untold returns the calls whose late outcome the user has not been told.
func (h history) untold() (calls history) {
	outcomes := h.unanswered().only(Outcome)
	for _, r := range h.only(Call) {
		if slices.ContainsFunc(outcomes, func(o *record) bool { return o.CallID == r.CallID && o.Seq > r.Seq }) {
			calls = append(calls, r)
		}
	}
	return calls
}

// circles reports whether the last reply only repeated calls that wait, or that
// have just ended. A small model would go on so until it ran out of steps.
func (h history) circles() bool {
	reply := len(h) - 1
	for reply >= 0 && h[reply].Role == Call {
		reply--
	}
	isNew := func(r *record) bool {
		return r.CallID == "" || !slices.ContainsFunc(h[:reply], func(earlier *record) bool { return earlier.CallID == r.CallID })
	}
	return reply >= 0 && reply < len(h)-1 && !slices.ContainsFunc(h[reply+1:], isNew)
}

// turns cuts the history before each thing that asks for an answer. No cut
// parts a call from its result.
func (h history) turns() (turns []history) {
	asks := func(r *record) bool { return r.Role == User || r.Role == Outcome }
	start := 0
	for i := 1; i <= len(h); i++ {
		if i == len(h) || asks(h[i]) && !asks(h[i-1]) {
			turns, start = append(turns, h[start:i]), i
		}
	}
	return turns
}

// shed drops whole turns from the front until they weigh excess. It spares the
// last, those with a late outcome to tell, and those with a record to keep.
func (h history) shed(excess int, weigh func(*record) int, keep func(*record) bool) (kept history, dropped []history) {
	untold := append(h.untold(), h.unanswered().only(Outcome)...)
	turns := h.turns()
	for i, turn := range turns {
		if excess <= 0 || i == len(turns)-1 || slices.ContainsFunc(turn, func(r *record) bool { return keep(r) || slices.Contains(untold, r) }) {
			kept = append(kept, turn...)
			continue
		}
		dropped = append(dropped, turn)
		excess -= turn.weight(weigh)
	}
	return kept, dropped
}

func (h history) weight(weigh func(*record) int) (sum int) {
	for _, r := range h {
		sum += weigh(r)
	}
	return sum
}
