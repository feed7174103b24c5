package call

import (
	"context"
	"time"

	"toolgate/internal/store"
)

const (
	tidyEvery = time.Minute
	// deleteTogether keeps each deletion short, as calls wait for the same writer.
	deleteTogether = 500
)

// Run deletes calls that have outlived the retention, until ctx ends.
func (l *Log) Run(ctx context.Context) {
	for {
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

// Tidy deletes the calls that have outlived the retention as of now.
func (l *Log) Tidy(ctx context.Context, now time.Time) error {
	before := now.Add(-l.limits().LogRetention.Std())
	for deleted := deleteTogether; deleted == deleteTogether; {
		err := l.db.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
			deleted, err = tx.DeleteOldCalls(before, deleteTogether)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
