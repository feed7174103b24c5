package call

import (
	"context"
	"fmt"
	"strings"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A stored call moves along these lines and no others:
//
//	pending  → approved, rejected, expired, withdrawn, denied
//	approved → running, rejected, expired, withdrawn, denied
//	running  → ok, error, unknown; or back to approved if it provably never left
//
// Each move is one guarded write, so of those that race exactly one wins.

// expireTogether keeps one transaction of expiries short.
const expireTogether = 200

// beforeRejection parts the gateway's words from those of the person who rejected a call.
const beforeRejection = " Their reason: "

// Orphaned is the reason of a call that [Log.DenyOrphans] has ended.
const Orphaned = "The agent or the server of this call was removed, so it did not run."

func waiting() []tool.Status { return []tool.Status{tool.Pending, tool.Approved} }

// Approve decides a pending call. It runs nothing. A call that is decided
// already, or has expired, is a [fault.Conflict].
func (l *Log) Approve(ctx context.Context, id, by string) error {
	return l.decide(ctx, store.Move{ID: id, To: tool.Approved, DecidedBy: by}, "")
}

// Reject is like [Log.Approve]. The reason, if there is one, reaches the model.
func (l *Log) Reject(ctx context.Context, id, by, reason string) error {
	told := "A person rejected this call, so it did not run. Do not repeat it as it is."
	if reason != "" {
		told += beforeRejection + reason
	}
	return l.decide(ctx, store.Move{ID: id, To: tool.Rejected, DecidedBy: by, Reason: told}, reason)
}

// RejectionOf returns the reason that was given to [Log.Reject], or "".
func RejectionOf(c store.Call) string {
	_, reason, _ := strings.Cut(c.Reason, beforeRejection)
	return reason
}

func (l *Log) decide(ctx context.Context, m store.Move, detail string) error {
	m.From, m.Unexpired = []tool.Status{tool.Pending}, true
	return l.moveOrExplain(ctx, m, func(tx *store.Tx, c store.Call) error {
		return tx.Audit(m.DecidedBy, "call."+string(m.To), c.ID, strings.TrimSpace(fmt.Sprintf("%s by %s\n%s", c.Tool, c.Agent, detail)))
	})
}

// Cancel rejects a call that was approved and has not started.
func (l *Log) Cancel(ctx context.Context, id, by string) error {
	m := store.Move{ID: id, From: []tool.Status{tool.Approved}, To: tool.Rejected, DecidedBy: by, Reason: "A person took back this call's approval, so it did not run."}
	return l.moveOrExplain(ctx, m, func(tx *store.Tx, c store.Call) error {
		return tx.Audit(by, "call.rejected", c.ID, fmt.Sprintf("%s by %s\nIts approval was taken back.", c.Tool, c.Agent))
	})
}

// Withdraw takes back a call that has not started.
func (l *Log) Withdraw(ctx context.Context, id, by string) error {
	m := store.Move{ID: id, From: waiting(), To: tool.Withdrawn, Reason: "The caller withdrew this call, so it did not run."}
	return l.moveOrExplain(ctx, m, func(tx *store.Tx, c store.Call) error {
		return tx.Audit(by, "call.withdrawn", c.ID, fmt.Sprintf("%s by %s", c.Tool, c.Agent))
	})
}

// Deny ends waiting calls that may no longer run.
func (l *Log) Deny(ctx context.Context, reason string, ids ...string) ([]store.Call, error) {
	return l.move(ctx, nil, movesOf(ids, store.Move{From: waiting(), To: tool.Denied, Reason: reason})...)
}

// Start claims an approved call for its one run, and reports whether it won.
func (l *Log) Start(ctx context.Context, id string) (bool, error) {
	moved, err := l.move(ctx, nil, store.Move{ID: id, From: []tool.Status{tool.Approved}, To: tool.Running, Unexpired: true})
	l.doubt(err, requeuing(id))
	return len(moved) > 0, err
}

// Requeue gives back the claim on a call that provably never left.
func (l *Log) Requeue(ctx context.Context, id string) error {
	if _, err := l.move(ctx, nil, requeuing(id)); !l.doubt(err, requeuing(id)) {
		return err
	}
	return nil
}

func requeuing(id string) store.Move {
	return store.Move{ID: id, From: []tool.Status{tool.Running}, To: tool.Approved, Ours: true}
}

// Finish stores how a running call ended: as its row has it, and whole.
func (l *Log) Finish(ctx context.Context, row store.Call, outcome Outcome) error {
	m := store.Move{
		ID: row.ID, From: []tool.Status{tool.Running}, To: row.Status, Reason: row.Reason, Result: row.Result, NeedsLook: row.NeedsLook,
		Whole: &store.Whole{Reason: Storable(outcome.Reason), Result: Storable(string(outcome.Result))},
	}
	_, err := l.move(ctx, freeKeys, m)
	return err
}

// freeKeys lets the keys of a call that never left be tried again.
func freeKeys(tx *store.Tx, c store.Call) error {
	if c.Status == tool.Unavailable || c.Status == tool.Limited || c.Status == tool.Withdrawn {
		return tx.FreeIdempotencyKeys(c.ID)
	}
	return nil
}

// Expire ends the waiting calls whose time is up, and returns them.
func (l *Log) Expire(ctx context.Context, now time.Time) (expired []store.Call, _ error) {
	for {
		overdue, err := store.Get(ctx, l.db, func(tx *store.Tx) ([]store.Overdue, error) { return tx.Overdue(now, expireTogether) })
		if err != nil {
			return expired, err
		}
		var moves []store.Move
		for _, o := range overdue {
			bound := fmt.Sprintf(" It waited past its approval_timeout of %v. Tell the user, and call again only if they still want it.", config.Duration(o.ExpiresAt.Sub(o.StartedAt)))
			moves = append(moves,
				store.Move{ID: o.ID, From: []tool.Status{tool.Pending}, To: tool.Expired, Reason: "Nobody decided on this call in time, so it did not run." + bound},
				store.Move{ID: o.ID, From: []tool.Status{tool.Approved}, To: tool.Expired, Reason: "This call was approved, but its server did not return in time, so it did not run." + bound})
		}
		moved, err := l.move(ctx, nil, moves...)
		if expired = append(expired, moved...); err != nil || len(overdue) < expireTogether {
			return expired, err
		}
	}
}

// DenyOrphans ends the waiting calls whose agent or server is gone, so that a
// later one of the same name inherits none. It returns them.
func (l *Log) DenyOrphans(ctx context.Context) ([]store.Call, error) {
	ids, err := store.Get(ctx, l.db, (*store.Tx).Orphaned)
	if err != nil {
		return nil, err
	}
	return l.Deny(ctx, Orphaned, ids...)
}

// Recover takes a first look at the disk, and settles the calls that were running
// when the last process died. Jobs go on.
func (l *Log) Recover(ctx context.Context) error {
	l.look(ctx)
	if err := l.settleAbandoned(ctx); err != nil {
		return err
	}
	return l.recallRepeatable(ctx)
}

func (l *Log) settleAbandoned(ctx context.Context) error {
	ids, err := store.Get(ctx, l.db, (*store.Tx).Abandoned)
	if err != nil {
		return fmt.Errorf("find the calls that were running: %w", err)
	}
	abandoned, err := l.move(ctx, nil, movesOf(ids, store.Move{
		From: []tool.Status{tool.Running}, To: tool.Unknown, NeedsLook: true,
		Reason: "The gateway stopped before the answer came. The call may have run: check before repeating it.",
	})...)
	if err != nil {
		return fmt.Errorf("settle the calls that were running: %w", err)
	}
	for _, c := range abandoned {
		l.logger.Warn("a call was running when the gateway stopped; its outcome is unknown", "call_id", c.ID, "tool", c.Tool.String())
	}
	return nil
}

// Dismiss records that someone has looked into an unknown outcome.
func (l *Log) Dismiss(ctx context.Context, id, by string) error {
	var dismissed *store.Call
	err := l.write(ctx, func(tx *store.Tx) (err error) {
		if dismissed, err = tx.Dismiss(Storable(id)); dismissed == nil {
			return err
		}
		return tx.Audit(by, "call.dismissed", id, fmt.Sprintf("%s by %s", dismissed.Tool, dismissed.Agent))
	})
	if err == nil && dismissed != nil {
		l.announce(*dismissed)
	}
	return err
}

// moveOrExplain makes one move, or says what the call's status is instead.
func (l *Log) moveOrExplain(ctx context.Context, m store.Move, with func(*store.Tx, store.Call) error) error {
	m.ID = Storable(m.ID)
	if moved, err := l.move(ctx, with, m); err != nil || len(moved) > 0 {
		return err
	}
	c, err := l.Get(ctx, m.ID)
	switch {
	case err != nil:
		return err
	case c.DecidedBy != "" && m.Unexpired && c.Status != tool.Pending:
		return fault.New(fault.Conflict, "%s has decided this call already; its status is %s.", c.DecidedBy, c.Status)
	case c.Status == tool.Expired, c.Status == tool.Pending && m.Unexpired:
		return fault.New(fault.Conflict, "The call can no longer be %s: its status is expired. It waited past its approval_timeout; if it is still wanted, the agent must call again.", m.To)
	}
	return fault.New(fault.Conflict, "The call can no longer be %s: its status is %s.", m.To, c.Status)
}

// move commits the moves that win, each with whatever with adds, so that they
// survive a power cut.
func (l *Log) move(ctx context.Context, with func(*store.Tx, store.Call) error, moves ...store.Move) (moved []store.Call, _ error) {
	if len(moves) == 0 {
		return nil, nil
	}
	err := l.write(ctx, func(tx *store.Tx) error {
		moved = nil // after a deadlock it begins again
		for _, m := range moves {
			m.At = time.Now()
			c, err := tx.Move(m)
			if c != nil && err == nil && with != nil {
				err = with(tx, *c)
			}
			if err != nil {
				return fmt.Errorf("make call %s %s: %w", m.ID, m.To, err)
			}
			if c != nil {
				moved = append(moved, *c)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.announceMoves(moved)
	return moved, nil
}

func movesOf(ids []string, m store.Move) []store.Move {
	moves := make([]store.Move, len(ids))
	for i, id := range ids {
		m.ID = id
		moves[i] = m
	}
	return moves
}
