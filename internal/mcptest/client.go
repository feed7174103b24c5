package mcptest

import (
	"fmt"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// A Client speaks one revision to one endpoint. It may be used concurrently,
// as long as its fields are left alone.
type Client struct {
	URL      string
	Revision mcpwire.Revision
	// Header goes on every request, over what the client would send by itself.
	// An entry without values removes that header.
	Header http.Header

	t      testing.TB
	lastID atomic.Int64
}

// NewClient returns a client that has sent nothing yet.
func NewClient(t testing.TB, url, key string, revision mcpwire.Revision) *Client {
	return &Client{t: t, URL: url, Revision: revision, Header: http.Header{"Authorization": {"Bearer " + key}}}
}

// Connect returns a client that is ready to call.
func Connect(t testing.TB, url, key string, revision mcpwire.Revision) *Client {
	t.Helper()
	c := NewClient(t, url, key, revision)
	if !revision.Modern() {
		if reply := c.Initialize(); reply.Object().Text("protocolVersion") != string(revision) {
			t.Fatalf("initialize for %s answered %v", revision, reply)
		}
	}
	return c
}

// Initialize opens a legacy session, and keeps its id in Header.
func (c *Client) Initialize() Reply {
	c.t.Helper()
	delete(c.Header, mcpwire.HeaderSession)
	reply := c.Request(mcpwire.MethodInitialize,
		fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"mcptest","version":"1"}}`, c.Revision))
	if session := reply.Header.Values(mcpwire.HeaderSession); session != nil {
		c.Header[mcpwire.HeaderSession] = session
	}
	c.Post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return reply
}

// Tools returns the listed definitions.
func (c *Client) Tools() []rawjson.Object {
	c.t.Helper()
	reply := c.Request(mcpwire.MethodListTools, "{}")
	if reply.Result == nil {
		c.t.Fatalf("tools/list answered %v", reply)
	}
	var tools []rawjson.Object
	for _, definition := range rawjson.Elements(reply.Object().Get("tools")) {
		tools = append(tools, rawjson.Members(definition))
	}
	return tools
}

// Names returns the listed names.
func (c *Client) Names() []string {
	c.t.Helper()
	var names []string
	for _, definition := range c.Tools() {
		names = append(names, definition.Text("name"))
	}
	return names
}

// Call calls a tool with a JSON object of arguments.
func (c *Client) Call(name, arguments string) Reply {
	c.t.Helper()
	return c.Request(mcpwire.MethodCallTool, fmt.Sprintf(`{"name":%s,"arguments":%s}`, rawjson.Quote(name), arguments))
}

// Request sends a request and reads its whole reply.
func (c *Client) Request(method, params string) Reply {
	c.t.Helper()
	return c.Start(method, params).Finish()
}

// Start sends a request with what its revision demands, and does not wait.
func (c *Client) Start(method, params string) *Stream {
	m := mcpwire.Message{ID: rawjson.Int(c.lastID.Add(1)), Method: method, Params: rawjson.Members(jsontext.Value(params))}
	header := http.Header{}
	if c.Revision.Modern() {
		m.Params = mcpwire.WithMeta(m.Params, mcpwire.MetaRevision, rawjson.Quote(string(c.Revision)))
		m.Params = mcpwire.WithMeta(m.Params, mcpwire.MetaCapabilities, jsontext.Value("{}"))
		header.Set(mcpwire.HeaderMethod, method)
		if name := m.Params.Text("name"); name != "" {
			header.Set(mcpwire.HeaderName, mcpwire.EncodeHeader(name))
		}
	}
	return c.open(http.MethodPost, string(m.Encode()), header, m.ID)
}

// Cancel calls a started request off, in the way of the client's era.
func (c *Client) Cancel(s *Stream) {
	c.t.Helper()
	if c.Revision.Modern() {
		s.Close()
	} else {
		c.Post(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":{"requestId":%s}}`, mcpwire.MethodCancelled, s.ID))
	}
}

// Listen returns the stream of list-changed notices, once it is open.
func (c *Client) Listen() *Stream {
	c.t.Helper()
	if c.Revision.Modern() {
		s := c.Start(mcpwire.MethodListen, `{"notifications":{"toolsListChanged":true}}`)
		if first := s.Next(); first.Method != mcpwire.MethodListening {
			c.t.Fatalf("the subscription began with %s", first.Encode())
		}
		return s
	}
	s := c.Send(http.MethodGet, "")
	if status := s.Status(); status != http.StatusOK {
		c.t.Fatalf("GET answered %d", status)
	}
	return s
}

// Post sends exactly this body, and reads the whole reply.
func (c *Client) Post(body string) Reply {
	c.t.Helper()
	return c.Send(http.MethodPost, body).Finish()
}

// Send makes any HTTP request to the endpoint, and does not wait.
func (c *Client) Send(httpMethod, body string) *Stream {
	return c.open(httpMethod, body, http.Header{}, nil)
}

func (c *Client) open(httpMethod, body string, header http.Header, id jsontext.Value) *Stream {
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, "+mcpwire.EventStream)
	if c.Revision != mcpwire.March2025 { // the header came later
		header.Set(mcpwire.HeaderRevision, string(c.Revision))
	}
	maps.Copy(header, c.Header)
	s := openStream(c.t, httpMethod, c.URL, body, header)
	s.ID = id
	return s
}
