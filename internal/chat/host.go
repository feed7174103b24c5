// Package chat runs the model loop of hosted agents, and knows no door. A turn
// goes like this:
//
//  1. Take the conversation's floor, read its history, and bring in the outcomes
//     of the calls that have ended meanwhile.
//  2. Ask the model, with the prompt and the functions of the current node.
//  3. Store its reply, pass its calls through the gate, store each result, and
//     go back to 2 until it answers in words.
//
// Each step is stored before the next begins, so whoever takes the floor next,
// after a failure or a restart, goes on from there and repeats no call.
package chat

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/llm"
	"toolgate/internal/replica"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Options are what a host is built from.
type Options struct {
	DB            *store.DB
	Catalog       *catalog.Catalog
	Conversations *conversation.Registry
	Gate          *gate.Gate
	Log           *call.Log
	Replicas      *replica.Set
	// Draining is closed when the gateway begins to stop. No turn begins after that.
	Draining <-chan struct{}
	Logger   *slog.Logger
}

// A Host runs the turns of every hosted agent.
type Host struct {
	db            *store.DB
	catalog       *catalog.Catalog
	conversations *conversation.Registry
	gate          *gate.Gate
	log           *call.Log
	replicas      *replica.Set
	places        *replica.Quota // of the turns in flight
	draining      <-chan struct{}
	logger        *slog.Logger

	ended chan struct{} // a call that waited is over
	rooms rooms
	acted acted
	life  context.Context // of every turn
	stop  context.CancelFunc
	turns sync.WaitGroup

	mu sync.Mutex // no turn is admitted while life ends
}

// New returns a host, whose late answers [Host.Run] attends to.
func New(o Options) *Host {
	h := &Host{db: o.DB, catalog: o.Catalog, conversations: o.Conversations, gate: o.Gate, log: o.Log, draining: o.Draining, logger: o.Logger}
	h.replicas, h.places = o.Replicas, replica.NewQuota(o.Replicas, "turns")
	h.rooms.byID = map[store.ChatID]*room{}
	h.ended = make(chan struct{}, 1)
	h.replicas.Hear(topicActed, h.acted.hear)
	h.log.OnSettled(h.hasten)
	h.life, h.stop = context.WithCancel(context.Background())
	return h
}

// A Turn asks an agent for an answer.
type Turn struct {
	Agent string
	// KeyHash is of the agent's key that asks, and Owner names the person who
	// does. A conversation takes turns only from the owner that it began with.
	KeyHash, Owner string
	// Door names the way in, for the log of calls.
	Door         string
	Conversation conversation.Ref
	// Messages end with the user's. In a conversation with an id only those last
	// ones count. With none they are the whole history, and nothing is stored.
	Messages []Message
	// Resent says that the client has sent this very request before, and missed the answer.
	Resent bool
}

// System is the role of a client's own instructions. It is in no [Entry].
const System Role = "system"

// A Message is what the user, the assistant or the client's system prompt said.
type Message struct {
	Role Role
	Text string
}

// An Answer is how a turn ended.
type Answer struct {
	// Usage is that of all its steps.
	Usage llm.Usage
	// Cut is set if the model reached its reply_tokens.
	Cut bool
	// Action is set if the agent ended or transferred the phone call, in place of answering.
	Action *tool.Action
}

// Turn runs one turn to its end. observe is given its events, one at a time.
// Ending ctx stops the model; calls that have begun run on, and are stored.
func (h *Host) Turn(ctx context.Context, asked Turn, observe func(Event)) (Answer, error) {
	t, err := h.begin(ctx, asked, observe)
	if err != nil {
		return Answer{}, err
	}
	err = t.run(ctx)
	return t.answer, err
}

// Start is [Host.Turn] for those who [Host.Follow] the conversation. It returns
// the user's entry once that is stored and the turn is under way, which then goes on without its caller.
func (h *Host) Start(ctx context.Context, asked Turn) (Entry, error) {
	t, err := h.begin(ctx, asked, func(Event) {})
	if err != nil {
		return Entry{}, err
	}
	said := t.history.lastSaid()
	// A message that is sent again has stored nothing, and so has told nothing yet.
	t.tell(Event{Kind: TurnBegan})
	go t.run(context.WithoutCancel(ctx)) //nolint:errcheck // the failure is an entry, and Run waits for every turn
	return said[len(said)-1].Entry, nil
}

// Open returns the chat that a turn would go to, and makes it if it is new.
func (h *Host) Open(ctx context.Context, asked Turn) (store.Chat, error) {
	if _, _, err := cast(h.catalog.Snapshot(), asked.Agent, asked.KeyHash); err != nil {
		return store.Chat{}, err
	}
	_, chat, err := h.open(ctx, asked)
	return chat, err
}

// End ends a chat's conversation. Its history goes with it.
func (h *Host) End(ctx context.Context, id store.ChatID) error {
	return h.conversations.End(ctx, id.Agent, id.Conversation)
}

// admit takes a place among the turns in flight.
func (h *Host) admit(ctx context.Context) (leave func(), _ error) {
	if limit := h.catalog.Limits().TurnsInFlight; !h.places.Take(ctx, "", limit) {
		return nil, fault.New(fault.Limited, "The gateway is at its turns_in_flight limit of %d. Try again shortly.", limit)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopping() {
		h.places.Add("", -1)
		return nil, errStopping()
	}
	h.turns.Add(1)
	return func() {
		h.places.Add("", -1)
		h.turns.Done()
	}, nil
}

// Turns returns how many are in flight on this replica.
func (h *Host) Turns() int { return h.places.Count("") }

func (h *Host) stopping() bool {
	select {
	case <-h.draining:
		return true
	default:
		return h.life.Err() != nil
	}
}

// cast returns a hosted agent and its model, if the key that asks is still live.
func cast(snapshot *catalog.Snapshot, name, keyHash string) (*catalog.Agent, *catalog.Model, error) {
	agent, err := snapshot.AgentFor(name, keyHash)
	if err != nil {
		return nil, nil, err
	}
	if snapshot.Models[agent.Spec.Model] == nil {
		return nil, nil, fault.New(fault.Invalid, "The agent %q has no model, so Toolgate cannot talk for it. Set its `model`, or bring your own and use /mcp or /api/v1/tools.", name)
	}
	return agent, snapshot.Models[agent.Spec.Model], nil
}

// newWords returns the user's messages that end a request.
func newWords(messages []Message) ([]Message, error) {
	first := len(messages)
	for first > 0 && (messages[first-1].Role == User || messages[first-1].Role == System) {
		first--
	}
	var words []Message
	for _, m := range messages[first:] {
		if m.Role == User && strings.TrimSpace(m.Text) != "" {
			words = append(words, m)
		}
	}
	if len(words) == 0 {
		return nil, fault.New(fault.Malformed, "There is nothing to answer. The last message must be the user's, and have some text.")
	}
	return words, nil
}

func errStopping() error {
	return fault.New(fault.Unavailable, "The gateway is stopping. Send the message again when it is back.")
}
