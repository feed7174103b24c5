// Package call keeps the one table of calls, which is also the log, and tells
// listeners of its changes. It runs nothing.
package call

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/replica"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// commitSpacing is the most that a call waits for others to share its commit.
const commitSpacing = 2 * time.Millisecond

// A Log records calls.
type Log struct {
	db         *store.DB
	replicas   *replica.Set
	limits     func() config.Limits
	logger     *slog.Logger
	feed       feed
	news       news
	repeatable repeatable
	trouble    trouble
	giving     giving

	coming atomic.Int64 // calls that are on their way to being recorded

	committing  sync.Mutex // held by the leader of the group that is being written
	committedAt time.Time

	mu        sync.Mutex
	gathering *group
}

// A group is the calls that arrive while the commit before them is under way.
type group struct {
	calls []store.Call
	full  chan struct{}
	done  chan struct{}
	err   error
}

// NewLog returns a log, which [Log.Run] and [Log.Keep] keep tidy.
func NewLog(db *store.DB, replicas *replica.Set, limits func() config.Limits, logger *slog.Logger) *Log {
	l := &Log{db: db, replicas: replicas, limits: limits, logger: logger}
	l.listen()
	return l
}

// Expect announces a call that will be recorded, until done is called.
func (l *Log) Expect() (done func()) {
	l.coming.Add(1)
	return func() { l.coming.Add(-1) }
}

// Record returns once the call's row is committed, so that it survives the
// death of the process. Calls that come together share one commit.
//
// [Log.Trouble] never changes an outcome: the final row of a call that
// began before it is written when it can be, and that of a later one is dropped.
func (l *Log) Record(ctx context.Context, c store.Call) error {
	err := l.troubleAt(c.StartedAt)
	if err == nil {
		err = l.join(ctx, c)
	}
	if c.Status.Final() && store.IsTrouble(err) {
		return nil
	}
	return err
}

// join puts a row in the group that is gathering, and waits for its commit.
func (l *Log) join(ctx context.Context, c store.Call) error {
	l.mu.Lock()
	g, leads := l.gathering, l.gathering == nil
	if leads {
		g = &group{full: make(chan struct{}, 1), done: make(chan struct{})}
		l.gathering = g
	}
	if g.calls = append(g.calls, c); 2*len(g.calls) >= int(l.coming.Load()) && len(g.full) == 0 {
		g.full <- struct{}{}
	}
	l.mu.Unlock()

	if leads {
		l.commit(context.WithoutCancel(ctx), g)
	}
	<-g.done
	return g.err
}

func (l *Log) commit(ctx context.Context, g *group) {
	l.committing.Lock()
	defer l.committing.Unlock()
	defer close(g.done)
	l.linger(g)
	l.mu.Lock()
	l.gathering = nil
	l.mu.Unlock()

	defer func() { l.committedAt = time.Now() }()
	if g.err = despiteDeadlock(func() error { return l.db.LogGroup(ctx, g.calls) }); g.err == nil {
		l.announceLogged(g.calls)
	} else if !l.blame(g.err, g.calls...) {
		l.logger.Error("could not write the log of calls", "calls", len(g.calls), "error", g.err)
	}
}

// linger lets a group fill, since a commit costs as much as ten rows. It waits
// only under load: when a commit has just ended, and most calls are still to come.
func (l *Log) linger(g *group) {
	if pause := commitSpacing - time.Since(l.committedAt); pause > 0 {
		select {
		case <-g.full:
		case <-time.After(pause):
		}
	}
}

// Get returns one call of the log.
func (l *Log) Get(ctx context.Context, id string) (store.Call, error) {
	c, err := store.Get(ctx, l.db, func(tx *store.Tx) (*store.Call, error) { return tx.Call(Storable(id)) })
	if err != nil {
		return store.Call{}, fmt.Errorf("read call %s: %w", id, err)
	}
	if c == nil {
		return store.Call{}, NotFound(id)
	}
	return *c, nil
}

// NotFound is the error for a call that does not exist, or is someone else's.
func NotFound(id string) error { return fault.New(fault.NotFound, "There is no call %q.", id) }

// Keep returns as much of a body as the log holds: up to limit bytes.
func Keep(body []byte, limit config.Size) store.Body {
	return store.Body{Text: Storable(string(tool.Clip(body, int(limit)))), Size: len(body)}
}

// Storable replaces what PostgreSQL refuses in text, since one such row would
// fail its whole group. Valid JSON has none of it.
func Storable(text string) string {
	if !utf8.ValidString(text) { // ToValidUTF8 is many times slower to find that out
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ReplaceAll(text, "\x00", "\uFFFD")
}
