package gate

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// A trial is an admin's call, as it goes to its conversation's replica.
type trial struct {
	Admin, Agent, Door, Conversation string
	Tool                             tool.Ref
	Context, Arguments               []byte
	NoHold                           bool

	gone <-chan struct{} // stays behind, at the replica that was asked
}

// Try runs a tool for an admin: as the named agent would, or with no agent
// and so past all grants. The tool flow/NODE is the agent's edge to that node.
// Of the request it takes the door, the conversation, the arguments and Gone.
func (g *Gate) Try(ctx context.Context, admin, agent string, ref tool.Ref, request Request) (call.Outcome, error) {
	t := trial{
		Admin: admin, Agent: agent, Door: request.Door, Conversation: request.Conversation.ID, Tool: ref,
		Context: request.Conversation.Context, Arguments: request.Arguments, NoHold: isClosed(request.Gone), gone: request.Gone,
	}
	if !conversation.IsID(t.Conversation) {
		return g.tryHere(ctx, t)
	}
	return g.remote.try.AtOwner(ctx, conversation.Name(agent, t.Conversation), t)
}

func (g *Gate) tryHere(ctx context.Context, t trial) (call.Outcome, error) {
	request := Request{Door: t.Door, Conversation: conversation.Ref{ID: t.Conversation}, Arguments: t.Arguments, Gone: t.gone}
	if t.NoHold {
		gone := make(chan struct{})
		close(gone)
		request.Gone = gone
	}
	if len(t.Context) > 0 {
		request.Conversation.Context = jsontext.Value(t.Context)
	}
	now := g.now()
	p := g.newPassage(now, now.Tool(t.Tool), request)
	p.agent, p.row.Agent, p.row.Admin = now.Agents[t.Agent], t.Agent, t.Admin
	switch {
	case t.Agent != "" && p.agent == nil:
		return call.Outcome{}, catalog.NoAgent(t.Agent)
	case t.Tool.Server == tool.FlowServer:
		return p.tryEdge(ctx, t.Tool)
	case p.tool == nil:
		return call.Outcome{}, fault.New(fault.NotFound, "The server %s See `toolgate server show %s`.", now.NoSuchTool(t.Tool), t.Tool.Server)
	case t.Agent == "" && t.Conversation != "":
		return call.Outcome{}, fault.New(fault.Invalid, "A conversation belongs to an agent. Name the agent too.")
	case t.Agent == "":
		return p.traced(ctx, p.pass)
	}
	return p.traced(ctx, p.enter)
}
