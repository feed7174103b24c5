//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

// An endpoint is where an MCP client connects: a URL, or else a stdio command.
type endpoint struct {
	URL          string   `json:"url,omitzero"`
	Key          string   `json:"key"`
	Conversation string   `json:"conversation"`
	Command      []string `json:"command,omitzero"`
}

// An sdk is an official client, and the revision that it asks for.
type sdk struct {
	library, revision string
}

func officialClients() []sdk {
	return []sdk{
		{"go", "2025-03-26"},
		{"go", legacy},
		{"go", modern},
		{"sdk", legacy},
		{"client", legacy},
		{"client", modern},
	}
}

func (s sdk) String() string { return s.library + "-" + s.revision }

// A session is what the libraries have in common.
type session interface {
	revision() string
	listTools(ctx context.Context) ([]*mcp.Tool, error)
	callTool(ctx context.Context, name string, arguments object) (*mcp.CallToolResult, error)
	// progress has a line for each report so far: "DONE/TOTAL MESSAGE".
	progress() string
	// changes counts the notices so far that the tools have changed.
	changes() int
}

// A client is a connected official client.
type client struct {
	session
	t *testing.T
}

// connect runs the client on a machine, and checks the revision that it got.
func (s sdk) connect(m *machine, to endpoint) client {
	m.t.Helper()
	c := s.negotiate(m, to)
	equal(m.t, "the revision in use", c.revision(), s.revision)
	return c
}

func (s sdk) negotiate(m *machine, to endpoint) client {
	m.t.Helper()
	if s.library == "go" {
		return client{connectGo(m, s.revision, to), m.t}
	}
	return client{connectTypeScript(m, s, to), m.t}
}

func (c client) tools() (names []string) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	tools, err := c.listTools(ctx)
	check(c.t, err)
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names
}

func (c client) try(name string, arguments object) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	return c.callTool(ctx, name, arguments)
}

// call returns the text of a call that must succeed.
func (c client) call(name string, arguments object) string {
	c.t.Helper()
	result, err := c.try(name, arguments)
	check(c.t, err)
	if result.IsError {
		c.t.Fatalf("%s failed: %s", name, textOf(result))
	}
	return textOf(result)
}

func textOf(result *mcp.CallToolResult) string {
	var parts []string
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

type goSession struct {
	*mcp.ClientSession
	reports transcript
	notices atomic.Int64
}

func connectGo(m *machine, revision string, to endpoint) *goSession {
	m.t.Helper()
	s := &goSession{}
	library := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.notices.Add(1) },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			_, _ = fmt.Fprintf(&s.reports, "%v/%v %s\n", r.Params.Progress, r.Params.Total, r.Params.Message)
		},
	})
	network := &http.Transport{DisableKeepAlives: true}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: to.URL, HTTPClient: &http.Client{Transport: keyed{to, network}}}
	if to.Command != nil {
		transport = &mcp.CommandTransport{Command: m.command(to.Command...), TerminateDuration: patience}
	}
	var err error
	s.ClientSession, err = library.Connect(m.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	check(m.t, err)
	m.t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *goSession) revision() string { return s.InitializeResult().ProtocolVersion }
func (s *goSession) progress() string { return s.reports.String() }
func (s *goSession) changes() int     { return int(s.notices.Load()) }

func (s *goSession) listTools(ctx context.Context) ([]*mcp.Tool, error) {
	list, err := s.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	return list.Tools, nil
}

func (s *goSession) callTool(ctx context.Context, name string, arguments object) (*mcp.CallToolResult, error) {
	return s.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments, Meta: mcp.Meta{"progressToken": name}})
}

// keyed adds an endpoint's headers to each request.
type keyed struct {
	endpoint
	next http.RoundTripper
}

func (k keyed) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+k.Key)
	if k.Conversation != "" {
		r.Header.Set("Toolgate-Conversation", k.Conversation)
	}
	return k.next.RoundTrip(r)
}
