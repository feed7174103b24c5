package replica

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
)

// The pause between looks at who has confirmed a change doubles between these.
const firstLook, longestLook = 2 * time.Millisecond, 100 * time.Millisecond

// revision is how far this replica has followed the configuration.
type revision struct {
	loaded atomic.Int64
	stuck  atomic.Bool // the last try to load it failed
	hearer *hearer
}

// Loaded says that every new call of this replica sees a revision. Its caller keeps them in order.
func (s *Set) Loaded(revision int64) {
	if s != nil {
		s.revision.loaded.Store(revision)
	}
}

// AwaitAll returns once every other replica has loaded a revision, or has lost its lease.
func (s *Set) AwaitAll(ctx context.Context, revision int64) error {
	if s == nil {
		return nil
	}
	s.tell(topicRevision, "")
	s.revision.hearer.take(nil) // another's change may wait for this replica, which has just loaded it too
	for pause := firstLook; ; pause = min(2*pause, longestLook) {
		behind, err := s.db.Unconfirmed(ctx, revision)
		if err != nil {
			return fmt.Errorf("the change is stored, but not yet confirmed by every replica: %w", err)
		}
		if behind == 0 {
			return nil
		}
		if !clock.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// catchUp loads the newest revision, if this replica lacks it, and confirms that.
func (s *Set) catchUp(ctx context.Context) error {
	newest, err := store.Get(ctx, s.db, (*store.Tx).Revision)
	if err == nil && newest != s.revision.loaded.Load() {
		err = s.reload(ctx)
	}
	if s.revision.stuck.Store(err != nil); err != nil {
		return err
	}
	return s.db.Confirm(ctx, s.revision.loaded.Load())
}
