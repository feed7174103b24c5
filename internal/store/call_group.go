package store

import (
	"context"
	"slices"

	"github.com/pressly/goose/v3"
)

const logGroupSQL = `WITH saved AS (INSERT INTO calls (` + callColumns + `, replica)
		SELECT * FROM unnest($1::TEXT[], $2::TEXT[], $3::TEXT[], $4::TEXT[], $5::TEXT[], $6::TEXT[], $7::TEXT[], $8::TEXT[], $9::TEXT[],
			$10::TEXT[], $11::BIGINT[], $12::TEXT[], $13::BIGINT[], $14::TEXT[], $15::BIGINT[],
			$16::TEXT[], $17::TEXT[], $18::BOOLEAN[], $19::BIGINT[], $20::BIGINT[], $21::BIGINT[], $22::TEXT[])` + finishCall + `)
	INSERT INTO call_counts (server, day, tool, status, calls, last_at)
		SELECT * FROM unnest($23::TEXT[], $24::BIGINT[], $25::TEXT[], $26::TEXT[], $27::BIGINT[], $28::BIGINT[])` + addToCount

// LogGroup commits [Tx.SaveCalls] of different calls. On PostgreSQL that is one
// statement: it takes one round trip, and a replica that freezes holds no lock.
func (db *DB) LogGroup(ctx context.Context, calls []Call) error {
	if db.dialect != goose.DialectPostgres || slices.ContainsFunc(calls, Call.endedLate) {
		return db.WriteUnsynced(ctx, func(tx *Tx) error { return tx.SaveCalls(calls...) })
	}
	rows := make([][]any, len(calls))
	for i := range calls {
		rows[i] = calls[i].values(db.replica)
	}
	_, err := db.change(ctx, logGroupSQL, append(transpose(rows, len(rows[0])), transpose(countsOf(calls), countColumns)...)...)
	return err
}

// transpose returns each column of some rows as an array.
func transpose(rows [][]any, width int) []any {
	columns := make([]any, width)
	for i := range columns {
		column := make([]any, len(rows))
		for j, row := range rows {
			column[j] = row[i]
		}
		columns[i] = column
	}
	return columns
}
