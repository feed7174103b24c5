package store

import (
	"time"

	"toolgate/internal/tool"
)

// maxDetail bounds what the trail keeps of one change.
const maxDetail = 32 << 10

// An Entry of the audit trail says who decided or changed what, and when.
type Entry struct {
	ID string
	At time.Time
	// Actor is a person, an admin key's name, or a server that changed its own tools.
	Actor string
	// Action is KIND.VERB, such as server.disabled.
	Action  string
	Subject string
	// Detail is a reason or a diff, and never holds a secret.
	Detail string
}

// Audit adds to the trail, in the transaction of the change itself.
func (tx *Tx) Audit(actor, action, subject, detail string) error {
	now := time.Now()
	return tx.exec(`INSERT INTO audit (id, at, actor, action, subject, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
		newID("audit_", now), micros(now), actor, action, subject, tool.Clip(detail, maxDetail))
}

// An EntryFilter picks entries. A field that is left out matches all.
type EntryFilter struct {
	ID, Actor, Action, Subject string
	// Before is the id of the last entry on the page before.
	Before string
}

// Entries returns up to limit entries, newest first.
func (tx *Tx) Entries(f EntryFilter, limit int) ([]Entry, error) {
	var q query
	q.match("id =", f.ID)
	q.match("actor =", f.Actor)
	q.match("action =", f.Action)
	q.match("subject =", f.Subject)
	q.match("id <", f.Before)
	statement := `SELECT id, at, actor, action, subject, detail FROM audit` + q.where() + ` ORDER BY id DESC LIMIT ` + q.arg(limit)
	return list(tx, func(e *Entry) []any {
		return []any{&e.ID, (*micros)(&e.At), &e.Actor, &e.Action, &e.Subject, &e.Detail}
	}, statement, q.args...)
}

// DeleteOldEntries deletes up to limit entries from before a time, and returns how many.
func (tx *Tx) DeleteOldEntries(before time.Time, limit int) (int, error) {
	return tx.change(`DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE id < $1 LIMIT $2)`, firstID("audit_", before), limit)
}
