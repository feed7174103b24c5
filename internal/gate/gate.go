// Package gate is the only way from a caller to a tool. Whatever door a call
// came by, it takes these steps:
//
//  1. Find the agent and the tool in the snapshot, and then the conversation.
//  2. Check that the agent may see the tool.
//  3. Check the arguments.
//  4. Send it, at most once, in the conversation's own session.
//  5. Remove our secrets from the result, log the call, and only then answer.
package gate

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxLoggedName bounds a made-up function name in the log.
const maxLoggedName = 128

// A Gate passes calls.
type Gate struct {
	catalog       *catalog.Catalog
	conversations *conversation.Registry
	log           *call.Log
}

// New returns a gate.
func New(catalog *catalog.Catalog, conversations *conversation.Registry, log *call.Log) *Gate {
	return &Gate{catalog: catalog, conversations: conversations, log: log}
}

// A Request is a call as a door hands it over.
type Request struct {
	// Door names the way in, for the log.
	Door         string
	Conversation conversation.Ref
	// Arguments are as the caller sent them, and need not even be JSON.
	Arguments jsontext.Value
	// Meta and Progress are those of [tool.Call].
	Meta     jsontext.Value
	Progress func(jsontext.Value)
}

// Call runs a function for the holder of an agent's key. A function that the
// agent may not see is [fault.NotFound], exactly like one that does not exist.
// Ending ctx cancels the call.
func (g *Gate) Call(ctx context.Context, key store.Key, function string, request Request) (call.Outcome, error) {
	snapshot := g.catalog.Snapshot()
	agent, err := snapshot.AgentOf(key) // again: reading the request took time
	if err != nil {
		return call.Outcome{}, err
	}
	function = tool.Clip(function, maxLoggedName)
	p := g.newPassage(snapshot, snapshot.Function(function), request)
	p.agent, p.row.Agent = agent, agent.Name
	if p.tool == nil {
		p.row.Tool.Name = call.Storable(function)
	}
	if p.tool == nil || !snapshot.Visible(agent, p.tool) {
		p.refuseUnseen(ctx)
		return call.Outcome{}, fault.New(fault.NotFound, "Unknown tool %q. List the tools to see those you may call.", function)
	}
	return p.pass(ctx)
}

// Try runs a tool for an admin: as the named agent would, or with no agent
// and so past all grants.
func (g *Gate) Try(ctx context.Context, admin, agent string, ref tool.Ref, request Request) (call.Outcome, error) {
	snapshot := g.catalog.Snapshot()
	p := g.newPassage(snapshot, snapshot.Tool(ref), request)
	p.agent, p.row.Agent, p.row.Admin = snapshot.Agents[agent], agent, admin
	switch {
	case p.tool == nil:
		return call.Outcome{}, fault.New(fault.NotFound, "There is no tool %s. See `toolgate server show %s`.", ref, ref.Server)
	case agent == "" && request.Conversation.ID != "":
		return call.Outcome{}, fault.New(fault.Invalid, "A conversation belongs to an agent. Name the agent too.")
	case agent != "" && p.agent == nil:
		return call.Outcome{}, fault.New(fault.NotFound, "There is no agent %q. See `toolgate agent list`.", agent)
	case agent != "" && !snapshot.Visible(p.agent, p.tool):
		return p.refuseUnseen(ctx), nil
	}
	return p.pass(ctx)
}

// Outcome returns the outcome of a call, to the agent that made it or to an admin.
func (g *Gate) Outcome(ctx context.Context, key store.Key, id string) (call.Outcome, error) {
	c, err := g.log.Get(ctx, id)
	if err != nil {
		return call.Outcome{}, err
	}
	if key.Kind != store.AdminKey && c.Agent != key.Owner {
		return call.Outcome{}, call.NotFound(id)
	}
	return call.OutcomeOf(c), nil
}

func (g *Gate) newPassage(snapshot *catalog.Snapshot, t *catalog.Tool, request Request) *passage {
	now := time.Now()
	p := &passage{
		gate: g, snapshot: snapshot, tool: t, request: request,
		row: store.Call{ID: store.NewCallID(now), Door: request.Door, StartedAt: now},
	}
	if t != nil {
		p.server, p.row.Tool = snapshot.Servers[t.Ref.Server], t.Ref
	}
	return p
}
