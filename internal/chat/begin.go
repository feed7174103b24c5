package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// titleSize is how much of the first message names a person's chat.
const titleSize = 120

// begin returns a turn that has the floor and has heard the user. It must be run.
func (h *Host) begin(ctx context.Context, asked Turn, observe func(Event)) (_ *turn, err error) {
	if _, _, err := cast(h.catalog.Snapshot(), asked.Agent, asked.KeyHash); err != nil {
		return nil, err
	}
	words, err := newWords(asked.Messages)
	if err != nil {
		return nil, err
	}
	t, err := h.enter(ctx, store.ChatID{Agent: asked.Agent, Conversation: asked.Conversation.ID}, maxQueued, observe)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.leave()
		}
	}()
	if t.conversation, t.chat, err = h.open(ctx, asked); err != nil {
		return nil, err
	}
	t.chat.Door, t.chat.KeyHash = asked.Door, asked.KeyHash
	if !t.stored() {
		return t, t.borrowHistory(asked)
	}
	if err := t.catchUp(ctx); err != nil {
		return nil, err
	}
	if t.replay = t.history.answerTo(words, asked.Resent); t.replay != nil {
		return t, nil
	}
	return t, t.hear(ctx, t.history.unheard(words))
}

// enter returns a turn that is among those in flight, and has its conversation's floor.
func (h *Host) enter(ctx context.Context, id store.ChatID, queue int, observe func(Event)) (*turn, error) {
	leave, err := h.admit(ctx)
	if err != nil {
		return nil, err
	}
	yield := func() {}
	if id.Conversation != "" {
		if yield, err = h.takeFloor(ctx, id, queue); err != nil {
			leave()
			return nil, err
		}
	}
	t := &turn{host: h, chat: store.Chat{ChatID: id}, observe: observe, began: time.Now(), release: func() { yield(); leave() }}
	if h.stopping() {
		t.leave()
		return nil, errStopping()
	}
	return t, nil
}

// takeFloor also waits for a turn at another replica, as at one that is handing over.
func (h *Host) takeFloor(ctx context.Context, id store.ChatID, queue int) (yield func(), _ error) {
	yieldHere, err := h.rooms.takeFloor(ctx, id, queue)
	if err != nil || !conversation.IsID(id.Conversation) { // such an id is refused next
		return yieldHere, err
	}
	unlock, err := h.replicas.Lock(ctx, "floor of "+conversation.Name(id.Agent, id.Conversation))
	if err != nil {
		yieldHere()
		return nil, err
	}
	return func() { unlock(); yieldHere() }, nil
}

// open opens a turn's conversation and its chat. A person cannot take over a
// conversation that a key's holder opened, nor the other way round.
func (h *Host) open(ctx context.Context, asked Turn) (*conversation.Conversation, store.Chat, error) {
	wanted := store.Chat{
		ChatID: store.ChatID{Agent: asked.Agent, Conversation: asked.Conversation.ID},
		Owner:  asked.Owner, Door: asked.Door, KeyHash: asked.KeyHash, SpokeAt: time.Now(),
	}
	if wanted.Owner != "" {
		if _, err := h.conversations.Find(ctx, wanted.Agent, wanted.Conversation); err == nil {
			wanted.Owner = "" // it is the person's only if its chat says so
		} else if !fault.Is(err, fault.NotFound) {
			return nil, wanted, err
		}
	}
	c, err := h.gate.Open(ctx, asked.Agent, asked.Conversation)
	if err != nil || c.ID == "" {
		return c, wanted, err
	}
	var chat *store.Chat
	err = h.db.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
		switch chat, err = tx.OpenChat(wanted); {
		case err != nil:
			return err
		case chat == nil:
			return errEnded()
		case chat.Owner != asked.Owner:
			return fault.New(fault.Conflict, "The conversation %q is someone else's. Use another id.", c.ID)
		}
		return nil
	})
	if err != nil {
		return nil, wanted, fmt.Errorf("open the chat %q of %s: %w", c.ID, c.Agent, err)
	}
	return c, *chat, nil
}

// resume is [Host.open] for a chat that must be there already.
func (t *turn) resume(ctx context.Context) (err error) {
	if t.conversation, err = t.host.conversations.Find(ctx, t.chat.Agent, t.chat.Conversation); err != nil {
		return err
	}
	chat, err := store.Get(ctx, t.host.db, func(tx *store.Tx) (*store.Chat, error) { return tx.Chat(t.chat.ChatID) })
	if chat == nil {
		return cmp.Or(err, errEnded())
	}
	t.chat = *chat
	return nil
}

// hear stores the user's messages.
func (t *turn) hear(ctx context.Context, words []Message) error {
	var said []*record
	for _, m := range words {
		said = append(said, t.add(record{Entry: Entry{Role: User, Text: m.Text}}))
		if t.chat.Title == "" && t.chat.Owner != "" {
			t.chat.Title = call.Storable(strings.Join(strings.Fields(tool.Clip(m.Text, titleSize)), " "))
		}
	}
	t.chat.SpokeAt = t.began
	return t.publish(ctx, Stored, said...)
}

// borrowHistory takes the history from a request that names no conversation.
func (t *turn) borrowHistory(asked Turn) error {
	texts := []string{asked.Agent, asked.KeyHash, string(asked.Conversation.Context)}
	for _, m := range asked.Messages {
		texts = append(texts, string(m.Role), call.Storable(m.Text))
		switch {
		case strings.TrimSpace(m.Text) == "":
		case m.Role == System:
			t.instructions = append(t.instructions, m.Text)
		default:
			t.add(record{Entry: Entry{Role: m.Role, Text: m.Text}})
		}
	}
	if t.digest = call.Digest(texts...); asked.Resent && t.host.acted.has(t.digest) {
		return fault.New(fault.Conflict, "This request was sent before and called a tool that may change data, so it is not run again. "+
			"Name a conversation in Toolgate-Conversation, and a resent message gets its answer.")
	}
	return nil
}

func errEnded() error {
	return fault.New(fault.NotFound, "The conversation has ended. Open a new one.")
}
