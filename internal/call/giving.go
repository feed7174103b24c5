package call

import (
	"context"
	"maps"
	"sync"
	"time"

	"toolgate/internal/store"
)

// Giving says that a final outcome is on its way to the caller, so that from
// now on the same request is a new call. [Log.Collect] must follow.
func (l *Log) Giving(id string) { l.giving.add(id, time.Now()) }

// Collect stores that the caller has had a final outcome. A process that dies
// before this leaves the outcome for a repeat to collect.
func (l *Log) Collect(ctx context.Context, id string) error {
	err := l.db.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.Collect(id) })
	if err == nil {
		l.giving.stored(id)
	}
	return err
}

// giving knows which outcomes were given while a transaction may not yet see that.
// Stored ones form a chain that only earlier transactions hold, so it goes when they do.
type giving struct {
	mu       sync.Mutex
	unstored map[string]time.Time
	end      *given
}

// A given is one stored outcome, and is empty while it is the chain's end.
type given struct {
	id   string
	next *given
}

func (g *giving) add(id string, now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.unstored == nil {
		g.unstored = map[string]time.Time{}
	}
	g.unstored[id] = now
}

func (g *giving) stored(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.unstored, id)
	if g.end != nil {
		*g.end = given{id, new(given)}
		g.end = g.end.next
	}
}

// mark must be taken before the transaction whose reading [giving.since] corrects.
func (g *giving) mark() *given {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.end == nil {
		g.end = new(given)
	}
	return g.end
}

// since reports whether a call's outcome was given, and that was not stored before the mark.
func (g *giving) since(mark *given, id string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; mark.next != nil; mark = mark.next {
		if mark.id == id {
			return true
		}
	}
	_, found := g.unstored[id]
	return found
}

// forget drops what could not be stored, once no repeat can fetch it.
func (g *giving) forget(now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.unstored, func(_ string, at time.Time) bool { return now.Sub(at) > collectWindow })
}
