package mcp

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/door"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// streamAfter is how long a reply may be silent before its headers go out.
const streamAfter = time.Second

// A reply is plain JSON if the answer comes soon and alone, and turns into an
// event stream when there is progress to tell or a silence to fill.
type reply struct {
	w         http.ResponseWriter
	canStream bool

	mu       sync.Mutex // held across writes, which come from the call and from the timer
	stream   *door.Stream
	ticker   *time.Timer
	finished bool
}

func newReply(w http.ResponseWriter, r *http.Request) *reply {
	accept := strings.Join(r.Header.Values("Accept"), ",")
	return &reply{w: w, canStream: strings.Contains(accept, mcpwire.EventStream)}
}

// keepAlive fills the silence until the reply is finished.
func (r *reply) keepAlive(every time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.canStream || r.ticker != nil {
		return
	}
	r.ticker = time.AfterFunc(min(every, streamAfter), func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.finished {
			r.streamLocked().KeepAlive()
			r.ticker.Reset(every)
		}
	})
}

// open makes the reply a stream now, whatever the caller said it accepts.
func (r *reply) open() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.canStream = true
	r.streamLocked()
}

// notify sends a notification ahead of the answer, if the caller takes streams.
func (r *reply) notify(method string, params rawjson.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.canStream && !r.finished {
		r.sendLocked(mcpwire.Message{Method: method, Params: params})
	}
}

// finish sends the answer. On a stream the status has already gone out as 200.
func (r *reply) finish(status int, response mcpwire.Message) {
	r.end([]mcpwire.Message{response}, func() { door.Write(r.w, status, "application/json", response.Encode()) })
}

func (r *reply) finishBatch(responses []mcpwire.Message) {
	if len(responses) == 0 {
		r.accept()
		return
	}
	r.end(responses, func() {
		encoded := make([]jsontext.Value, len(responses))
		for i, response := range responses {
			encoded[i] = response.Encode()
		}
		door.Write(r.w, http.StatusOK, "application/json", rawjson.Array(encoded...))
	})
}

// accept finishes the reply to a message that asks for none.
func (r *reply) accept() { r.end(nil, func() { r.w.WriteHeader(http.StatusAccepted) }) }

// abandon finishes the reply with no answer, as a stream that has ended.
func (r *reply) abandon() { r.end(nil, func() { r.streamLocked() }) }

func (r *reply) end(responses []mcpwire.Message, writePlain func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	if r.ticker != nil {
		r.ticker.Stop()
	}
	if r.stream == nil {
		writePlain()
		return
	}
	for _, response := range responses {
		r.sendLocked(response)
	}
}

func (r *reply) sendLocked(m mcpwire.Message) {
	r.streamLocked().Send(func(w io.Writer) error { return mcpwire.WriteEvent(w, m) })
}

func (r *reply) streamLocked() *door.Stream {
	if r.stream == nil {
		r.stream = door.OpenStream(r.w)
	}
	return r.stream
}
