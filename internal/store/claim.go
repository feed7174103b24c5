package store

import (
	"context"
	"strings"
)

// Claim gives a name to this replica, unless another has it, and returns whoever has it now.
func (db *DB) Claim(ctx context.Context, name string, turn int64) (string, error) {
	for {
		owner, err := run(ctx, db, func(tx *Tx) (string, error) {
			return scalar[string](tx, `WITH taken AS (
				INSERT INTO claims AS c (name, replica, turn) SELECT $1, $2, $3 WHERE NOT EXISTS (SELECT 1 FROM claims WHERE name = $1 AND replica <> $2)
				ON CONFLICT (name) DO UPDATE SET turn = excluded.turn WHERE c.replica = $2 RETURNING replica)
				SELECT replica FROM taken UNION ALL SELECT replica FROM claims WHERE name = $1 AND replica <> $2`, name, db.replica, turn)
		})
		if err != nil || owner != "" { // or else another has taken it since the statement began
			return owner, err
		}
	}
}

// Owner returns the replica that has a name, or "".
func (db *DB) Owner(ctx context.Context, name string) (string, error) {
	return run(ctx, db, func(tx *Tx) (string, error) { return tx.Owner(name) })
}

// Owner is [DB.Owner]. On SQLite nobody has any name.
func (tx *Tx) Owner(name string) (string, error) {
	return scalar[string](tx, `SELECT replica FROM claims WHERE name = $1`, name)
}

// Unclaim frees those of the names that this replica has claimed in or before a turn.
func (db *DB) Unclaim(ctx context.Context, names []string, turn int64) error {
	_, err := db.change(ctx, `DELETE FROM claims WHERE name = ANY($1) AND replica = $2 AND turn <= $3`, names, db.replica, turn)
	return err
}

// OthersShares returns how much of a limit the other replicas have, and who they
// are. No share of it grows elsewhere until the transaction ends.
func (tx *Tx) OthersShares(name string) (size int, holders []string, err error) {
	if err := tx.Lock("shares of " + name); err != nil {
		return 0, nil, err
	}
	var joined string
	err = tx.sql.QueryRowContext(tx.ctx, `SELECT COALESCE(SUM(size), 0), COALESCE(string_agg(replica, ' '), '') FROM shares WHERE name = $1 AND replica <> $2`,
		name, tx.db.replica).Scan(&size, &joined)
	return size, strings.Fields(joined), err
}

// PutShare records how much of a limit this replica has.
func (tx *Tx) PutShare(name string, size int) error {
	if size == 0 {
		return tx.exec(`DELETE FROM shares WHERE name = $1 AND replica = $2`, name, tx.db.replica)
	}
	return tx.exec(`INSERT INTO shares (name, replica, size) VALUES ($1, $2, $3)
		ON CONFLICT (name, replica) DO UPDATE SET size = excluded.size`, name, tx.db.replica, size)
}
