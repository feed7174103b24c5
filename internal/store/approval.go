package store

import (
	"time"

	"toolgate/internal/tool"
)

// An Approval is a call that waits, or waited, for a person or for its job.
type Approval struct {
	Call
	// Fingerprint is the same for a repeat of the call.
	Fingerprint string
	// Likeness is the same for the same request in any conversation. Twinned is
	// read-only: such a call waits too, or ran shortly before this one was made or since.
	Likeness string
	Twinned  bool
	// KeyHash is of the key that it was made with, and empty if an admin made it.
	KeyHash   string
	ExpiresAt time.Time
	// Address and Definition are digests of the server and the tool that the
	// call was made for. Session is the [tool.Session.State] that it was made in.
	Address, Definition, Session string
	// WholeArguments are what is shown and what runs. They and WholeContext are
	// erased when the call is over.
	WholeArguments, WholeContext string
	// Answerable spells the kinds of question that its caller answers through its task.
	Answerable string
	// Holder is read-only: the replica that stored the call, or that last began to run it.
	Holder string
}

// AddApproval stores a pending call.
func (tx *Tx) AddApproval(a Approval) error {
	if err := tx.SaveCalls(a.Call); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO approvals (call_id, agent, fingerprint, expires_at, size, address, definition, session, context, arguments, likeness, key_hash, answerable)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		a.ID, a.Agent, a.Fingerprint, micros(a.ExpiresAt), len(a.WholeArguments), a.Address, a.Definition, a.Session, a.WholeContext, a.WholeArguments, a.Likeness, a.KeyHash, a.Answerable)
}

func (a *Approval) columns() []any {
	return append(a.Call.columns(), &a.Fingerprint, (*micros)(&a.ExpiresAt), &a.Address, &a.Definition, &a.Session, &a.WholeArguments, &a.WholeContext, &a.Likeness, &a.KeyHash, &a.Answerable, &a.Holder, &a.Twinned)
}

// An ApprovalFilter picks approvals. A field that is left out matches all.
type ApprovalFilter struct {
	ID, Agent, Server string
	Status            tool.Status
	// LiveAt leaves out those that have expired by then.
	LiveAt time.Time
	// After is the id of the last one on the page before.
	After string
}

func (f ApprovalFilter) query() (q query) {
	q.match("id =", f.ID)
	q.match("agent =", f.Agent)
	q.match("server =", f.Server)
	q.match("id >", f.After)
	if f.Status != "" {
		q.match(notOK+" AND status =", string(f.Status))
	}
	if !f.LiveAt.IsZero() {
		q.and("expires_at > " + q.arg(micros(f.LiveAt)))
	}
	return q
}

// approvalRows joins the two tables under names that do not clash.
const approvalRows = ` FROM calls JOIN (SELECT call_id, fingerprint, likeness, key_hash, expires_at, size, address, definition, session, answerable,
	arguments AS whole_arguments, context AS whole_context FROM approvals) AS a ON call_id = id`

// twinned looks ten minutes back from the call's start.
const twinned = `EXISTS (SELECT 1 FROM approvals AS twin CROSS JOIN calls AS its
	WHERE twin.likeness = a.likeness AND twin.call_id <> a.call_id AND its.id = twin.call_id
	AND (twin.finished_at IS NULL OR twin.finished_at > calls.started_at - 600000000 AND its.status IN ('ok', 'unknown')))`

// Approvals returns up to limit approvals, oldest first.
func (tx *Tx) Approvals(f ApprovalFilter, limit int) ([]Approval, error) {
	return tx.approvals(f.query(), `whole_arguments, whole_context`, limit)
}

// BriefApprovals is [Tx.Approvals] for a list that must stay quick: arguments
// of more than maxSize bytes are left unread, and so is their context. Given
// ids, it returns only those.
func (tx *Tx) BriefApprovals(f ApprovalFilter, ids []string, maxSize, limit int) ([]Approval, error) {
	q := f.query()
	if len(ids) > 0 {
		q.and("id IN " + among(&q, ids))
	}
	ifShort := `CASE WHEN size <= ` + q.arg(maxSize) + ` THEN `
	return tx.approvals(q, ifShort+`whole_arguments ELSE '' END, `+ifShort+`whole_context ELSE '' END`, limit)
}

func (tx *Tx) approvals(q query, wholes string, limit int) ([]Approval, error) {
	statement := `SELECT ` + callColumns + `, fingerprint, expires_at, address, definition, session, ` + wholes + `, likeness, key_hash, answerable, replica, ` + twinned +
		approvalRows + q.where() + ` ORDER BY id LIMIT ` + q.arg(limit)
	return list(tx, (*Approval).columns, statement, q.args...)
}

// CountApprovals returns how many approvals match.
func (tx *Tx) CountApprovals(f ApprovalFilter) (int, error) {
	q := f.query()
	return tx.count(`SELECT COUNT(*)`+approvalRows+q.where(), q.args...)
}

// Waiting returns how many calls of an agent wait, and the size of their arguments.
func (tx *Tx) Waiting(agent string) (calls, size int, err error) {
	err = tx.sql.QueryRowContext(tx.ctx, `SELECT COUNT(*), CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM approvals
		WHERE agent = $1 AND finished_at IS NULL`, agent).Scan(&calls, &size)
	return calls, size, err
}

// Repeated returns the id of the call with this fingerprint that has not
// finished, or else of one that finished after collectSince and whose caller
// has not had the outcome. With a zero time, only the first kind counts. A
// request that brings a new key does not repeat a call that has another.
func (tx *Tx) Repeated(fingerprint string, collectSince time.Time, keyed bool) (string, error) {
	return scalar[string](tx, `SELECT call_id FROM approvals
		WHERE fingerprint = $1 AND (finished_at IS NULL OR finished_at > $2 AND NOT collected)
		AND NOT ($3 AND EXISTS (SELECT 1 FROM idempotency_keys AS k WHERE k.call_id = approvals.call_id))
		ORDER BY call_id DESC LIMIT 1`, fingerprint, micros(collectSince), keyed)
}

// Collect records that the caller has had a finished call's outcome.
func (tx *Tx) Collect(id string) error {
	return tx.exec(`UPDATE approvals SET collected = TRUE WHERE call_id = $1 AND finished_at IS NOT NULL AND NOT collected`, id)
}

// A Repeatable says until when an agent's call to a tool may be the repeat of an approval.
type Repeatable struct {
	Agent string
	Tool  tool.Ref
	// Expires is the latest expiry among those approvals.
	Expires time.Time
}

// Repeatables covers the approvals that are open, or finished after a time.
func (tx *Tx) Repeatables(since time.Time) ([]Repeatable, error) {
	return list(tx, func(r *Repeatable) []any { return []any{&r.Agent, &r.Tool.Server, &r.Tool.Name, (*micros)(&r.Expires)} },
		`SELECT a.agent, server, tool, MAX(expires_at) FROM approvals AS a CROSS JOIN calls
		WHERE call_id = id AND (a.finished_at IS NULL OR a.finished_at > $1) GROUP BY a.agent, server, tool`, micros(since))
}

// An Overdue is an open approval that has expired.
type Overdue struct {
	ID                   string
	StartedAt, ExpiresAt time.Time
}

// Overdue returns up to limit of them.
func (tx *Tx) Overdue(now time.Time, limit int) ([]Overdue, error) {
	return list(tx, func(o *Overdue) []any { return []any{&o.ID, (*micros)(&o.StartedAt), (*micros)(&o.ExpiresAt)} },
		`SELECT call_id, started_at, expires_at FROM approvals AS a CROSS JOIN calls
		WHERE a.finished_at IS NULL AND expires_at <= $1 AND call_id = id AND status <> 'running' LIMIT $2`, micros(now), limit)
}

// Orphaned returns the ids of the waiting calls whose agent or server is gone.
func (tx *Tx) Orphaned() ([]string, error) {
	return list(tx, single[string], `SELECT id FROM calls WHERE `+notOK+` AND status IN ('pending', 'approved')
		AND (agent NOT IN (SELECT name FROM agents) OR server NOT IN (SELECT name FROM servers) AND server NOT IN ($1, $2))`,
		tool.PlatformServer, tool.TelegramServer)
}

// Holder returns the replica that holds a call, or "".
func (tx *Tx) Holder(id string) (string, error) {
	return scalar[string](tx, `SELECT replica FROM calls WHERE id = $1`, id)
}

// ServersAwaited returns the servers that approved calls wait for.
func (tx *Tx) ServersAwaited() ([]string, error) {
	return list(tx, single[string], `SELECT DISTINCT server FROM calls WHERE `+notOK+` AND status = 'approved'`)
}

// Abandoned returns the ids of the running calls that are no jobs, and that no
// replica holds. On SQLite that is all of them, so it is for the start.
func (tx *Tx) Abandoned() ([]string, error) {
	return list(tx, single[string], `SELECT id FROM calls WHERE `+notOK+` AND status = 'running'
		AND id NOT IN (SELECT call_id FROM jobs) AND replica NOT IN (SELECT id FROM replicas)`)
}
