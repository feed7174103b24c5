package store

import (
	"time"

	"toolgate/internal/tool"
)

const countCallsSQL = `INSERT INTO call_counts (server, day, tool, status, calls, last_at) VALUES ($1, $2, $3, $4, $5, $6)
	ON CONFLICT (server, day, tool, status) DO UPDATE SET calls = call_counts.calls + excluded.calls,
		last_at = CASE WHEN excluded.last_at > call_counts.last_at THEN excluded.last_at ELSE call_counts.last_at END`

// tally adds the finished calls to their tools' daily counts.
func (tx *Tx) tally(calls []Call) error {
	type bucket struct {
		tool   tool.Ref
		day    int64
		status tool.Status
	}
	type sum struct{ calls, last int64 }
	tallies := map[bucket]sum{}
	for i := range calls {
		if c := &calls[i]; c.Status.Final() && c.Tool.Server != "" {
			b := bucket{c.Tool, dayOf(c.FinishedAt), c.Status}
			tallies[b] = sum{tallies[b].calls + 1, max(tallies[b].last, c.FinishedAt.UnixMicro())}
		}
	}
	add := tx.sql.StmtContext(tx.ctx, tx.db.countCalls)
	defer add.Close()
	for b, t := range tallies {
		if _, err := add.ExecContext(tx.ctx, b.tool.Server, b.day, b.tool.Name, b.status, t.calls, t.last); err != nil {
			return err
		}
	}
	return nil
}

func dayOf(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

// Usage is how much a server has been called.
type Usage struct {
	LastCallAt, LastSuccessAt time.Time
	// Week counts each tool's calls of today and the six days before, in UTC.
	Week map[string]int
}

// Usage returns the usage of one server as of now.
func (tx *Tx) Usage(server string, now time.Time) (Usage, error) {
	usage, err := first(tx, func(u *Usage) []any { return []any{(*micros)(&u.LastCallAt), (*micros)(&u.LastSuccessAt)} },
		`SELECT MAX(last_at), MAX(last_at) FILTER (WHERE status = 'ok') FROM call_counts WHERE server = $1`, server)
	if err != nil {
		return Usage{}, err
	}
	type row struct {
		tool  string
		calls int
	}
	rows, err := list(tx, func(r *row) []any { return []any{&r.tool, &r.calls} },
		`SELECT tool, CAST(SUM(calls) AS BIGINT) FROM call_counts WHERE server = $1 AND day > $2 GROUP BY tool`, server, dayOf(now)-7)
	usage.Week = make(map[string]int, len(rows))
	for _, r := range rows {
		usage.Week[r.tool] = r.calls
	}
	return *usage, err
}
