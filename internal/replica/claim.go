package replica

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"toolgate/internal/clock"
)

// lockPause comes between tries at a lock that another replica has.
const lockPause = 50 * time.Millisecond

// A Claim says who has a name. The zero one is this replica's, for good.
type Claim struct {
	// Owner is the replica that has the name, or "" if it is this one.
	Owner string

	set     *Set
	holding *holding
}

// Ours reports whether this replica had the name when it asked.
func (c Claim) Ours() bool { return c.Owner == "" }

// Lost is closed if this replica no longer has the name: it is handing over, or was expelled.
func (c Claim) Lost() <-chan struct{} {
	if c.holding == nil {
		return nil
	}
	return c.holding.lost
}

// Held reports whether this replica has the name still.
func (c Claim) Held() bool {
	select {
	case <-c.Lost():
		return false
	default:
		return c.Ours()
	}
}

// Release must be called once for each claim. After the last, the name is free.
func (c Claim) Release() {
	if c.holding != nil && c.set.claims.release(c.holding) {
		c.set.untidy.raise()
	}
}

// claims are the names that this replica has, or is asking for.
type claims struct {
	mu     sync.Mutex
	held   map[string]*holding
	turn   int64    // of the latest
	unused []string // still ours in the database
}

type holding struct {
	name  string
	users int
	kept  bool // it is not handed over
	lost  chan struct{}

	asked chan struct{} // closed once owner and err are set
	owner string
	err   error
}

// Claim gives a name to this replica, unless another has it. One that is handing
// over, or is unreached, takes none, and names a replica that would.
func (s *Set) Claim(ctx context.Context, name string) (Claim, error) {
	switch {
	case s == nil:
		return Claim{}, nil
	case !s.HandingOver() && s.Unreached() == nil || s.claims.has(name):
		return s.claim(ctx, name, false)
	}
	owner, err := s.db.Owner(ctx, name)
	if owner == s.id { // it has been given up, and the next replica must not find it still ours
		err = s.db.Unclaim(ctx, []string{name}, math.MaxInt64)
	}
	if staying := s.members.Load().staying; (owner == "" || owner == s.id) && len(staying) > 0 {
		owner = highest(name, staying)
	}
	return Claim{Owner: cmp.Or(owner, s.id)}, err
}

// Keep is [Set.Claim] for a name that is not handed over.
func (s *Set) Keep(ctx context.Context, name string) (Claim, error) {
	if s == nil {
		return Claim{}, nil
	}
	return s.claim(ctx, name, true)
}

// Lock waits until it can keep a name. It does not keep out this replica's own goroutines.
func (s *Set) Lock(ctx context.Context, name string) (unlock func(), _ error) {
	for {
		if c, err := s.Keep(ctx, name); err != nil || c.Ours() {
			return c.Release, err
		}
		if !clock.Sleep(ctx, lockPause) {
			return nil, context.Cause(ctx)
		}
	}
}

// claim asks the database once, however many come for a name together.
func (s *Set) claim(ctx context.Context, name string, kept bool) (Claim, error) {
	h, turn := s.claims.use(name, kept)
	if turn > 0 {
		h.owner, h.err = s.db.Claim(context.WithoutCancel(ctx), name, turn)
		if h.owner != s.id {
			s.claims.forget(h)
		}
		close(h.asked)
	}
	<-h.asked
	if h.owner != s.id {
		return Claim{Owner: cmp.Or(h.owner, s.id)}, h.err
	}
	return Claim{set: s, holding: h}, nil
}

// use returns a turn if the caller must ask the database.
func (c *claims) use(name string, kept bool) (_ *holding, turn int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[name] == nil {
		c.turn++
		c.held[name], turn = &holding{name: name, kept: kept, lost: make(chan struct{}), asked: make(chan struct{})}, c.turn
	}
	c.held[name].users++
	return c.held[name], turn
}

func (c *claims) has(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held[name] != nil
}

// forget drops a name that was not given. One whose answer was lost may have been, and is freed.
func (c *claims) forget(h *holding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[h.name] == h {
		delete(c.held, h.name)
	}
	if h.err != nil && len(c.unused) < maxKeys {
		c.unused = append(c.unused, h.name)
	}
}

// release reports whether that was the last use.
func (c *claims) release(h *holding) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h.users--; h.users > 0 || c.held[h.name] != h {
		return false
	}
	delete(c.held, h.name)
	c.unused = append(c.unused, h.name)
	return true
}

// lose gives up the claims, whoever uses them.
func (c *claims) lose(evenKept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, h := range c.held {
		if evenKept || !h.kept {
			close(h.lost)
			delete(c.held, name)
			c.unused = append(c.unused, name)
		}
	}
}

// unclaim frees the unused names in the database. One that is claimed again
// meanwhile has a later turn, and stays.
func (s *Set) unclaim(ctx context.Context) error {
	c := &s.claims
	c.mu.Lock()
	names, turn := slices.DeleteFunc(c.unused, func(name string) bool { return c.held[name] != nil }), c.turn
	c.unused = nil
	c.mu.Unlock()
	if len(names) == 0 {
		return nil
	}
	err := s.db.Unclaim(ctx, names, turn)
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unused = append(c.unused, names...)
	}
	return err
}
