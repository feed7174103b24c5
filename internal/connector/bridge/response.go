package bridge

import (
	"io"
	"net/http"
	"sync"
	"time"

	"toolgate/internal/mcpwire"
)

const (
	mediaJSON = "application/json"
	// patience is how long a reply may take and still go out as plain JSON, with
	// a status of its own. After it the headers leave, for proxies to see.
	patience = time.Second
)

// A response is plain JSON if the reply comes first and soon, and otherwise an
// event stream. It ignores write errors: the request's context reports them.
type response struct {
	interval time.Duration
	modern   bool

	mu        sync.Mutex
	w         http.ResponseWriter
	streaming bool
	batch     bool // several replies share the stream
	over      bool
}

func newResponse(w http.ResponseWriter, keepAlive time.Duration, modern bool) *response {
	return &response{w: w, interval: keepAlive, modern: modern}
}

// keepAlive breaks each silence with a comment, until the response is ended.
func (r *response) keepAlive() (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(min(patience, r.interval), func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.over {
			r.commentLocked()
			timer.Reset(r.interval)
		}
	})
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		timer.Stop()
		if !r.over {
			r.streamLocked() // a cancelled request gets a stream with no reply in it
			r.over = true
		}
	}
}

func (r *response) comment() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.commentLocked()
}

func (r *response) commentLocked() {
	r.streamLocked()
	_, _ = io.WriteString(r.w, ": keep-alive\n\n")
	_ = http.NewResponseController(r.w).Flush()
}

func (r *response) send(m mcpwire.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over = m.IsResponse() && !r.batch
	if r.over && !r.streaming {
		writeJSON(r.w, r.status(m.Error), m)
		return
	}
	r.streamLocked()
	_ = mcpwire.WriteEvent(r.w, m)
	_ = http.NewResponseController(r.w).Flush()
}

func (r *response) streamLocked() {
	if r.streaming {
		return
	}
	r.streaming = true
	r.w.Header().Set("Content-Type", mcpwire.EventStream)
	r.w.Header().Set("Cache-Control", "no-cache")
	r.w.Header().Set("X-Accel-Buffering", "no")
	r.w.WriteHeader(http.StatusOK)
}

// status follows 2026-07-28. To a legacy client a 404 would say that its session is gone.
func (r *response) status(e *mcpwire.Error) int {
	if e == nil || !r.modern {
		return http.StatusOK
	}
	switch e.Code {
	case mcpwire.CodeMethodNotFound:
		return http.StatusNotFound
	case mcpwire.CodeHeaderMismatch, mcpwire.CodeMissingCapability, mcpwire.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

func writeJSON(w http.ResponseWriter, status int, m mcpwire.Message) {
	w.Header().Set("Content-Type", mediaJSON)
	w.WriteHeader(status)
	_, _ = w.Write(m.Encode())
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	writeJSON(w, status, mcpwire.Message{Error: mcpwire.Errorf(mcpwire.CodeInvalidRequest, format, args...)})
}
