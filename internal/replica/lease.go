package replica

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/version"
)

const (
	beatEvery = time.Second
	// leaseFor is how long a replica that has frozen, or is cut off, holds up the
	// others. One whose process has died is found out at once; see [peer.keep].
	leaseFor = 8 * time.Second
	// leaseMargin is how much sooner a lease ends here than in the database.
	leaseMargin = time.Second
	// redialPause comes between tries to reach the database or another replica.
	redialPause = 200 * time.Millisecond
)

var errBehind = fault.New(fault.Unavailable, "This replica has lost its lease on the database, so it may have missed a change of rights. Service returns by itself.")

var errRekeyed = errors.New("the database has another secret key now; restart this replica with that one")

// A lease is a stretch of time in which no change was acknowledged without this replica.
type lease struct {
	term atomic.Pointer[term] // nil while the database is away

	toldLeaving bool // the keeper's own
}

type term struct{ since, until time.Time }

// Lapse says why this replica must refuse calls, or returns nil. In that case a
// snapshot that is taken next holds every change that has been acknowledged.
func (s *Set) Lapse() error {
	if s == nil {
		return nil
	}
	switch t := s.lease.term.Load(); {
	case t == nil:
		return store.ErrAway
	case time.Now().After(t.until):
		return errBehind
	}
	return nil
}

// Settled reports whether the lease has lasted a whole term. After an outage of the
// database, the other replicas have had that long to come back.
func (s *Set) Settled() bool {
	if s == nil {
		return true
	}
	t := s.lease.term.Load()
	return t != nil && s.Lapse() == nil && time.Since(t.since) > leaseFor
}

// keep renews the lease and hears the news until ctx ends, on one line after another.
func (s *Set) keep(ctx context.Context, line *store.Line) {
	defer func() { line.Close(ctx) }()
	for err, told := s.stay(ctx, line), error(nil); ctx.Err() == nil; {
		if s.lease.term.Swap(nil) != nil || errors.Is(err, errRekeyed) && !errors.Is(told, errRekeyed) {
			told = err
			s.logger.Error("calls are refused until this replica has a lease on the database again", "error", err)
		}
		s.db.Sever()
		s.lead.resign()
		line.Close(ctx)
		clock.Sleep(ctx, redialPause)
		if line, err = s.rejoin(ctx); err == nil {
			s.news.miss()
			err = s.stay(ctx, line)
		}
	}
}

// rejoin trusts nothing that it had: the database may have been restored, or given another key.
func (s *Set) rejoin(ctx context.Context) (*store.Line, error) {
	line, err := s.db.OpenLine(ctx)
	if err != nil {
		return nil, err
	}
	var fingerprint string
	err = s.db.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
		if _, err = tx.LockKey(); err == nil { // a rotation may be under way
			fingerprint, err = tx.KeyFingerprint()
		}
		return err
	})
	if err == nil && fingerprint != "" && fingerprint != s.fingerprint {
		err = errRekeyed
	}
	if err == nil {
		err = s.reload(ctx)
	}
	return line, err
}

func (s *Set) stay(ctx context.Context, line *store.Line) error {
	for {
		lapsed := s.Lapse() != nil
		if err := s.beat(ctx, line); err != nil {
			return err
		}
		if lapsed && s.Lapse() == nil {
			s.logger.Info("this replica has a lease again, and calls are served")
		}
		if err := s.listen(ctx, line, time.Now().Add(beatEvery)); err != nil {
			return err
		}
	}
}

// listen hears the news until a time, or until the members have changed.
func (s *Set) listen(ctx context.Context, line *store.Line, until time.Time) error {
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	go func() {
		select {
		case <-s.roll:
			cancel()
		case <-waiting.Done():
		}
	}()
	for {
		notice, err := line.Notice(waiting)
		if waiting.Err() != nil && err != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		s.deliver(notice)
	}
}

// beat renews the lease, and takes the roll.
func (s *Set) beat(ctx context.Context, line *store.Line) error {
	if s.revision.stuck.Load() || s.Lapse() != nil { // a replica that cannot keep up must not hold up the others
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	t := term{since: time.Now()}
	t.until = t.since.Add(leaseFor - leaseMargin)
	patience, cancel := context.WithDeadline(ctx, s.renewBy(t))
	defer cancel()
	kept, err := s.renew(patience, line)
	if err != nil {
		return err
	}
	unbroken := kept && s.Lapse() == nil

	// Read after the renewal's commit: a change either waits for this replica, or is seen here.
	replicas, newest, err := line.Roll(patience)
	if err != nil {
		return err
	}
	s.admit(replicas)
	switch behind := newest > s.revision.loaded.Load(); {
	case unbroken:
		if t.since = s.lease.term.Load().since; behind {
			s.revision.hearer.take(nil)
		}
	case behind:
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	if s.lease.term.Store(&t); !s.Settled() {
		return nil
	}
	expelling, cancel := context.WithDeadline(ctx, t.until)
	defer cancel()
	return s.expelLapsed(expelling, line)
}

// renewBy is when to give up on a database that is silent: as the lease ends.
func (s *Set) renewBy(next term) time.Time {
	if current := s.lease.term.Load(); current != nil && time.Until(current.until) > beatEvery {
		return current.until
	}
	return next.until
}

// renew reports whether the replica was still enrolled, and enrols it if not.
func (s *Set) renew(ctx context.Context, line *store.Line) (kept bool, err error) {
	self := store.Replica{Address: s.address.String(), Version: version.Number, Revision: s.revision.loaded.Load(), Leaving: s.leaving.Err() != nil}
	if kept, err = line.Renew(ctx, self, leaseFor); err != nil {
		return false, err
	}
	if !kept {
		s.lease.term.Store(nil)
		s.lead.resign()
		s.claims.lose(true)
		for _, quota := range s.quotas {
			quota.loseShares()
		}
		if err := line.Enrol(ctx, self, leaseFor); err != nil {
			return false, err
		}
		for _, enrolled := range s.onEnrol {
			enrolled()
		}
	}
	if !kept || self.Leaving != s.lease.toldLeaving {
		s.lease.toldLeaving = self.Leaving
		s.tell(topicMembers, "")
	}
	return kept, nil
}

// OnEnrol has enrolled called whenever the database holds nothing of this
// replica's: at the start, and after it was expelled. It must not block.
func (s *Set) OnEnrol(enrolled func()) {
	if s != nil {
		s.onEnrol = append(s.onEnrol, enrolled)
	}
}
