//go:build unix

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/testenv"
	"toolgate/internal/tool"
)

// identity is what the tool whoami returns.
type identity struct {
	Agent        string `json:"agent"`
	Conversation string `json:"conversation"`
	Folder       string `json:"folder"`
	Runtime      string `json:"runtime"`
}

func onEachRuntime(t *testing.T, test func(t *testing.T, runtime string)) {
	for name, find := range map[string]func(testing.TB) string{"node": testenv.Node, "bun": testenv.Bun} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, find(t))
		})
	}
}

// withEachClient goes one by one, since the clients share a server.
func withEachClient(t *testing.T, test func(t *testing.T, s sdk)) {
	for _, s := range officialClients() {
		t.Run(s.String(), func(t *testing.T) { test(t, s) })
	}
}

// followsAndCancels checks that progress comes while the call runs, and that
// cancelling it reaches the tool's signal.
func followsAndCancels(t *testing.T, c client, function string, p project, id string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := c.callTool(ctx, function, object{"id": id})
		ended <- err
	}()
	eventually(t, "progress arrives", func() bool { return c.progress() != "" })
	equal(t, "progress", c.progress(), "1/2 holding "+id+"\n")
	cancel()
	if receive(t, "the cancelled call", ended) == nil {
		t.Fatal("a cancelled call succeeded")
	}
	eventually(t, "the tool's signal aborts", func() bool { return p.times("aborted "+id) == 1 })
}

// hearsOf makes a change, and checks that the client is told to list its tools
// again and then finds the function.
func hearsOf(t *testing.T, c client, function string, change func()) {
	t.Helper()
	heard := c.changes()
	change()
	eventually(t, "a notice brings "+function, func() bool {
		before := heard
		heard = c.changes()
		return heard > before && slices.Contains(c.tools(), function)
	})
}

// addTool edits tools.ts.
func (p project) addTool(name string) {
	p.write("tools.ts", p.read("tools.ts")+
		fmt.Sprintf("export const %s = defineTool({ name: %[1]q, description: 'New.', run: () => 'fresh' });\n", name))
}

func identifier(s sdk) string { return strings.ReplaceAll(s.String(), "-", "_") }

func TestOfficialClientsFollowCancelAndHearOfChanges(t *testing.T) {
	t.Parallel()
	onEachRuntime(t, func(t *testing.T, runtime string) {
		p, g := newProject(t), startGateway(t)
		p.connect(g.url, g.addTunnel("schedule"), "--runtime", runtime, "--watch")
		g.awaitStatus("schedule", admin.Online)

		withEachClient(t, func(t *testing.T, s sdk) {
			g, p, name := g.in(t), project{p.in(t)}, identifier(s)
			to := g.addAgent(name, "schedule/hold", "schedule/whoami").endpoint()
			to.Conversation = "call-17"
			c := s.connect(newMachine(t), to)

			equal(t, "tools", slices.Sorted(slices.Values(c.tools())), []string{"schedule__hold", "schedule__whoami"})
			caller := decode[identity](t, c.call("schedule__whoami", object{}))
			equal(t, "caller", caller.Agent+" in "+caller.Conversation, name+" in call-17")
			equal(t, "the runtime", caller.Runtime, filepath.Base(runtime))

			followsAndCancels(t, c, "schedule__hold", p, name)
			eventually(t, "the cancelled call is unknown", func() bool { return g.logged("tool=hold&agent="+name).Status == tool.Unknown })

			hearsOf(t, c, "schedule__book", func() {
				g.manage("PATCH /agents/"+name+"/grants", object{"tool": "schedule/*", "right": "allow"}, nil)
			})
			hearsOf(t, c, "schedule__"+name, func() { p.addTool(name) })
			equal(t, "the new tool's answer", c.call("schedule__"+name, object{}), "fresh")
		})
	})
}

func TestOfficialClientsCopeWithAFlawedServer(t *testing.T) {
	t.Parallel()
	const typed = `{"inputSchema":{"type":"object","properties":{"total":{"type":"integer"}},"required":["total"]},
		"outputSchema":{"type":"object","properties":{"total":{"type":"integer"}},"required":["total"]}}`
	server := mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{
		{Name: "typed", Members: typed},
		{Name: "typed_and_lost", Members: typed, Run: (*mcptest.Exchange).HangUp},
		{Name: "empty_schema", Members: `{"inputSchema":{}}`},
		{Name: "null_schema", Members: `{"inputSchema":null}`},
		{Name: "odd_members", Members: `{"description":7,"annotations":{"readOnlyHint":"yes"},"icons":[{}]}`},
		{Name: "list_output", Members: `{"outputSchema":{"type":"array"}}`},
		{Name: "dangling_output", Members: `{"outputSchema":{"type":"object","properties":{"a":{"$ref":"#/$defs/none"}}}}`},
		{Name: "string_schema", Members: `{"inputSchema":{"type":"string"}}`},
		{Name: ""},
	}})
	g := startGateway(t)
	g.addServer("crm", object{"url": server.URL, "prefix": ""})
	to := g.addAgent("reception", "crm/*").endpoint()

	withEachClient(t, func(t *testing.T, s sdk) {
		c := s.connect(newMachine(t), to)
		equal(t, "tools", slices.Sorted(slices.Values(c.tools())),
			[]string{"dangling_output", "empty_schema", "list_output", "null_schema", "odd_members", "typed", "typed_and_lost"})
		equal(t, "a mended tool's answer", c.call("empty_schema", object{}), "empty_schema")
		equal(t, "a typed tool's answer", c.call("typed", object{"total": 3}), "typed")

		// A client that checks results against outputSchema must not throw on the gateway's own.
		for _, outcome := range []struct {
			function  string
			arguments object
			status    tool.Status
		}{
			{"typed", object{}, tool.Invalid},
			{"typed_and_lost", object{"total": 3}, tool.Unknown},
		} {
			result, err := c.try(outcome.function, outcome.arguments)
			check(t, err)
			meta, _ := result.Meta["dev.toolgate/outcome"].(object)
			equal(t, "isError, status and data", []any{result.IsError, meta["status"], result.StructuredContent}, []any{true, string(outcome.status), nil})
		}
	})
}
