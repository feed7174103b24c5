package call

import (
	"sync"

	"toolgate/internal/store"
)

// feedBacklog is how far a listener may fall behind. Calls never wait for one.
const feedBacklog = 1024

type feed struct {
	mu        sync.Mutex
	listeners map[chan store.Call]bool
	endings   map[string]*ending // by call
}

// An ending is awaited by the requests that follow one call.
type ending struct {
	reached chan struct{}
	waiters int
}

// await returns a channel that is closed when the call is over, or nil if too many wait for it.
func (f *feed) await(id string) (_ <-chan struct{}, stop func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.endings == nil {
		f.endings = map[string]*ending{}
	}
	e := f.endings[id]
	if e == nil {
		e = &ending{reached: make(chan struct{})}
		f.endings[id] = e
	}
	if e.waiters == maxWaiters {
		return nil, func() {}
	}
	e.waiters++
	return e.reached, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if e.waiters--; e.waiters == 0 && f.endings[id] == e {
			delete(f.endings, id)
		}
	}
}

// Follow delivers each change of a call, after its commit, until stop is
// called. The channel is closed if the listener falls behind.
func (l *Log) Follow() (changes <-chan store.Call, stop func()) {
	f, listener := &l.feed, make(chan store.Call, feedBacklog)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.listeners == nil {
		f.listeners = map[chan store.Call]bool{}
	}
	f.listeners[listener] = true
	return listener, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.listeners, listener)
	}
}

func (f *feed) announce(calls ...store.Call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range calls {
		if e := f.endings[c.ID]; e != nil && c.Status.Final() {
			close(e.reached)
			delete(f.endings, c.ID)
		}
		for listener := range f.listeners {
			select {
			case listener <- c:
			default:
				delete(f.listeners, listener)
				close(listener)
			}
		}
	}
}
