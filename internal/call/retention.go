package call

import (
	"context"
	"sync"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/config"
	"toolgate/internal/store"
)

const tidyEvery = time.Minute

// Run watches the disk and forgets what is old, until ctx ends.
func (l *Log) Run(ctx context.Context) {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	watcher.Go(func() { l.watch(ctx) })
	for {
		select {
		case now := <-time.After(tidyEvery):
			l.repeatable.forget(now)
			l.giving.forget(now)
		case <-ctx.Done():
			return
		}
	}
}

// Keep keeps the log summarised and within its retention, until ctx ends. It is for the leading replica.
func (l *Log) Keep(ctx context.Context) {
	for ctx.Err() == nil {
		limits := l.limits()
		if l.Trouble() == nil && l.replicas.Settled() { // or the summaries would pass the rows that some replica owes
			l.report(ctx, "could not summarise the log of calls", l.Summarise(ctx, time.Now()))
		}
		l.report(ctx, "could not tidy the log of calls", l.Tidy(ctx, time.Now()))
		l.rest(ctx, limits)
	}
}

// rest ends early if the limits change: whoever lowers a retention may need the room now.
func (l *Log) rest(ctx context.Context, limits config.Limits) {
	for until := time.Now().Add(tidyEvery); time.Now().Before(until) && l.limits() == limits; {
		if !clock.Sleep(ctx, watchEvery) {
			return
		}
	}
}

// Summarise brings the summaries up to the calls that have settled by now.
func (l *Log) Summarise(ctx context.Context, now time.Time) error {
	for {
		if more, err := l.db.Summarise(ctx, now); err != nil || !more {
			return err
		}
	}
}

// Tidy deletes what has outlived its retention as of now. It stops if the limits
// change, so that a retention which was lowered by mistake can be put back.
func (l *Log) Tidy(ctx context.Context, now time.Time) error {
	limits := l.limits()
	before := func(life config.Duration) time.Time { return now.Add(-life.Std()) }
	for _, batch := range []store.Batch{
		deleting((*store.Tx).DeleteOldWholes, before(limits.ResultRetention)),
		deleting((*store.Tx).DeleteOldIdempotencyKeys, before(limits.ResultRetention)),
		store.DeletingCalls(before(limits.LogRetention)),
		deleting((*store.Tx).DeleteOldSummaries, before(limits.LogRetention)),
		deleting((*store.Tx).DeleteOldEntries, before(limits.AuditRetention)),
	} {
		err := l.db.Chore(ctx, func(tx *store.Tx, limit int) (bool, error) {
			if l.limits() != limits {
				return false, nil
			}
			return batch(tx, limit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func deleting(deleteOld func(*store.Tx, time.Time, int) (int, error), before time.Time) store.Batch {
	return func(tx *store.Tx, limit int) (bool, error) {
		deleted, err := deleteOld(tx, before, limit)
		return deleted > 0, err
	}
}
