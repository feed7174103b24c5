package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"time"

	"toolgate/internal/store"
)

const (
	// seededSpan stays inside the log's retention.
	seededSpan = 29 * 24 * time.Hour
	// seedTogether keeps each write short enough for the gateway to wait out.
	seedTogether = 50_000
)

// seedCallsSQL writes the calls numbered ?1 to ?2, from the time ?3 and ?4 apart,
// to ?5 servers of ?6 tools, from ?7 agents. A conversation is ten calls to three
// tools of one server. A third go to the first server, and one call in 23 fails.
const seedCallsSQL = `WITH RECURSIVE numbers(n) AS (SELECT ?1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?2),
	drawn AS (SELECT n, ?3 + n * ?4 AS at, n / 10 AS chat, n / 10 * 2654435761 % 1000003 AS luck FROM numbers)
	INSERT INTO calls (id, agent, admin, conversation, door, server, tool, status, reason,
		arguments, arguments_size, result, result_size, started_at, finished_at)
	SELECT printf('call_%014x%026d', at, n), 'agent-' || (luck / 7 % ?7), '', 'chat-' || chat, 'mcp',
		'server-' || IIF(chat % 3 = 0, 0, luck % ?5), 'tool_' || (2 + (luck / 1000 + n % 3) % (?6 - 2)), IIF(n % 23 = 0, 'error', 'ok'), '',
		printf('{"text":"%089d"}', n), 100, printf('{"content":[{"type":"text","text":"%061d"}]}', n), 100, at, at + 2000 + luck % 90000
	FROM drawn`

const seedCountsSQL = `INSERT INTO call_counts (server, day, tool, status, calls, last_at)
	SELECT server, finished_at / 86400000000, tool, status, COUNT(*), MAX(finished_at) FROM calls GROUP BY 1, 2, 3, 4`

// seedLog fills a running gateway's log, oldest first, and says what that took.
// The rows are made inside SQLite, which is several times as quick as sending
// them; their summaries are made by the gateway's own code.
func seedLog(ctx context.Context, file string, o options) (_ string, err error) {
	log.Printf("logging %s calls", whole(o.logged))
	began := time.Now()
	if err := writeCalls(ctx, file, o); err != nil {
		return "", fmt.Errorf("seed the log: %w", err)
	}
	written := time.Now()
	db, err := store.OpenSQLite(ctx, file)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for more := true; more; {
		if more, err = db.Summarise(ctx, time.Now()); err != nil {
			return "", fmt.Errorf("summarise the log: %w", err)
		}
	}
	return fmt.Sprintf("The log took %s s to write and %s s to summarise.", whole(written.Sub(began).Seconds()), whole(time.Since(written).Seconds())), nil
}

func writeCalls(ctx context.Context, file string, o options) (err error) {
	db, err := sql.Open("sqlite", file+"?_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)&_pragma=cache_size(-200000)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	start, apart := time.Now().Add(-seededSpan).UnixMicro(), seededSpan.Microseconds()/int64(o.logged)
	for n := 0; n < o.logged; n += seedTogether {
		if _, err := db.ExecContext(ctx, seedCallsSQL, n, min(n+seedTogether, o.logged)-1, start, apart, o.servers, toolsPerServer, consoleAgents); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, seedCountsSQL)
	return err
}
