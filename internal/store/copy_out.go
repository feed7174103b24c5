package store

import (
	"context"
	"errors"
	"fmt"
)

// Export writes all that the view holds into a new SQLite file. If it fails, the file is of no use.
func (v *View) Export(file string) error {
	if v.schema < v.known {
		return fmt.Errorf("an older Toolgate keeps the database (format %d, and this one has %d); back it up with that release", v.schema, v.known)
	}
	made, err := OpenSQLite(v.tx.ctx, file)
	if err != nil {
		return err
	}
	if err := errors.Join(made.Close(), v.tx.exec(unhurried)); err != nil {
		return err
	}
	// A journal would double what is written.
	db, err := openBare(file, "_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-16000)")
	if err != nil {
		return err
	}
	return errors.Join(db.WriteUnsynced(v.tx.ctx, v.copyTo), db.Close())
}

func (v *View) copyTo(lite *Tx) error {
	tables, foreign, err := sharedTables(lite, v.tx)
	if err != nil {
		return err
	}
	if len(foreign) > 0 {
		return fmt.Errorf("the database lacks %s", foreign[0])
	}
	for _, t := range tables {
		if err := v.copyTable(t, lite); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	// No replica holds a call wherever this is restored.
	return lite.exec(`UPDATE calls SET replica = '' WHERE replica <> ''`)
}

func (v *View) copyTable(t table, lite *Tx) error {
	if err := lite.exec(`DELETE FROM ` + quoted(t.name)); err != nil {
		return err
	}
	marks := t.joined(func(string) string { return "?" })
	insert, err := lite.sql.PrepareContext(lite.ctx, fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, quoted(t.name), t.joined(quoted), marks))
	if err != nil {
		return err
	}
	defer insert.Close()
	rows, err := v.tx.cursor(t)
	if err != nil {
		return err
	}
	defer rows.Close()
	// The driver would start a goroutine for each row to watch a context. The cursor ends with it.
	steady := context.WithoutCancel(lite.ctx)
	for rows.Next() {
		values, err := rows.row()
		if err != nil {
			return err
		}
		if _, err := insert.ExecContext(steady, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}
