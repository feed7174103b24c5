package mcpserve

import (
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// An Errand names something that a session can call off from another request.
type Errand struct{ session, id string }

// ErrandOf gives one name to every spelling of an id, and keeps 1 apart from "1".
// A nil id stands for the session's own stream.
func ErrandOf(session string, id jsontext.Value) Errand {
	if id.Kind() == '"' {
		id = rawjson.Quote(rawjson.Unquote(id))
	}
	return Errand{session, string(id)}
}

// Errands are those under way. The zero value is ready for concurrent use.
type Errands struct {
	mu      sync.Mutex
	cancels map[Errand]*func()
}

// Begin has [Errands.Cancel] call cancel, until done is called or the errand begins again.
func (u *Errands) Begin(e Errand, cancel func()) (done func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.cancels == nil {
		u.cancels = map[Errand]*func(){}
	}
	u.cancels[e] = &cancel
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.cancels[e] == &cancel {
			delete(u.cancels, e)
		}
	}
}

// Cancel calls off the errand, if it is under way.
func (u *Errands) Cancel(e Errand) {
	u.mu.Lock()
	cancel := u.cancels[e]
	u.mu.Unlock()
	if cancel != nil {
		(*cancel)()
	}
}
