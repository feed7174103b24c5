package store

import (
	"time"

	"toolgate/internal/tool"
)

// One search does no more than this, whatever it finds and however long the log is.
const (
	maxExamined  = 5000
	maxStretches = 40
)

// Found is what one search of the log came to.
type Found struct {
	Calls []Call
	// Next is the Before of the search that goes on from here, or empty at the end.
	Next string
	// GaveUpAt is how far back it had looked, if it stopped before its limit and the end.
	GaveUpAt time.Time
}

// A stretch is a time in which calls may have started. Its end is excluded.
type stretch struct{ since, until time.Time }

// SearchCalls is [Tx.Calls] with a bound on its work, so it may stop early.
func (tx *Tx) SearchCalls(f CallFilter, limit int) (found Found, _ error) {
	stretches, err := tx.stretches(f)
	if err != nil {
		return found, err
	}
	giveUp := func(before string) (Found, error) {
		return Found{found.Calls, before, startOf(before)}, nil
	}
	budget := maxExamined
	for i, s := range stretches {
		if i == maxStretches {
			return giveUp(firstID(callPrefix, s.until))
		}
		part := f.within(s)
		calls, err := tx.examine(part, budget, limit+1-len(found.Calls))
		if err != nil {
			return found, err
		}
		if found.Calls = append(found.Calls, calls...); len(found.Calls) > limit {
			return Found{Calls: found.Calls[:limit], Next: found.Calls[limit-1].ID}, nil
		}
		examined, last, err := tx.reach(part, budget)
		if err != nil {
			return found, err
		}
		if budget -= examined; budget == 0 {
			return giveUp(last)
		}
	}
	return found, nil
}

// within narrows the filter's period. It leaves one upper bound, since SQLite
// enters an index by only one.
func (f CallFilter) within(s stretch) CallFilter {
	if s.since.After(f.Since) {
		f.Since = s.since
	}
	for _, until := range []time.Time{f.Until, s.until} {
		if id := firstID(callPrefix, until); !until.IsZero() && (f.Before == "" || id < f.Before) {
			f.Before = id
		}
	}
	f.Until = time.Time{}
	return f
}

// stretches returns where to look, newest first. For a conversation or a tool
// that is what has not been summarised, and then where the summaries have it.
func (tx *Tx) stretches(f CallFilter) ([]stretch, error) {
	if kept := f.Summarised(); kept.Conversation == "" && kept.Tool == "" {
		return []stretch{{}}, nil
	}
	until, err := tx.summarisedUntil()
	if err != nil {
		return nil, err
	}
	latest := until.Add(-time.Microsecond)
	if before := f.within(stretch{}).Before; before != "" && startOf(before).Before(latest) {
		latest = startOf(before)
	}
	older, err := list(tx, func(s *stretch) []any { return []any{(*micros)(&s.since), (*micros)(&s.until)} },
		`SELECT first_at, CASE WHEN last_at < $4 THEN last_at + 1 ELSE $4 END FROM call_summaries
		WHERE subject = $1 AND slot BETWEEN $2 AND $3 ORDER BY slot DESC LIMIT $5`,
		f.subject(), slotOf(f.Since), slotOf(latest), until.UnixMicro(), maxStretches)
	return append([]stretch{{since: until}}, older...), err
}

// indexed returns as much of the filter as one index answers alone.
func (f CallFilter) indexed() CallFilter {
	kept := CallFilter{ID: f.ID, Since: f.Since, Until: f.Until, Before: f.Before}
	switch {
	case f.NeedsLook:
		kept.Status = tool.Unknown
	case f.Status != "" && f.Status != tool.OK:
		kept.Status = f.Status
	case f.Server != "":
		kept.Server = f.Server
	default:
		kept.Agent = f.Agent
	}
	return kept
}

// examine returns up to limit matches from among the index's newest budget calls.
func (tx *Tx) examine(f CallFilter, budget, limit int) ([]Call, error) {
	q, columns := f.indexed().query(), "id, agent, conversation, server, tool, status"
	if f.NeedsLook {
		columns += ", needs_look" // it lies behind the bodies, so it costs more to read
	}
	candidates := `SELECT ` + columns + ` FROM calls` + q.where() + ` ORDER BY id DESC LIMIT ` + q.arg(budget)
	q.conditions = nil
	f.narrow(&q)
	matches := `SELECT id FROM (` + candidates + `) AS candidates` + q.where() + ` ORDER BY id DESC LIMIT ` + q.arg(limit)
	return list(tx, (*Call).columns, `SELECT `+callColumns+` FROM calls WHERE id IN (`+matches+`) ORDER BY id DESC`, q.args...)
}

// reach returns how many calls examine has to choose from, and the oldest of them.
func (tx *Tx) reach(f CallFilter, budget int) (calls int, oldest string, err error) {
	q := f.indexed().query()
	statement := `SELECT COUNT(*), COALESCE(MIN(id), '') FROM (SELECT id FROM calls` + q.where() + ` ORDER BY id DESC LIMIT ` + q.arg(budget) + `) AS candidates`
	err = tx.sql.QueryRowContext(tx.ctx, statement, q.args...).Scan(&calls, &oldest)
	return calls, oldest, err
}
