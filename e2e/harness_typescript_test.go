//go:build unix

package e2e

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A typeScriptSession drives scripts/client.ts, one request at a time.
type typeScriptSession struct {
	*process
	stdin io.Writer
}

func connectTypeScript(m *machine, s sdk, to endpoint) *typeScriptSession {
	m.t.Helper()
	m.install("@modelcontextprotocol/sdk", "@modelcontextprotocol/client")
	settings, err := json.Marshal(object{"library": s.library, "modern": s.revision == modern, "to": to})
	check(m.t, err)
	cmd := m.command(append(m.script("client"), string(settings))...)
	stdin, err := cmd.StdinPipe()
	check(m.t, err)
	return &typeScriptSession{startProcess(m.t, cmd), stdin}
}

// events returns the rest of each whole line of one kind that the script has printed.
func (s *typeScriptSession) events(kind string) (events []string) {
	for line := range strings.Lines(s.stdout.String()) {
		if event, ok := strings.CutPrefix(line, kind+" "); ok && strings.HasSuffix(event, "\n") {
			events = append(events, event)
		}
	}
	return events
}

func (s *typeScriptSession) revision() string { return s.await(`connected in (\S+)\n`) }
func (s *typeScriptSession) progress() string { return strings.Join(s.events("progress"), "") }
func (s *typeScriptSession) changes() int     { return len(s.events("changed")) }

func (s *typeScriptSession) listTools(ctx context.Context) ([]*mcp.Tool, error) {
	var list mcp.ListToolsResult
	err := s.ask(ctx, object{"do": "list"}, &list)
	return list.Tools, err
}

func (s *typeScriptSession) callTool(ctx context.Context, name string, arguments object) (*mcp.CallToolResult, error) {
	var result mcp.CallToolResult
	return &result, s.ask(ctx, object{"do": "call", "name": name, "arguments": arguments}, &result)
}

func (s *typeScriptSession) ask(ctx context.Context, request object, result any) error {
	answered := len(s.events("reply"))
	if err := s.tell(request); err != nil {
		return err
	}
	for cancelled := ctx.Done(); len(s.events("reply")) == answered; {
		select {
		case <-cancelled:
			cancelled = nil
			if err := s.tell(object{"do": "cancel"}); err != nil {
				return err
			}
		case <-s.ended:
			return errors.New("the client ended")
		case <-time.After(glance):
		}
	}
	var reply struct {
		Result jsontext.Value `json:"result"`
		Thrown string         `json:"thrown"`
	}
	if err := json.Unmarshal([]byte(s.events("reply")[answered]), &reply); err != nil {
		return err
	}
	if reply.Thrown != "" {
		return errors.New(reply.Thrown)
	}
	return json.Unmarshal(reply.Result, result)
}

func (s *typeScriptSession) tell(request object) error {
	return json.MarshalEncode(jsontext.NewEncoder(s.stdin), request)
}
