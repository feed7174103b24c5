package store

import (
	"context"
	"path/filepath"
	"time"

	"toolgate/internal/clock"
)

// Calls wait for the same writer as chores do, so a chore rests after each batch
// for as long as that took. Neither gives way further on a busy machine, since
// deleting must outrun logging.
const (
	batchRows   = 256
	longestRest = 10 * time.Millisecond
	heavyRow    = 1 << 20
)

// A Batch works on up to limit rows, and reports whether there may be more.
type Batch func(tx *Tx, limit int) (more bool, _ error)

// Chore does work that nobody waits for, a short transaction at a time, until none is left.
func (db *DB) Chore(ctx context.Context, batch Batch) error {
	file, err := db.diskFile(ctx)
	if err != nil {
		return err
	}
	for {
		var began time.Time
		var more bool
		limit := rowsThatFit(file)
		err := db.WriteUnsynced(ctx, func(tx *Tx) (err error) {
			began = time.Now()
			more, err = batch(tx, limit)
			return err
		})
		if err == nil && more && limit < batchRows {
			err = db.reuseWAL(ctx)
		}
		if err != nil || !more {
			return err
		}
		if !clock.Sleep(ctx, min(time.Since(began), longestRest)) {
			return ctx.Err()
		}
	}
}

// rowsThatFit makes batches smaller on a disk that is nearly full. What is deleted
// is overwritten through the write-ahead log, so freeing room first takes as much.
func rowsThatFit(file string) int {
	if file == "" {
		return batchRows
	}
	free, _, err := diskSpace(filepath.Dir(file))
	if err != nil {
		return batchRows
	}
	return int(max(1, min(free/heavyRow, batchRows)))
}
