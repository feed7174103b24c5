package mcptest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// maxEventBytes is above every result that a gateway passes on by default.
const maxEventBytes = 64 << 20

// A Reply is everything that one HTTP request got back.
type Reply struct {
	mcpwire.Message // the last response, if there was one
	Status          int
	Header          http.Header
	Body            string
	// Notices are the other messages that [Stream.Next] had not taken.
	Notices []mcpwire.Message
}

// Object returns the result.
func (r Reply) Object() rawjson.Object { return rawjson.Members(r.Result) }

// Text returns the text of the result's blocks.
func (r Reply) Text() string {
	var text strings.Builder
	for _, block := range rawjson.Elements(r.Object().Get("content")) {
		text.WriteString(rawjson.Members(block).Text("text"))
	}
	return text.String()
}

// Code returns the code of the JSON-RPC error, or 0.
func (r Reply) Code() int {
	if r.Error == nil {
		return 0
	}
	return r.Error.Code
}

// Outcome returns the status of a call that a gateway answered: the one that
// it names, else "ok" or "error" as the tool said, and "" if there is no result.
func (r Reply) Outcome() string {
	switch result := r.Object(); {
	case result == nil:
		return ""
	case result.Object("_meta").Get(mcpwire.MetaOutcome) != nil:
		return result.Object("_meta").Object(mcpwire.MetaOutcome).Text("status")
	case result.True("isError"):
		return "error"
	}
	return "ok"
}

func (r Reply) String() string { return fmt.Sprintf("HTTP %d %.1000s", r.Status, r.Body) }

// A Stream is a request whose reply may still be arriving.
type Stream struct {
	// ID is the request's id, if the client chose it.
	ID jsontext.Value

	t        testing.TB
	cancel   func()
	opened   chan struct{} // closed once the headers are in, or will never be
	messages chan mcpwire.Message
	reply    Reply // whole once messages is closed, like err
	err      error
}

func openStream(t testing.TB, method, url, body string, header http.Header) *Stream {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	s := &Stream{t: t, cancel: cancel, opened: make(chan struct{}), messages: make(chan mcpwire.Message)}
	t.Cleanup(s.Close)
	go func() {
		defer close(s.messages)
		request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
		var response *http.Response
		if err == nil {
			request.Header, request.Close = header, true
			response, err = http.DefaultTransport.RoundTrip(request)
		}
		if s.err = err; err != nil {
			close(s.opened)
			return
		}
		defer response.Body.Close()
		s.reply.Status, s.reply.Header = response.StatusCode, response.Header
		close(s.opened)
		s.err = s.read(response)
	}()
	return s
}

func (s *Stream) read(response *http.Response) error {
	var whole strings.Builder
	defer func() { s.reply.Body = whole.String() }()
	body := io.TeeReader(response.Body, &whole)
	deliver := func(data []byte) {
		if m, err := mcpwire.Decode(data); err == nil {
			s.messages <- m
		}
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), mcpwire.EventStream) {
		data, err := io.ReadAll(body)
		deliver(data)
		return err
	}
	for events := mcpwire.NewEventReader(body, maxEventBytes); ; {
		data, err := events.Next()
		if err == io.EOF { //nolint:errorlint // a reader returns it bare
			return nil
		} else if err != nil {
			return err
		}
		deliver(data)
	}
}

// Status waits for the headers, and returns 0 if none came.
func (s *Stream) Status() int {
	<-s.opened
	return s.reply.Status
}

// Next waits for the next message.
func (s *Stream) Next() mcpwire.Message {
	s.t.Helper()
	m, ok := <-s.messages
	if !ok {
		s.t.Fatalf("the stream ended where a message was due (%v): %v", s.err, s.reply)
	}
	return m
}

// Finish waits for the reply's end. A reply that breaks off fails the test.
func (s *Stream) Finish() Reply {
	s.t.Helper()
	reply, err := s.Wait()
	if err != nil {
		s.t.Errorf("the reply broke off: %v", err)
	}
	return reply
}

// Wait is [Stream.Finish] for a reply that may break off.
func (s *Stream) Wait() (Reply, error) {
	for m := range s.messages {
		if m.IsResponse() {
			s.reply.Message = m
		} else {
			s.reply.Notices = append(s.reply.Notices, m)
		}
	}
	return s.reply, s.err
}

// Close drops the connection.
func (s *Stream) Close() {
	s.cancel()
	_, _ = s.Wait()
}
