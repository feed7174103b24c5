package call

import (
	"context"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/store"
)

const (
	tidyEvery = time.Minute
	// deleteTogether keeps each deletion short, as calls wait for the same writer.
	deleteTogether = 500
)

// Run keeps the log summarised and within its retention, until ctx ends.
func (l *Log) Run(ctx context.Context) {
	for {
		if err := l.Summarise(ctx, time.Now()); err != nil && ctx.Err() == nil {
			l.logger.Error("could not summarise the log of calls", "error", err)
		}
		if err := l.Tidy(ctx, time.Now()); err != nil && ctx.Err() == nil {
			l.logger.Error("could not tidy the log of calls", "error", err)
		}
		select {
		case <-time.After(tidyEvery):
		case <-ctx.Done():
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

// Tidy deletes what has outlived its retention as of now.
func (l *Log) Tidy(ctx context.Context, now time.Time) error {
	limits := l.limits()
	l.repeatable.forget(now)
	l.forgetGiven(now)
	for _, kept := range []struct {
		life      config.Duration
		deleteOld func(*store.Tx, time.Time, int) (int, error)
	}{
		{limits.ResultRetention, (*store.Tx).DeleteOldWholes},
		{limits.ResultRetention, (*store.Tx).DeleteOldIdempotencyKeys},
		{limits.LogRetention, (*store.Tx).DeleteOldCalls},
		{limits.LogRetention, (*store.Tx).DeleteOldSummaries},
		{limits.AuditRetention, (*store.Tx).DeleteOldEntries},
	} {
		for deleted := deleteTogether; deleted >= deleteTogether; {
			err := l.db.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
				deleted, err = kept.deleteOld(tx, now.Add(-kept.life.Std()), deleteTogether)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
