// Command upstream is an MCP server that does as little as it can, so that a
// benchmark measures what stands in front of it. Both its tools return their
// text: "echo" is read-only, and "write" is declared to change data.
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json" // its cost is part of every ratio; see ../README.md
	"flag"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"sync"

	"toolgate/bench/internal/loopback"
)

const (
	sessionHeader = "Mcp-Session-Id"
	maxBody       = 16 << 20
	maxPadding    = 1 << 30

	greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"upstream","version":"1"}}`
	echoes   = `"description":"Returns its text.","inputSchema":{"type":"object",` +
		`"properties":{"text":{"type":"string","description":"The text to return."}},"required":["text"]}`
	twoTools = `{"name":"echo",` + echoes + `,"annotations":{"readOnlyHint":true}},` +
		`{"name":"write",` + echoes + `,"annotations":{"readOnlyHint":false}}`
)

func main() {
	tools := flag.Int("tools", 2, "how many tools to list; only the first two can be called")
	tellSession := flag.Bool("tell-session", false, "make the tools return their session's id in place of their text")
	flag.Parse()
	s := &server{catalog: catalogOf(*tools), tellSession: *tellSession, buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
	mux := http.NewServeMux() // its 405 to a GET says that there is no stream of notices
	mux.HandleFunc("POST /mcp", s.post)
	mux.HandleFunc("DELETE /mcp", s.endSession)
	mux.HandleFunc("GET /sessions", s.countSessions)
	log.Fatal(loopback.Serve(mux))
}

func catalogOf(tools int) string {
	catalog := bytes.NewBufferString(`{"tools":[` + twoTools)
	for n := 2; n < tools; n++ {
		fmt.Fprintf(catalog, `,{"name":"tool_%d",%s,"annotations":{"readOnlyHint":%t}}`, n, echoes, n%2 == 0)
	}
	return catalog.String() + `]}`
}

type server struct {
	catalog     string
	tellSession bool
	sessions    sync.Map
	buffers     sync.Pool
}

// A request keeps its text encoded, so that the echo is one copy.
type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name      string `json:"name"`
		Arguments struct {
			Text json.RawMessage `json:"text"`
			// Padding is how many dots to put after the text.
			Padding int `json:"padding"`
		} `json:"arguments"`
	} `json:"params"`
}

func (s *server) post(w http.ResponseWriter, r *http.Request) {
	buffer := s.buffers.Get().(*bytes.Buffer)
	defer s.buffers.Put(buffer)
	buffer.Reset()

	var req request
	_, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody))
	if err == nil {
		err = json.Unmarshal(buffer.Bytes(), &req)
	}
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	case req.Method == "initialize":
		session := rand.Text()
		s.sessions.Store(session, nil)
		w.Header().Set(sessionHeader, session)
	case !s.admit(w, r):
		return
	case req.ID == nil || req.Method == "": // a notification or a response
		w.WriteHeader(http.StatusAccepted)
		return
	}

	if s.tellSession {
		req.Params.Arguments.Text = strconv.AppendQuote(nil, "session "+r.Header.Get(sessionHeader))
	}
	buffer.Reset() // the request holds copies
	req.answer(buffer, s.catalog)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
	w.Write(buffer.Bytes())
}

func (r *request) answer(out *bytes.Buffer, catalog string) {
	out.WriteString(`{"jsonrpc":"2.0","id":`)
	out.Write(r.ID)
	switch text := r.Params.Arguments.Text; {
	case r.Method == "initialize":
		out.WriteString(`,"result":` + greeting)
	case r.Method == "ping":
		out.WriteString(`,"result":{}`)
	case r.Method == "tools/list":
		out.WriteString(`,"result":` + catalog)
	case r.Method != "tools/call":
		out.WriteString(`,"error":{"code":-32601,"message":"method not found"}`)
	case r.Params.Name != "echo" && r.Params.Name != "write":
		out.WriteString(`,"error":{"code":-32602,"message":"unknown tool"}`)
	case len(text) == 0 || text[0] != '"':
		out.WriteString(`,"error":{"code":-32602,"message":"text must be a string"}`)
	default:
		out.WriteString(`,"result":{"content":[{"type":"text","text":`)
		out.Write(text[:len(text)-1])
		out.Write(bytes.Repeat([]byte("."), min(max(r.Params.Arguments.Padding, 0), maxPadding)))
		out.WriteString(`"}]}`)
	}
	out.WriteByte('}')
}

func (s *server) endSession(w http.ResponseWriter, r *http.Request) {
	if s.admit(w, r) {
		s.sessions.Delete(r.Header.Get(sessionHeader))
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *server) countSessions(w http.ResponseWriter, _ *http.Request) {
	count := 0
	for range s.sessions.Range {
		count++
	}
	fmt.Fprint(w, count)
}

// admit refuses a request that names no live session.
func (s *server) admit(w http.ResponseWriter, r *http.Request) bool {
	session := r.Header.Get(sessionHeader)
	_, live := s.sessions.Load(session)
	switch {
	case session == "":
		http.Error(w, sessionHeader+" is missing", http.StatusBadRequest)
	case !live:
		http.Error(w, "unknown session", http.StatusNotFound)
	}
	return live
}
