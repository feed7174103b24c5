package mcptest

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

const (
	capabilities = `"capabilities":{"tools":{"listChanged":true}}`
	cacheHints   = `,"ttlMs":0,"cacheScope":"private"`
	// codeServer is the code by which legacy servers refuse a request.
	codeServer = -32000
)

// Serve answers as a correct and strict server would.
func (x *Exchange) Serve() {
	if x.Server.options.Revision.Modern() {
		x.serveModern()
	} else {
		x.serveLegacy()
	}
}

func (x *Exchange) serveModern() {
	revision, header, meta := string(x.Server.options.Revision), x.HTTP.Header, x.Params.Object("_meta")
	name, _ := mcpwire.DecodeHeader(header.Get(mcpwire.HeaderName))
	switch {
	case x.HTTP.Method != http.MethodPost:
		x.Writer.WriteHeader(http.StatusMethodNotAllowed)
	case !x.IsRequest():
		x.Writer.WriteHeader(http.StatusAccepted)
	case meta.Text(mcpwire.MetaRevision) != revision || meta.Get(mcpwire.MetaCapabilities) == nil:
		x.Fail(http.StatusBadRequest, mcpwire.CodeInvalidParams, "_meta is incomplete")
	case header.Get(mcpwire.HeaderRevision) != revision || header.Get(mcpwire.HeaderMethod) != x.Method || name != x.Params.Text("name"):
		x.Fail(http.StatusBadRequest, mcpwire.CodeHeaderMismatch, "a header differs from the body")
	case x.Method == mcpwire.MethodDiscover:
		x.Result(fmt.Sprintf(`{"supportedVersions":[%q],%s%s}`, revision, capabilities, cacheHints))
	case x.Method == mcpwire.MethodListen:
		label := mcpwire.WithMeta(nil, mcpwire.MetaSubscription, x.ID)
		acknowledgement := mcpwire.Message{Method: mcpwire.MethodListening, Params: label.With("notifications", x.Params.Get("notifications"))}
		x.announceChanges("data: "+string(acknowledgement.Encode())+"\n\n", label)
	default:
		x.serveTools(http.StatusNotFound, cacheHints)
	}
}

func (x *Exchange) serveLegacy() {
	s := x.Server
	switch {
	case x.Method == mcpwire.MethodInitialize:
		if !s.options.Sessionless {
			x.Writer.Header().Set(mcpwire.HeaderSession, s.openSession())
		}
		x.Result(fmt.Sprintf(`{"protocolVersion":%q,%s,"serverInfo":{"name":"mcptest","version":"1"}}`, s.options.Revision, capabilities))
	case x.HTTP.Header.Get(mcpwire.HeaderRevision) != string(s.options.Revision):
		x.Fail(http.StatusBadRequest, codeServer, "wrong revision")
	case !s.options.Sessionless && !s.HasSession(x.Session()):
		x.Fail(http.StatusNotFound, codeServer, "gone")
	case x.HTTP.Method == http.MethodGet:
		x.announceChanges(":\n\n", nil)
	case x.HTTP.Method == http.MethodDelete:
		s.endSession(x.Session())
	case !x.IsRequest():
		if x.Method == mcpwire.MethodCancelled {
			s.cancel(x.Session(), x.Params.Get("requestId"))
		}
		x.Writer.WriteHeader(http.StatusAccepted)
	case x.Method == mcpwire.MethodPing:
		x.Result("{}")
	default:
		x.serveTools(http.StatusOK, "")
	}
}

func (x *Exchange) serveTools(unknownMethodStatus int, hints string) {
	x.Server.mu.Lock()
	tools := x.Server.tools
	x.Server.mu.Unlock()
	switch i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == x.Params.Text("name") }); {
	case x.Method == mcpwire.MethodListTools:
		x.Result(fmt.Sprintf(`{"tools":%s%s}`, Definitions(tools...), hints))
	case x.Method != mcpwire.MethodCallTool:
		x.Fail(unknownMethodStatus, mcpwire.CodeMethodNotFound, "no such method")
	case i < 0:
		x.Fail(http.StatusOK, mcpwire.CodeInvalidParams, "no such tool")
	case tools[i].Run != nil:
		tools[i].Run(x)
	default:
		x.Result(fmt.Sprintf(`{"content":[%s],"structuredContent":%s}`, mcpwire.TextBlock(tools[i].Name), x.Arguments()))
	}
}

// Definitions returns the tools as tools/list has them.
func Definitions(tools ...Tool) string {
	var listed []jsontext.Value
	for _, t := range tools {
		definition := rawjson.Object{}.With("name", rawjson.Quote(t.Name)).With("inputSchema", jsontext.Value(`{"type":"object"}`))
		for _, m := range rawjson.Members(jsontext.Value(t.Members)) {
			definition = definition.With(m.Name, m.Value)
		}
		listed = append(listed, definition.JSON())
	}
	return string(rawjson.Array(listed...))
}

func (x *Exchange) announceChanges(opening string, params rawjson.Object) {
	s, changed := x.Server, make(chan struct{}, 1)
	s.mu.Lock()
	s.listeners[x] = changed
	s.mu.Unlock()
	x.Stream(opening)
	for {
		select {
		case <-changed:
			x.Send(string(mcpwire.Message{Method: mcpwire.MethodToolsChanged, Params: params}.Encode()))
		case <-x.HTTP.Context().Done():
			return
		case <-s.closing:
			return
		}
	}
}

func (s *Server) openSession() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := fmt.Sprint("s", len(s.sessions)+1)
	s.sessions[id] = true
	return id
}

func (s *Server) endSession(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[id] = false
}

func (s *Server) cancel(session string, id jsontext.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for x := range s.underWay {
		if x.IsRequest() && x.Session() == session && bytes.Equal(x.ID, id) {
			x.cancel()
		}
	}
}
