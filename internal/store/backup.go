package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/pressly/goose/v3"
)

// flushEvery is how many pages are copied between two flushes of the write-ahead log.
const flushEvery = 2048

// A Snapshot is one consistent view of a SQLite file, of this release or an
// older one. Nothing migrates the file or writes to it.
type Snapshot struct {
	// Schema is the number of its last migration, and 0 if it is empty.
	Schema int64

	tx   *Tx
	file string
}

// Inspect runs read on a snapshot of a file that a gateway may be using. SQLite
// may make its two side files, and gives them to the owner of the database.
func Inspect(ctx context.Context, file string, read func(*Snapshot) error) error {
	return inspect(ctx, file, "mode=ro&_pragma=busy_timeout(10000)", read)
}

// InspectAtRest is [Inspect] for a file that nobody else is writing. It makes no side files.
func InspectAtRest(ctx context.Context, file string, read func(*Snapshot) error) error {
	if _, err := os.Stat(file + "-wal"); !errors.Is(err, fs.ErrNotExist) {
		return Inspect(ctx, file, read) // the last commits may be there alone
	}
	return inspect(ctx, file, "mode=ro&immutable=1", read)
}

func inspect(ctx context.Context, file, options string, read func(*Snapshot) error) error {
	db, err := openBare(file, options)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Read(ctx, func(tx *Tx) error {
		s := &Snapshot{tx: tx, file: file}
		var err error
		if s.Schema, _, err = tx.schema(); err != nil {
			return fmt.Errorf("open the database: %w", err)
		}
		return read(s)
	})
}

// schema returns the number of the database's last migration, and of this release's.
// It does not ask goose for the first, since goose would make its table.
func (tx *Tx) schema() (stored, known int64, _ error) {
	provider, err := tx.db.migrator()
	if err != nil {
		return 0, 0, err
	}
	sources := provider.ListSources()
	known = sources[len(sources)-1].Version
	find := `SELECT COUNT(*) FROM sqlite_schema WHERE name = 'goose_db_version'`
	if tx.db.dialect == goose.DialectPostgres {
		find = `SELECT COUNT(to_regclass('goose_db_version'))`
	}
	if tables, err := tx.count(find); tables == 0 {
		return 0, known, err
	}
	last, err := tx.count(`SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`)
	if err != nil {
		return 0, known, err
	}
	return int64(last), known, checkSchema(int64(last), known)
}

// Secrets is [Tx.Secrets].
func (s *Snapshot) Secrets() (Secrets, error) {
	if s.Schema == 0 {
		return Secrets{}, nil
	}
	return s.tx.Secrets()
}

// Rows counts the rows of each table.
func (s *Snapshot) Rows() (map[string]int, error) {
	tables, err := list(s.tx, single[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'goose_*'`)
	if err != nil {
		return nil, err
	}
	rows := make(map[string]int, len(tables))
	for _, table := range tables {
		if rows[table], err = s.tx.count(`SELECT COUNT(*) FROM "` + strings.ReplaceAll(table, `"`, `""`) + `"`); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// CheckIntegrity reads every page and every index.
func (s *Snapshot) CheckIntegrity() error {
	finding, err := first(s.tx, single[string], `PRAGMA integrity_check(1)`)
	if finding != nil && *finding != "ok" {
		return errors.New(strings.Join(strings.Fields(*finding), " "))
	}
	return err
}

// Size returns how many bytes [Snapshot.Copy] writes.
func (s *Snapshot) Size() (size int64, err error) {
	err = s.tx.sql.QueryRowContext(s.tx.ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size)
	return size, err
}

// Copy writes the snapshot as a database file that is whole by itself.
//
// While a snapshot lasts, a gateway cannot empty its write-ahead log. Its first
// commit afterwards would wait for all of that to reach the disk, and calls
// with it, so Copy flushes the log as it goes.
func (s *Snapshot) Copy(to io.Writer) error {
	defer s.flushLog()
	pages, err := s.tx.sql.QueryContext(s.tx.ctx, `SELECT data FROM sqlite_dbpage ORDER BY pgno`)
	if err != nil {
		return err
	}
	defer pages.Close()
	for n := 1; pages.Next(); n++ {
		var page sql.RawBytes
		if err := pages.Scan(&page); err != nil {
			return err
		}
		if _, err := to.Write(page); err != nil {
			return err
		}
		if n%flushEvery == 0 {
			s.flushLog()
		}
	}
	return pages.Err()
}

// flushLog is a courtesy, which not every system allows a reader. SQLite keeps
// no lock on this file, so closing it releases none.
func (s *Snapshot) flushLog() {
	if log, err := os.Open(s.file + "-wal"); err == nil {
		_, _ = log.Sync(), log.Close()
	}
}
