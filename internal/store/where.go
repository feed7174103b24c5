package store

import (
	"fmt"
	"strings"
)

// notOK lets SQLite use calls_by_status: it takes a partial index only when a
// query repeats the index's condition.
const notOK = "status <> 'ok'"

// A query gathers the arguments and the conditions of a statement that varies.
type query struct {
	conditions []string
	args       []any
}

// arg returns the placeholder of a new argument.
func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return fmt.Sprintf("$%d", len(q.args))
}

func (q *query) and(condition string) { q.conditions = append(q.conditions, condition) }

// match adds a comparison, such as "agent =", unless its value is left out.
func (q *query) match(comparison, value string) {
	if value != "" {
		q.and(comparison + " " + q.arg(value))
	}
}

func (q *query) where() string {
	return " WHERE " + strings.Join(append(q.conditions, "TRUE"), " AND ")
}

// among returns a parenthesised list of placeholders. It must not be empty.
func among[T any](q *query, values []T) string {
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = q.arg(value)
	}
	return "(" + strings.Join(placeholders, ", ") + ")"
}
