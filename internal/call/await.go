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

func (l *Log) outcome(ctx context.Context, id string) (Outcome, error) {
	return store.Get(ctx, l.db, func(tx *store.Tx) (Outcome, error) {
		c, err := wholeCall(tx, id)
		if err != nil {
			return Outcome{}, err
		}
		return OutcomeOf(c), nil
	})
}

// wholeCall returns a call with its whole outcome, while that is kept.
func wholeCall(tx *store.Tx, id string) (store.Call, error) {
	c, err := tx.Call(Storable(id))
	if err != nil {
		return store.Call{}, fmt.Errorf("read call %s: %w", id, err)
	}
	if c == nil {
		return store.Call{}, NotFound(id)
	}
	whole, err := tx.Whole(c.ID)
	if whole != nil {
		c.Reason, c.Result = whole.Reason, store.Body{Text: whole.Result, Size: len(whole.Result)}
	}
	return *c, err
}
