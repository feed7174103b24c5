package store

import (
	"context"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	noticeChannel  = "toolgate"
	terminatePause = 10 * time.Millisecond
	// databaseNow is in microseconds. Leases go by this one clock.
	databaseNow = `(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::BIGINT`
	// presence is the key of the advisory lock that the line of the replica $1 holds.
	presence = `hashtextextended('replica ' || $1, 0)`
)

// A Line is a replica's own session with PostgreSQL. It carries both its lease and
// its notices, so a replica that may have missed a notice has lost its lease too.
// It is for one goroutine.
type Line struct {
	conn    *pgx.Conn
	replica string
}

// OpenLine listens for what [DB.Notify] sends, until [Line.Close].
func (db *DB) OpenLine(ctx context.Context) (*Line, error) {
	conn, err := pgx.ConnectConfig(ctx, db.config)
	if err != nil {
		return nil, err
	}
	line := &Line{conn, db.replica}
	if db.sockets.away.Load() {
		// The database may not have seen the severed sessions close. One would keep its
		// locks, or commit what has been taken for undone.
		err = line.terminate(ctx, db.replica)
	}
	if err == nil {
		_, err = conn.Exec(ctx, `SELECT pg_advisory_lock_shared(`+presence+`), pg_advisory_lock_shared`+attendanceLock, db.replica)
	}
	if err == nil {
		_, err = conn.Exec(ctx, `LISTEN `+noticeChannel)
	}
	if err != nil {
		line.Close(ctx)
		return nil, err
	}
	db.rejoin()
	return line, nil
}

// Close does not wait long for a database that is silent. It does nothing for nil.
func (l *Line) Close(ctx context.Context) {
	if l == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = l.conn.Close(ctx) // the socket is closed either way
}

// LocalHost returns the address by which this machine reaches the database, or "" over a Unix socket.
func (l *Line) LocalHost() string {
	if address, ok := l.conn.PgConn().Conn().LocalAddr().(*net.TCPAddr); ok {
		return address.IP.String()
	}
	return ""
}

// Enrol adds this replica, with a lease.
func (l *Line) Enrol(ctx context.Context, r Replica, lease time.Duration) error {
	_, err := l.conn.Exec(ctx, `INSERT INTO replicas (id, address, version, revision, leaving, expires_at)
		VALUES ($1, $2, $3, $4, $5, `+databaseNow+` + $6)`, l.replica, r.Address, r.Version, r.Revision, r.Leaving, lease.Microseconds())
	return err
}

// Renew extends the lease, also one that has run out. It reports false if the
// replica has been expelled, and so has lost all that it had.
func (l *Line) Renew(ctx context.Context, r Replica, lease time.Duration) (bool, error) {
	renewed, err := l.conn.Exec(ctx, `UPDATE replicas SET revision = GREATEST(revision, $2), leaving = leaving OR $3, expires_at = `+databaseNow+` + $4
		WHERE id = $1`, l.replica, r.Revision, r.Leaving, lease.Microseconds())
	return renewed.RowsAffected() > 0, err
}

// Roll returns every replica, and the newest revision.
func (l *Line) Roll(ctx context.Context) (replicas []Replica, revision int64, _ error) {
	rows, _ := l.conn.Query(ctx, `SELECT (SELECT number FROM revision), `+replicaColumns+` FROM replicas`) // ForEachRow returns its error
	var r Replica
	_, err := pgx.ForEachRow(rows, append([]any{&revision}, r.columns()...), func() error {
		replicas = append(replicas, r)
		return nil
	})
	return replicas, revision, err
}

// Expel removes a replica if its lease has run out, and reports whether it did. That
// needs no connection of the pool, all of which may be waiting for that replica's locks.
func (l *Line) Expel(ctx context.Context, id string) (bool, error) {
	const lapsed = ` FROM replicas WHERE id = $1 AND expires_at <= ` + databaseNow
	if found, err := l.conn.Exec(ctx, `SELECT id`+lapsed, id); found.RowsAffected() == 0 {
		return false, err
	}
	if err := l.terminate(ctx, id); err != nil {
		return false, err
	}
	expelled, err := l.conn.Exec(ctx, `DELETE`+lapsed, id)
	return expelled.RowsAffected() > 0, err
}

// terminate returns once a replica has no session left, other than this one.
func (l *Line) terminate(ctx context.Context, id string) error {
	for {
		left, err := l.conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE usename = current_user AND application_name = $1 AND pid <> pg_backend_pid()`, applicationPrefix+id)
		if left.RowsAffected() == 0 {
			return err
		}
		time.Sleep(terminatePause)
	}
}

// Notice waits for the next notice. The line outlives the end of ctx.
func (l *Line) Notice(ctx context.Context) (string, error) {
	notice, err := l.conn.WaitForNotification(ctx)
	if err != nil {
		return "", err
	}
	return notice.Payload, nil
}

// Notify sends notices, each of under 8,000 bytes, to every replica's line.
func (db *DB) Notify(ctx context.Context, notices []string) error {
	_, err := db.change(ctx, `SELECT pg_notify('`+noticeChannel+`', notice) FROM unnest($1::TEXT[]) AS notice`, notices)
	return err
}
