package chat

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// lookEvery is how soon a late outcome is acted on that found its conversation busy.
	lookEvery = time.Second
	// carryOnTogether bounds the turns that nobody asked for.
	carryOnTogether = 16
	// A failed try to carry on is made again after a pause, which doubles up to
	// longestPause. After maxAttempts, about a day, the outcome waits for the user's next message.
	firstPause, longestPause = time.Second, 5 * time.Minute
	maxAttempts              = 300
	// drainGrace is what a reply that is being written gets when the gateway stops.
	drainGrace = 3 * time.Second
)

// Run carries on the conversations whose calls have ended late. It returns when
// ctx has ended, and every turn.
func (h *Host) Run(ctx context.Context) {
	var chores sync.WaitGroup
	chores.Go(func() { h.attend(ctx) })

	select {
	case <-h.draining:
	case <-ctx.Done():
	}
	grace := time.AfterFunc(drainGrace, h.stop)
	defer grace.Stop()
	<-ctx.Done()
	h.mu.Lock() // no turn is admitted after this
	h.stop()
	h.mu.Unlock()
	chores.Wait()
	h.turns.Wait()
}

// hasten signals when a call that waited is over. It only hastens [Host.attend],
// which learns from the database what there is to do.
func (h *Host) hasten(c store.Call) {
	if c.DecidedBy != "" || c.Status == tool.Expired {
		select {
		case h.ended <- struct{}{}:
		default:
		}
	}
}

func (h *Host) attend(ctx context.Context) {
	var turns errgroup.Group
	turns.SetLimit(carryOnTogether)
	defer turns.Wait() //nolint:errcheck // none fails
	for !h.stopping() {
		due, err := store.Get(ctx, h.db, func(tx *store.Tx) ([]store.ChatID, error) { return tx.ChatsToCarryOn(time.Now()) })
		if err != nil && ctx.Err() == nil && !store.IsTrouble(err) {
			h.logger.Error("could not find the conversations to carry on", "error", err)
		}
		for _, id := range due {
			turns.Go(func() error {
				if err := h.carryOn(context.WithoutCancel(ctx), id); err != nil && !fault.Is(err, fault.NotFound) && !h.stopping() {
					h.logger.Warn("could not carry on a conversation", "agent", id.Agent, "conversation", id.Conversation, "error", err)
				}
				return nil
			})
		}
		select {
		case <-h.ended:
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return
		}
	}
}

// carryOn runs the turn that tells the user of late outcomes, if one is still due.
func (h *Host) carryOn(ctx context.Context, id store.ChatID) error {
	if h.log.Trouble() != nil {
		return nil // no model is asked for an answer that may not be stored; a later look finds it again
	}
	// It falls to the replica that has the conversation, or else to the leader, where the console and the bots are.
	if !h.replicas.Leads() && !h.conversations.Has(id.Agent, id.Conversation) {
		return nil
	}
	claim, err := h.replicas.Claim(ctx, conversation.Name(id.Agent, id.Conversation))
	defer claim.Release()
	if err != nil || !claim.Ours() {
		return err
	}
	t, err := h.enter(ctx, id, 0, func(Event) {})
	if err != nil {
		return nil // the conversation or the gateway is busy, and the next look finds it again
	}
	defer t.leave()
	if err := t.resume(ctx); err != nil {
		return err
	}
	if err := t.catchUp(ctx); err != nil || t.chat.DueAt.IsZero() || t.chat.DueAt.After(time.Now()) {
		return err
	}
	if err := t.converse(ctx); err != nil && !h.stopping() {
		return t.postpone(ctx, err)
	}
	return nil
}

// postpone sets the next try. People are shown only the first failure.
func (t *turn) postpone(ctx context.Context, cause error) error {
	pause := min(firstPause<<min(t.chat.Attempts, 16), longestPause)
	t.chat.DueAt = time.Now().Add(pause)
	if t.chat.Attempts++; t.chat.Attempts >= maxAttempts || t.chat.KeyHash != "" && !t.host.catalog.Snapshot().HasKey(t.chat.KeyHash) {
		t.chat.DueAt = time.Time{}
	}
	if t.chat.Attempts == 1 {
		t.fail(ctx, cause)
		return nil
	}
	return cmp.Or(t.commit(ctx, nil), cause)
}
