// Package mcptest holds the two peers that tests put around a gateway: a
// scriptable MCP server and a plain client. Both work on raw JSON, so a test
// can send and see exact bytes, wrong ones included.
package mcptest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"toolgate/internal/mcpwire"
)

// Patience bounds every wait. Only a failing test ever spends it.
const Patience = 30 * time.Second

// Options say how a [Server] behaves. The zero value is a correct server of the
// newest legacy revision, with sessions, that answers in plain JSON.
type Options struct {
	// Revision is the only one that the server accepts.
	Revision mcpwire.Revision
	// Streams makes every answer an event stream.
	Streams bool
	// Sessionless makes a legacy server give out no session ids.
	Sessionless bool
	Tools       []Tool
	// Intercept sees each request first, and reports whether it has dealt with it.
	Intercept func(*Exchange) bool
}

// A Tool is one tool of a [Server].
type Tool struct {
	Name string
	// Members is a JSON object, laid over a definition that takes any arguments.
	Members string
	// Run answers a call. Without it the tool returns its arguments as
	// structured content, and its name as text.
	Run func(*Exchange)
}

// A Request is one HTTP request that a [Server] received.
type Request struct {
	mcpwire.Message // zero unless the body is one
	HTTP            *http.Request
	Body            string
}

// Session returns the session id that the request carried.
func (r Request) Session() string { return r.HTTP.Header.Get(mcpwire.HeaderSession) }

// Arguments returns a call's arguments as they were sent.
func (r Request) Arguments() string { return string(r.Params.Get("arguments")) }

// A Server is an MCP server on a loopback port.
type Server struct {
	// URL is its endpoint. It answers at every other path too.
	URL string

	t       testing.TB
	options Options
	closing chan struct{}
	stop    func()

	mu        sync.Mutex
	tools     []Tool
	received  []Request
	sessions  map[string]bool // false once ended
	underWay  map[*Exchange]bool
	listeners map[*Exchange]chan struct{}
}

// NewServer starts a server that stops with the test.
func NewServer(t testing.TB, options Options) *Server {
	options.Revision = cmp.Or(options.Revision, mcpwire.NewestLegacy)
	s := &Server{
		t: t, options: options, closing: make(chan struct{}), tools: options.Tools,
		sessions: map[string]bool{}, underWay: map[*Exchange]bool{}, listeners: map[*Exchange]chan struct{}{},
	}
	listener := httptest.NewServer(s)
	s.stop = sync.OnceFunc(func() {
		close(s.closing)
		listener.CloseClientConnections()
		listener.Close()
	})
	t.Cleanup(s.stop)
	s.URL = listener.URL + "/mcp"
	return s
}

// Close stops the server ahead of the test's end. Its port then refuses connections.
func (s *Server) Close() { s.stop() }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body is no message, and is refused as such
	message, _ := mcpwire.Decode(body)
	x, done := s.begin(w, Request{Message: message, HTTP: r, Body: string(body)})
	defer done()
	if s.options.Intercept == nil || !s.options.Intercept(x) {
		x.Serve()
	}
}

// SetTools replaces the tools, and tells every client that listens.
func (s *Server) SetTools(tools ...Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = tools
	for _, changed := range s.listeners {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// ForgetSessions loses every session, as a restart would.
func (s *Server) ForgetSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.sessions {
		s.sessions[id] = false
	}
}

// HasSession reports whether the session is open.
func (s *Server) HasSession(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions[id]
}

// Received returns the requests with the given MCP or HTTP method, oldest
// first. With "" it returns them all.
func (s *Server) Received(method string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.received), func(r Request) bool {
		return method != "" && r.Method != method && r.HTTP.Method != method
	})
}

// Calls returns the tools/call requests, refused ones included.
func (s *Server) Calls() []Request { return s.Received(mcpwire.MethodCallTool) }

// Await waits for the nth request with the given method, counting from 1.
func (s *Server) Await(method string, n int) Request {
	s.t.Helper()
	Eventually(s.t, "the server receives "+method, func() bool { return len(s.Received(method)) >= n })
	return s.Received(method)[n-1]
}

// Eventually waits for a state that nothing announces.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v in vain until %s", Patience, what)
		}
	}
}
