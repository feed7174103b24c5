package door

import (
	"io"
	"net/http"
	"time"
)

// A Stream is a response of server-sent events. It is not safe for concurrent use.
type Stream struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

// OpenStream sends the headers at once, so that no proxy waits for them or buffers.
func OpenStream(w http.ResponseWriter) *Stream {
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-cache, no-transform")
	header.Set("X-Accel-Buffering", "no")
	s := &Stream{w: w, control: http.NewResponseController(w)}
	s.KeepAlive()
	return s
}

// Send writes and flushes. A caller that is gone, or does not read, ends the
// request's context, which is where handlers learn of it.
func (s *Stream) Send(write func(io.Writer) error) {
	_ = s.control.SetWriteDeadline(time.Now().Add(writePatience))
	if write(s.w) == nil {
		_ = s.control.Flush()
	}
}

// KeepAlive sends a comment, so that a silent stream is not taken for dead.
func (s *Stream) KeepAlive() {
	s.Send(func(w io.Writer) error {
		_, err := io.WriteString(w, ":\n\n")
		return err
	})
}
