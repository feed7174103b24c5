package catalog

import (
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

const waitDefinition = `{"name":"` + tool.WaitFunction + `","title":"Wait for a call",` +
	`"description":"Gives the outcome of an earlier call that was pending or still running, after waiting a little for it. It never starts or repeats a call.",` +
	`"inputSchema":{"type":"object","properties":{"call_id":{"type":"string","description":"The call_id that the earlier call answered with."}},"required":["call_id"]},` +
	`"annotations":{"readOnlyHint":true}}`

// A Menu is what an agent is offered at one point of a conversation.
type Menu struct {
	Agent *Agent
	// Node is empty if the menu is not that of one node.
	Node  string
	Edges []*Edge
	// Tools returns the tools that are both granted and named, in a stable order.
	Tools func() []*Tool
	// Servers returns the servers of those tools, by name.
	Servers func() []*Server
	// Listed returns MCP definitions: of the tools, then of the edges, then of
	// the wait function if the agent may need that.
	Listed func() []rawjson.Object

	snapshot *Snapshot
	named    map[tool.Ref]bool // nil means all
	offers   sync.Map          // of *offer, by format
	lists    sync.Map          // of jsontext.Value, by revision
}

func (s *Snapshot) newMenu(agent *Agent, node string, named map[tool.Ref]bool, edges []*Edge) *Menu {
	m := &Menu{Agent: agent, Node: node, Edges: edges, snapshot: s, named: named}
	m.Tools = sync.OnceValue(func() []*Tool {
		return slices.DeleteFunc(slices.Clone(agent.Tools()), func(t *Tool) bool { return !m.Names(t.Ref) })
	})
	m.Servers = sync.OnceValue(func() (servers []*Server) {
		for _, t := range m.Tools() {
			servers = append(servers, s.Servers[t.Ref.Server])
		}
		return slices.Clone(slices.Compact(servers))
	})
	m.Listed = sync.OnceValue(func() (listed []rawjson.Object) {
		for _, t := range m.Tools() {
			listed = append(listed, agent.Sees(t))
		}
		return append(listed, m.ownFunctions()...)
	})
	return m
}

// ownFunctions returns the definitions that the gateway adds to those of the tools.
func (m *Menu) ownFunctions() (own []rawjson.Object) {
	for _, edge := range m.Edges {
		own = append(own, edge.Listed())
	}
	if m.Agent.MayWait() {
		own = append(own, rawjson.Split(jsontext.Value(waitDefinition)))
	}
	return own
}

// size is the length of [Menu.Listed], without the cost of listing the tools.
func (m *Menu) size() int { return len(m.Tools()) + len(m.ownFunctions()) }

// ListedJSON returns [Menu.Listed] as the array that a client of a revision is sent.
func (m *Menu) ListedJSON(revision mcpwire.Revision) jsontext.Value {
	list, made := m.lists.Load(revision)
	if !made {
		var listed []jsontext.Value
		for _, definition := range m.Listed() {
			listed = append(listed, revision.Tool(definition).JSON())
		}
		list, _ = m.lists.LoadOrStore(revision, rawjson.Array(listed...))
	}
	return list.(jsontext.Value)
}

// Names reports whether the flow lets a tool through here. The grants have their own say.
func (m *Menu) Names(ref tool.Ref) bool {
	return m.named == nil || m.named[ref] || m.named[tool.Ref{Server: ref.Server, Name: tool.Every}]
}

// Offers reports whether a tool is on the menu.
func (m *Menu) Offers(t *Tool) bool { return m.Names(t.Ref) && m.snapshot.Visible(m.Agent, t) }

// Edge returns the menu's edge that has a function name, or nil.
func (m *Menu) Edge(function string) *Edge {
	for _, edge := range m.Edges {
		if edge.Function == function {
			return edge
		}
	}
	return nil
}
