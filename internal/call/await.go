package call

import (
	"context"
	"fmt"

	"toolgate/internal/store"
)

// maxWaiters bounds the requests that wait for one call. More are answered at once.
const maxWaiters = 64

// Await returns a call's outcome when it is final, or as it stands when ctx ends.
func (l *Log) Await(ctx context.Context, id string) (Outcome, error) {
	finished, stop := l.feed.await(id) // before reading, so that no change is missed
	defer stop()
	outcome, err := l.outcome(context.WithoutCancel(ctx), id)
	if err != nil || outcome.Status.Final() || finished == nil {
		return outcome, err
	}
	select {
	case <-finished:
	case <-ctx.Done():
	}
	return l.outcome(context.WithoutCancel(ctx), id)
}

// Awaited reports whether any request is waiting for the call to end.
func (l *Log) Awaited(id string) bool {
	l.feed.mu.Lock()
	defer l.feed.mu.Unlock()
	return l.feed.endings[id] != nil
}

// Collect records that the caller has had a final outcome, so that the same
// request once more is a new call.
func (l *Log) Collect(ctx context.Context, id string) error {
	return l.db.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.Collect(id) })
}

func (l *Log) outcome(ctx context.Context, id string) (Outcome, error) {
	return store.Get(ctx, l.db, func(tx *store.Tx) (Outcome, error) {
		c, err := tx.Call(Storable(id))
		if err != nil {
			return Outcome{}, fmt.Errorf("read call %s: %w", id, err)
		}
		if c == nil {
			return Outcome{}, NotFound(id)
		}
		whole, err := tx.Whole(c.ID)
		if whole != nil {
			c.Reason, c.Result = whole.Reason, store.Body{Text: whole.Result, Size: len(whole.Result)}
		}
		return OutcomeOf(*c), err
	})
}
