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
