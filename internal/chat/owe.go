package chat

import (
	"context"
	"time"

	"toolgate/internal/store"
)

// Owe is [Host.Start] for a channel that will not send a message again. One commit
// stores the user's words, whatever heard writes, and that an answer is owed. The
// host then tries until there is one, through an outage of the model and a restart.
// Of the tries that fail, only the first leaves a [Failure].
func (h *Host) Owe(ctx context.Context, asked Turn, heard func(*store.Tx) error) error {
	if _, _, err := cast(h.catalog.Snapshot(), asked.Agent, asked.KeyHash); err != nil {
		return err
	}
	t, err := h.enter(ctx, store.ChatID{Agent: asked.Agent, Conversation: asked.Conversation.ID}, maxQueued, func(Event) {})
	if err != nil {
		return err
	}
	if err := t.owe(ctx, asked, heard); err != nil {
		t.leave()
		return err
	}
	go func(ctx context.Context) { // Run waits for every turn
		defer t.leave()
		if err := t.converse(ctx); err != nil && !h.stopping() {
			_ = t.postpone(ctx, err) // it logs a first failure itself
		}
	}(context.WithoutCancel(ctx))
	return nil
}

func (t *turn) owe(ctx context.Context, asked Turn, heard func(*store.Tx) error) (err error) {
	if t.conversation, t.chat, err = t.host.open(ctx, asked); err != nil {
		return err
	}
	if err := t.catchUp(ctx); err != nil {
		return err
	}
	var said history
	for _, m := range asked.Messages {
		said = append(said, t.add(record{Entry: Entry{Role: User, Text: m.Text}}))
	}
	t.chat.SpokeAt, t.chat.DueAt, t.chat.Attempts = t.began, time.Now(), 0
	if err := t.commit(ctx, heard, said...); err != nil {
		return err
	}
	t.tellEach(Stored, said)
	return nil
}
