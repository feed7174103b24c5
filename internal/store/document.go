package store

import (
	"slices"
	"strings"
	"time"

	"toolgate/internal/config"
)

// A Document is a text that an agent can search, without the text itself.
type Document struct {
	Name      string
	Size      int64
	Passages  int
	UpdatedAt time.Time
}

// Documents lists an agent's documents by name, byte by byte whatever the database's collation.
func (tx *Tx) Documents(agent string) ([]Document, error) {
	all, err := list(tx, func(d *Document) []any { return []any{&d.Name, &d.Size, &d.Passages, (*micros)(&d.UpdatedAt)} },
		`SELECT name, size, passages, updated_at FROM documents WHERE agent = $1`, agent)
	slices.SortFunc(all, func(a, b Document) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// DocumentText returns a document's text, or "" if there is no such document.
func (tx *Tx) DocumentText(agent, name string) (string, error) {
	return scalar[string](tx, `SELECT text FROM documents WHERE agent = $1 AND name = $2`, agent, name)
}

// Knowledge returns the texts of an agent's documents, or nil if it has none.
func (tx *Tx) Knowledge(agent string) (config.Knowledge, error) {
	type row struct{ name, text string }
	rows, err := list(tx, func(r *row) []any { return []any{&r.name, &r.text} }, `SELECT name, text FROM documents WHERE agent = $1`, agent)
	if len(rows) == 0 {
		return nil, err
	}
	texts := make(config.Knowledge, len(rows))
	for _, r := range rows {
		texts[r.name] = r.text
	}
	return texts, err
}

// PutDocument creates or replaces a document, with the passages that it is found by.
func (tx *Tx) PutDocument(agent, name, text string, passages []Passage, now time.Time) error {
	if err := tx.DeleteDocument(agent, name); err != nil {
		return err
	}
	err := tx.exec(`INSERT INTO documents (agent, name, size, passages, updated_at, text) VALUES ($1, $2, $3, $4, $5, $6)`,
		agent, name, len(text), len(passages), micros(now), text)
	if err != nil {
		return err
	}
	return tx.addPassages(agent, name, passages)
}

// DeleteDocument removes a document with its passages.
func (tx *Tx) DeleteDocument(agent, name string) error {
	return tx.deleteDocuments(`agent = $1 AND name = $2`, agent, name)
}

func (tx *Tx) deleteDocuments(where string, args ...any) error {
	deleted, err := tx.change(`DELETE FROM documents WHERE `+where, args...)
	tx.deletedDocuments = tx.deletedDocuments || deleted > 0
	return err
}
