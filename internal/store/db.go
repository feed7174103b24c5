// Package store holds all of Toolgate's SQL. One set of queries serves both
// SQLite and PostgreSQL, and one suite of tests runs on both.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// sqliteReaders is small, since calls find their rights in memory and log in groups.
const sqliteReaders = 4

// A DB is an open, migrated database.
type DB struct {
	dialect goose.Dialect
	reader  *sql.DB
	writer  *sql.DB // in SQLite one connection, so that writers queue in Go

	saveCall, countCalls *sql.Stmt

	// These are PostgreSQL's alone.
	replica string
	config  *pgx.ConnConfig
	sockets sockets
	// attendance is nil until [DB.Attend].
	attendance *pgx.Conn
}

// OpenSQLite opens the database in the given file, and creates it if need be.
func OpenSQLite(ctx context.Context, file string) (*DB, error) {
	// With WAL, NORMAL survives the death of the process. Write adds power cuts.
	const pragmas = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(ON)"
	address, err := sqliteAddress(file, pragmas)
	if err != nil {
		return nil, err
	}
	// What is deleted is overwritten, or it would live on in the file and in its backups.
	writer, err := openPool(address+"&_txlock=immediate&_pragma=secure_delete(ON)", 1)
	if err != nil {
		return nil, err
	}
	reader, err := openPool(address+"&_pragma=query_only(ON)", sqliteReaders)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return prepare(ctx, &DB{dialect: goose.DialectSQLite3, reader: reader, writer: writer})
}

func sqliteAddress(file, options string) (string, error) {
	file, err := filepath.Abs(file)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"), RawQuery: options}
	return address.String(), err
}

// openBare opens a file on one connection, and neither migrates it nor prepares anything.
func openBare(file, options string) (*DB, error) {
	address, err := sqliteAddress(file, options)
	if err != nil {
		return nil, err
	}
	pool, err := openPool(address, 1)
	return &DB{dialect: goose.DialectSQLite3, reader: pool, writer: pool}, err
}

func openPool(address string, size int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return sized(pool, size), nil
}

func sized(pool *sql.DB, size int) *sql.DB {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

func prepare(ctx context.Context, db *DB) (*DB, error) {
	err := db.migrate(ctx)
	if err == nil {
		db.saveCall, err = db.writer.PrepareContext(ctx, saveCallSQL)
	}
	if err == nil {
		db.countCalls, err = db.writer.PrepareContext(ctx, countCallsSQL)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", blameDisk(err)), db.Close())
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context) error {
	provider, err := db.migrator()
	if err != nil {
		return err
	}
	if db.dialect == goose.DialectPostgres { // replicas may start together
		conn, err := pgx.ConnectConfig(ctx, db.config)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended('migrations', 0))`); err != nil {
			return err
		}
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if err := checkSchema(stored, known); err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func (db *DB) migrator() (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(db.dialect, db.writer, files, goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(knowledgeMigration(db.dialect), byteOrderMigration(db.dialect)))
}

func checkSchema(stored, known int64) error {
	if stored > known {
		return fmt.Errorf("a newer Toolgate wrote it (format %d, and this one reads up to %d); upgrade Toolgate", stored, known)
	}
	return nil
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.reader.PingContext(ctx) }

// Close closes the database.
func (db *DB) Close() error {
	db.leave()
	return errors.Join(db.reader.Close(), db.writer.Close())
}
