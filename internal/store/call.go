package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"toolgate/internal/tool"
)

// A Call is one row of the log.
type Call struct {
	ID string
	// Agent is empty for an admin's own call, and Admin for an agent's.
	Agent, Admin string
	Conversation string
	Door         string
	Tool         tool.Ref
	Status       tool.Status
	// Reason is the gateway's own explanation, where the tool gave no result.
	Reason            string
	Arguments, Result Body
	StartedAt         time.Time
	FinishedAt        time.Time
}

// A Body is as much of the arguments or of a result as the log keeps.
type Body struct {
	Text string
	// Size is the length of the whole, in bytes.
	Size int
}

// Whole reports whether nothing was cut or left out.
func (b Body) Whole() bool { return b.Size > 0 && len(b.Text) == b.Size }

// NewCallID returns an unguessable id that sorts by the time given.
func NewCallID(start time.Time) string { return firstCallID(start) + strings.ToLower(rand.Text()) }

func firstCallID(at time.Time) string { return fmt.Sprintf("call_%014x", max(at.UnixMicro(), 0)) }

const callColumns = `id, agent, admin, conversation, door, server, tool, status, reason,
	arguments, arguments_size, result, result_size, started_at, finished_at`

func (c *Call) columns() []any {
	return []any{
		&c.ID, &c.Agent, &c.Admin, &c.Conversation, &c.Door, &c.Tool.Server, &c.Tool.Name, &c.Status, &c.Reason,
		&c.Arguments.Text, &c.Arguments.Size, &c.Result.Text, &c.Result.Size, (*micros)(&c.StartedAt), (*micros)(&c.FinishedAt),
	}
}

const saveCallSQL = `INSERT INTO calls (` + callColumns + `)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
	ON CONFLICT (id) DO UPDATE SET status = excluded.status, reason = excluded.reason,
		result = excluded.result, result_size = excluded.result_size, finished_at = excluded.finished_at`

// SaveCalls logs new calls and finishes running ones, in one commit.
func (db *DB) SaveCalls(ctx context.Context, calls []Call) error {
	return db.WriteUnsynced(ctx, func(tx *Tx) error {
		save := tx.sql.StmtContext(ctx, db.saveCall)
		defer save.Close()
		for i := range calls {
			if _, err := save.ExecContext(ctx, calls[i].columns()...); err != nil {
				return err
			}
		}
		return db.count(tx, calls)
	})
}

// AbandonRunningCalls makes unknown the calls whose process died, and returns them.
func (db *DB) AbandonRunningCalls(ctx context.Context, reason string, at time.Time) (abandoned []Call, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		abandoned, err = list(tx, (*Call).columns, `UPDATE calls SET status = 'unknown', reason = $1, finished_at = $2
			WHERE status = 'running' AND status <> 'ok' RETURNING `+callColumns, reason, micros(at))
		if err != nil {
			return err
		}
		return db.count(tx, abandoned)
	})
	return abandoned, err
}

// A CallFilter picks calls from the log. A field that is left out matches all.
type CallFilter struct {
	ID, Agent, Conversation, Server, Tool string
	Status                                tool.Status
	// Since and Until bound the start of the call; Until is excluded.
	Since, Until time.Time
	// Before is the id of the last call on the page before.
	Before string
}

// Calls returns up to limit calls, newest first.
func (tx *Tx) Calls(f CallFilter, limit int) ([]Call, error) {
	conditions, args := []string{"TRUE"}, []any{limit}
	where := func(condition, value string) {
		if value != "" {
			args = append(args, value)
			conditions = append(conditions, fmt.Sprintf("%s $%d", condition, len(args)))
		}
	}
	where("id =", f.ID)
	where("id <", f.Before)
	where("agent =", f.Agent)
	where("conversation =", f.Conversation)
	where("server =", f.Server)
	where("tool =", f.Tool)
	where("status =", string(f.Status))
	if f.Status != "" && f.Status != tool.OK {
		conditions = append(conditions, "status <> 'ok'") // SQLite uses a partial index only when told its condition
	}
	if !f.Since.IsZero() {
		where("id >=", firstCallID(f.Since))
	}
	if !f.Until.IsZero() {
		where("id <", firstCallID(f.Until))
	}
	return list(tx, (*Call).columns,
		`SELECT `+callColumns+` FROM calls WHERE `+strings.Join(conditions, " AND ")+` ORDER BY id DESC LIMIT $1`, args...)
}

// Call returns nil if the log has no call with that id.
func (tx *Tx) Call(id string) (*Call, error) {
	return first(tx, (*Call).columns, `SELECT `+callColumns+` FROM calls WHERE id = $1`, id)
}

// DeleteOldCalls deletes up to limit finished calls that started before a
// time, and returns how many.
func (tx *Tx) DeleteOldCalls(before time.Time, limit int) (int, error) {
	return tx.change(`DELETE FROM calls WHERE id IN
		(SELECT id FROM calls WHERE id < $1 AND finished_at IS NOT NULL ORDER BY id LIMIT $2)`, firstCallID(before), limit)
}
