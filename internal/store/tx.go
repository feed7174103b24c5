package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/pressly/goose/v3"
)

// A Tx is one transaction. It lives only inside the function that is given it,
// and its queries run under the context that began it.
type Tx struct {
	ctx context.Context
	sql querier
	db  *DB

	// These say what is left to do before the commit.
	deletedDocuments bool
	ended            []Call
}

// A querier is a transaction, or the pool itself.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// Read runs read on one consistent view of the database.
func (db *DB) Read(ctx context.Context, read func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.dialect == goose.DialectPostgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.transact(ctx, db.reader, options, read)
}

// Get is [DB.Read] for a single value.
func Get[T any](ctx context.Context, db *DB, get func(*Tx) (T, error)) (value T, err error) {
	err = db.Read(ctx, func(tx *Tx) error {
		value, err = get(tx)
		return err
	})
	return value, err
}

// Write commits what write does, unless it fails. The commit survives a power cut.
// See [IsTrouble] for errors that it did not cause.
func (db *DB) Write(ctx context.Context, write func(*Tx) error) error {
	if db.dialect == goose.DialectPostgres {
		return db.WriteUnsynced(ctx, write)
	}
	conn, err := db.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
		return err
	}
	defer conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = NORMAL") //nolint:errcheck // if it fails, the connection is merely slower
	return db.transact(ctx, conn, nil, write)
}

// WriteUnsynced is [DB.Write] for what must survive the death of the process,
// but is not worth waiting for the disk.
func (db *DB) WriteUnsynced(ctx context.Context, write func(*Tx) error) error {
	return db.transact(ctx, db.writer, nil, write)
}

// run is for statements that need no transaction around them, which spares two round trips.
func run[T any](ctx context.Context, db *DB, do func(*Tx) (T, error)) (value T, err error) {
	if db.sockets.away.Load() {
		return value, ErrAway
	}
	value, err = do(&Tx{ctx: ctx, sql: db.writer, db: db})
	return value, db.blame(ctx, err)
}

// change is [Tx.change] by [run].
func (db *DB) change(ctx context.Context, query string, args ...any) (int, error) {
	return run(ctx, db, func(tx *Tx) (int, error) { return tx.change(query, args...) })
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func (db *DB) transact(ctx context.Context, on beginner, options *sql.TxOptions, do func(*Tx) error) (err error) {
	if db.sockets.away.Load() {
		return ErrAway
	}
	defer func() { err = db.blame(ctx, err) }()
	tx, err := on.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	ours := &Tx{ctx: ctx, sql: tx, db: db}
	if err := do(ours); err != nil {
		return err
	}
	if err := errors.Join(ours.purgeIndex(), ours.countEnded()); err != nil {
		return err
	}
	return tx.Commit()
}

// prepared returns one of the database's own statements for use in a transaction.
func (tx *Tx) prepared(statement *sql.Stmt) *sql.Stmt {
	return tx.sql.(*sql.Tx).StmtContext(tx.ctx, statement)
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, args...)
	return err
}

// change runs a statement and returns how many rows it changed.
func (tx *Tx) change(query string, args ...any) (int, error) {
	result, err := tx.sql.ExecContext(tx.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	rows, err := result.RowsAffected()
	return int(rows), err
}

func (tx *Tx) count(query string, args ...any) (n int, err error) {
	err = tx.sql.QueryRowContext(tx.ctx, query, args...).Scan(&n)
	return n, err
}

// Lock keeps out the other transactions that lock the same name, until this one ends.
func (tx *Tx) Lock(name string) error {
	if tx.db.dialect != goose.DialectPostgres {
		return nil // SQLite has one writer
	}
	return tx.exec(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, name)
}

// list reads every row of a query into the fields that columns points at.
func list[T any](tx *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.sql.QueryContext(tx.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := rows.Scan(columns(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// first is list for at most one row. It returns nil if there is none.
func first[T any](tx *Tx, columns func(*T) []any, query string, args ...any) (*T, error) {
	all, err := list(tx, columns, query, args...)
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

// scalar is first for one column. It returns the zero value if there is no row.
func scalar[T any](tx *Tx, query string, args ...any) (value T, _ error) {
	found, err := first(tx, single[T], query, args...)
	if found != nil {
		value = *found
	}
	return value, err
}

func single[T any](value *T) []any { return []any{value} }

// micros stores a time as microseconds, and the zero time as NULL.
type micros time.Time

func (m micros) Value() (driver.Value, error) {
	if time.Time(m).IsZero() {
		return nil, nil
	}
	return time.Time(m).UnixMicro(), nil
}

func (m *micros) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*m = micros{}
	case int64:
		*m = micros(time.UnixMicro(value).UTC())
	default:
		return fmt.Errorf("a time is stored as %T", value)
	}
	return nil
}

// asJSON stores a value as JSON text. To scan, it holds a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value, json.Deterministic(true))
	return string(text), err
}

func (j asJSON) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return errors.New("JSON is not stored as text")
	}
	return json.Unmarshal([]byte(text), j.value)
}
