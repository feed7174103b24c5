package mcptest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// An Exchange is a request to a [Server], with the ways to answer it.
type Exchange struct {
	Request
	Server *Server
	Writer http.ResponseWriter

	cancelled <-chan struct{}
	cancel    func()
	streaming bool
}

func (s *Server) begin(w http.ResponseWriter, r Request) (_ *Exchange, done func()) {
	ctx := r.HTTP.Context()
	if !s.options.Revision.Modern() {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	x := &Exchange{Request: r, Server: s, Writer: w, cancelled: ctx.Done(), cancel: cancel}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received, s.underWay[x] = append(s.received, r), true
	return x, func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.underWay, x)
		delete(s.listeners, x)
	}
}

// Result answers with a result. A modern server adds its type.
func (x *Exchange) Result(result string) {
	if object := rawjson.Members(jsontext.Value(result)); x.Server.options.Revision.Modern() && object != nil && object.Get("resultType") == nil {
		result = string(object.With("resultType", rawjson.Quote("complete")).JSON())
	}
	x.answer(http.StatusOK, mcpwire.Message{ID: x.ID, Result: jsontext.Value(result)})
}

// Text answers with a result of one text block.
func (x *Exchange) Text(text string) {
	x.Result(fmt.Sprintf(`{"content":[%s]}`, mcpwire.TextBlock(text)))
}

// Fail answers with a JSON-RPC error.
func (x *Exchange) Fail(status, code int, message string) {
	x.answer(status, mcpwire.Message{ID: x.ID, Error: &mcpwire.Error{Code: code, Message: message}})
}

func (x *Exchange) answer(status int, m mcpwire.Message) {
	if x.streaming || x.Server.options.Streams && status == http.StatusOK {
		x.Send(string(m.Encode()))
	} else {
		x.Raw(status, "application/json", string(m.Encode()))
	}
}

// Raw answers with exactly this.
func (x *Exchange) Raw(status int, contentType, body string) {
	x.Writer.Header().Set("Content-Type", contentType)
	x.Writer.WriteHeader(status)
	_, _ = io.WriteString(x.Writer, body)
}

// Progress reports progress, if the caller asked for it.
func (x *Exchange) Progress(progress int, message string) {
	if token := x.Params.Object("_meta").Get(mcpwire.MetaProgress); token != nil {
		x.Send(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":{"progressToken":%s,"progress":%d,"message":%s}}`,
			mcpwire.MethodProgress, token, progress, rawjson.Quote(message)))
	}
}

// Send makes the answer an event stream, and sends one message on it.
func (x *Exchange) Send(message string) { x.Stream("event: message\ndata: " + message + "\n\n") }

// Stream makes the answer an event stream, and writes exactly this to it.
func (x *Exchange) Stream(text string) {
	x.streaming = true
	x.Writer.Header().Set("Content-Type", mcpwire.EventStream)
	_, _ = io.WriteString(x.Writer, text)
	_ = http.NewResponseController(x.Writer).Flush()
}

// Forward has another server answer, as if that had been deployed at this address.
func (x *Exchange) Forward(to *Server) {
	request := x.HTTP.Clone(x.HTTP.Context())
	request.Body = io.NopCloser(strings.NewReader(x.Body))
	to.ServeHTTP(x.Writer, request)
}

// HangUp drops the connection, and does not return.
func (x *Exchange) HangUp() { panic(http.ErrAbortHandler) }

// Stall stays silent until the caller leaves.
func (x *Exchange) Stall() { x.Hold(nil) }

// Hold stays silent until release is closed or the caller leaves.
func (x *Exchange) Hold(release <-chan struct{}) {
	select {
	case <-release:
	case <-x.HTTP.Context().Done():
	case <-x.Server.closing:
	}
}

// AwaitCancel reports whether the request was cancelled in the way of the
// server's own era, before the server stopped.
func (x *Exchange) AwaitCancel() bool {
	select {
	case <-x.cancelled:
		return true
	case <-x.Server.closing:
		return false
	}
}
