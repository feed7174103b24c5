package tunnel

import (
	"io"
	"net/http"
	"sync"
	"testing"
	"time"
)

// connectAnnouncing starts a connector that answers with its name, and returns
// the way to change its state.
func (r *rig) connectAnnouncing(name string, state State) (set func(...State)) {
	var mu sync.Mutex
	changed := make(chan struct{})
	r.start(Connector{Token: token, Handler: answering(name), State: func() (State, <-chan struct{}) {
		mu.Lock()
		defer mu.Unlock()
		return state, changed
	}})
	pass(time.Second)
	return func(states ...State) {
		for _, next := range states {
			mu.Lock()
			close(changed)
			state, changed = next, make(chan struct{})
			mu.Unlock()
		}
		pass(time.Second)
	}
}

func answering(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, name) }
}

func TestTheNewestConnectorOfTheBestStateIsChosen(t *testing.T) {
	withRig(t, func(r *rig) {
		want := func(name string) {
			r.Helper()
			r.wantAnswer(call(r.Context(), r.link(), ""), name)
		}
		older := r.connectAnnouncing("older", Down)
		want("older") // so that it can give its reason
		older(Ready)
		newer := r.connectAnnouncing("newer", Starting)
		want("older")
		newer(Ready, Down, Ready)
		want("newer")
		newer(Down)
		older(Starting)
		want("older")
		older("from the future")
		want("older")
		older(Down)
		want("newer")
	})
}

func TestAConnectorThatAnnouncesNothingCountsAsReady(t *testing.T) {
	withRig(t, func(r *rig) {
		r.connect(answering("silent"))
		r.connectAnnouncing("broken", Down)
		r.wantAnswer(call(r.Context(), r.link(), ""), "silent")
	})
}

func TestSessionsLeaveAConnectorThatGoesDownButNotOneThatRestarts(t *testing.T) {
	withRig(t, func(r *rig) {
		set := r.connectAnnouncing("only", Ready)
		link, changes := r.link(), r.changes.Load()
		if set(Starting); retired(link) || r.changes.Load() != changes+1 {
			t.Errorf("after a restart: retired %t, with %d changes", retired(link), r.changes.Load()-changes)
		}
		if set(Down); !retired(link) || retired(r.link()) {
			t.Error("going down must retire the old link, and offer a new one")
		}
	})
}
