package store

import "context"

// The SQL of this file, and of line.go and claim.go, is for PostgreSQL alone.

// A Replica is one process of a gateway on PostgreSQL.
type Replica struct {
	ID, Address, Version string
	// Revision is the newest that it has loaded.
	Revision int64
	Leaving  bool
	// Lapsed is only read: its lease has run out.
	Lapsed bool
}

const replicaColumns = `id, address, version, revision, leaving, expires_at <= ` + databaseNow

func (r *Replica) columns() []any {
	return []any{&r.ID, &r.Address, &r.Version, &r.Revision, &r.Leaving, &r.Lapsed}
}

// Replicas returns those that have a lease, by address. SQLite has none.
func (tx *Tx) Replicas() ([]Replica, error) {
	if tx.db.replica == "" {
		return nil, nil
	}
	return list(tx, (*Replica).columns, `SELECT `+replicaColumns+` FROM replicas WHERE expires_at > `+databaseNow+` ORDER BY address`)
}

// Confirm records that this replica has loaded a revision.
func (db *DB) Confirm(ctx context.Context, revision int64) error {
	_, err := db.change(ctx, `UPDATE replicas SET revision = $2 WHERE id = $1 AND revision < $2`, db.replica, revision)
	return err
}

// Unconfirmed counts the other replicas that have a lease, and have not loaded a revision.
func (db *DB) Unconfirmed(ctx context.Context, revision int64) (int, error) {
	return run(ctx, db, func(tx *Tx) (int, error) {
		return tx.count(`SELECT COUNT(*) FROM replicas WHERE id <> $1 AND revision < $2 AND expires_at > `+databaseNow, db.replica, revision)
	})
}

// ExpelAbsent removes a replica if it has no [Line], and reports whether it did.
func (db *DB) ExpelAbsent(ctx context.Context, id string) (bool, error) {
	expelled, err := db.change(ctx, `DELETE FROM replicas WHERE id = $1 AND pg_try_advisory_xact_lock(`+presence+`)`, id)
	return expelled > 0, err
}

// Resign removes this replica.
func (db *DB) Resign(ctx context.Context) error {
	_, err := db.change(ctx, `DELETE FROM replicas WHERE id = $1`, db.replica)
	return err
}

// A Listing is what one replica says of its connectors of one server.
type Listing struct{ Server, Replica, Text string }

// PutListings replaces this replica's listings of some servers.
func (tx *Tx) PutListings(servers, texts []string) error {
	return tx.exec(`INSERT INTO tunnels (server, replica, listing) SELECT server, $1, listing FROM unnest($2::TEXT[], $3::TEXT[]) AS given (server, listing)
		ON CONFLICT (server, replica) DO UPDATE SET listing = excluded.listing`, tx.db.replica, servers, texts)
}

// Listings returns the other replicas' listings of some servers or, given nil, of all.
func (tx *Tx) Listings(servers []string) ([]Listing, error) {
	var q query
	q.match("replica <>", tx.db.replica)
	if servers != nil {
		q.and("server = ANY(" + q.arg(servers) + ")")
	}
	return list(tx, func(l *Listing) []any { return []any{&l.Server, &l.Replica, &l.Text} }, `SELECT server, replica, listing FROM tunnels`+q.where(), q.args...)
}
