//go:build unix

package e2e

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver "sqlite"

	"toolgate/internal/tool"
)

// stallBeforeCommit makes the gateway hang inside the transaction that makes a
// change, such as "INSERT ON calls". It returns a function that waits until it does.
//
// A trigger writes more than SQLite's cache holds, and then counts for minutes.
// So the write-ahead log grows, which tells that the change is made and leaves
// half a transaction on the disk.
func (g *gateway) stallBeforeCommit(change string) (await func()) {
	g.t.Helper()
	g.alter(`CREATE TABLE ballast (bytes BLOB);
		CREATE VIEW ages AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) SELECT i FROM n;
		CREATE TRIGGER stall AFTER ` + change + ` BEGIN
			INSERT INTO ballast VALUES (zeroblob(4 << 20));
			SELECT count(*) FROM ages;
		END`)
	written := func() int64 {
		info, err := os.Stat(filepath.Join(g.data, "toolgate.db-wal"))
		check(g.t, err)
		return info.Size()
	}
	before := written()
	return func() {
		g.t.Helper()
		eventually(g.t, "the gateway stalls after "+change, func() bool { return written() > before+3<<19 })
	}
}

// unstall takes the trigger from the database of a dead gateway.
func (g *gateway) unstall() {
	g.t.Helper()
	g.alter(`DROP TRIGGER stall; DROP VIEW ages; DROP TABLE ballast`)
}

func (g *gateway) alter(statements string) {
	g.t.Helper()
	db := g.openDatabase("rw")
	defer db.Close()
	_, err := db.ExecContext(g.t.Context(), statements)
	check(g.t, err)
}

// stored returns the one call of a conversation as a dead gateway left it, if
// there is one. It only reads, so the recovery is left to the next start.
func (g *gateway) stored(conversation string) (id string, status tool.Status) {
	g.t.Helper()
	db := g.openDatabase("ro")
	defer db.Close()
	err := db.QueryRowContext(g.t.Context(), `SELECT id, status FROM calls WHERE conversation = ?`, conversation).Scan(&id, &status)
	if !errors.Is(err, sql.ErrNoRows) {
		check(g.t, err)
	}
	return id, status
}

func (g *gateway) openDatabase(mode string) *sql.DB {
	g.t.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(g.data, "toolgate.db")+"?_pragma=busy_timeout(10000)&mode="+mode)
	check(g.t, err)
	return db
}
