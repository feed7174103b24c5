package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/fault"
	"toolgate/internal/mcpwire"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// passInFlow is [passage.pass] for an agent that has a flow, where the function may
// be an edge, or lie outside the node. The conversation is opened first, so that
// its errors do not tell which functions exist.
func (p *passage) passInFlow(ctx context.Context) (call.Outcome, error) {
	if p.edge = p.agent.WholeMenu().Edge(p.function); p.edge != nil {
		p.row.Tool, p.request.Arguments = p.edge.Ref(), jsontext.Value("{}") // whatever a model made up
	}
	if err := p.join(ctx); err != nil {
		return call.Outcome{}, err
	}
	place := p.conversation.Place()
	menu, err := p.menuAt(place)
	if err != nil {
		return call.Outcome{}, err
	}
	switch {
	case p.edge != nil:
		outcome, err := p.passEdge(ctx, menu, place)
		if outcome.Status == tool.OK { // only now, so that the log holds nothing of the context
			outcome.Result = p.arrival(p.agent.NodePrompt(p.edge.To, p.conversation.Context))
		}
		return outcome, err
	case p.tool == nil || !p.snapshot.Visible(p.agent, p.tool):
		return p.refuseUnseen(ctx, reasonUnseen)
	case menu.Names(p.tool.Ref):
		return p.pass(ctx)
	}
	p.grant = p.agent.Grants.For(p.tool.Ref)
	if p.shapeArguments() != "" {
		return p.refuseUnseen(ctx, reasonOutside(menu))
	}
	p.endTurn = p.takeTurn(ctx)
	defer p.endTurn()
	return p.repeatOrRefuse(ctx, menu)
}

// menuAt returns the menu that the call is held to. An admin who names no
// conversation may try what any node offers.
func (p *passage) menuAt(place store.Place) (*catalog.Menu, error) {
	switch {
	case p.request.Node != "":
		return p.agent.PinnedMenu(p.request.Node)
	case p.row.Admin != "" && p.conversation.ID == "":
		return p.agent.WholeMenu(), nil
	}
	return p.agent.MenuAt(place.Node), nil
}

// repeatOrRefuse answers a call that the menu lacks. It may repeat one that was
// stored before the conversation moved on, and that starts nothing.
func (p *passage) repeatOrRefuse(ctx context.Context, menu *catalog.Menu) (call.Outcome, error) {
	earlier, err := p.gate.log.Earlier(ctx, p.identity())
	if earlier != "" || err != nil && !fault.Is(err, fault.Conflict) {
		return p.follow(ctx, earlier, err)
	}
	p.endTurn()
	return p.refuseUnseen(ctx, reasonOutside(menu))
}

func reasonOutside(menu *catalog.Menu) string {
	if menu.Node == "" {
		return "No node of the agent's flow offers this, so the call did not run."
	}
	return fmt.Sprintf("The node %s does not offer this, so the call did not run.", menu.Node)
}

// tryEdge is [Gate.Try] for an edge.
func (p *passage) tryEdge(ctx context.Context, ref tool.Ref) (call.Outcome, error) {
	if p.agent == nil || p.request.Conversation.ID == "" {
		return call.Outcome{}, fault.New(fault.Invalid, "An edge moves one conversation of one agent. Name both.")
	}
	for _, edge := range p.agent.WholeMenu().Edges {
		if edge.Ref() == ref {
			p.function = edge.Function
			return p.traced(ctx, p.passInFlow)
		}
	}
	return call.Outcome{}, fault.New(fault.NotFound, "No edge leads to a node %q. See `toolgate agent show %s`.", ref.Name, p.agent.Name)
}

// passEdge moves the conversation on from a place. Like a call that changes data,
// it is in the log before it acts.
func (p *passage) passEdge(ctx context.Context, menu *catalog.Menu, from store.Place) (call.Outcome, error) {
	p.endTurn = func() {}
	p.row.Context = store.Body{} // no server's setting says that the log may hold it
	switch {
	case menu.Edge(p.edge.Function) == nil:
		return p.repeatOrRefuse(ctx, menu)
	case p.conversation.ID == "" && !p.hosted:
		const reason = "The request names no conversation, so the move could not carry over to the next one, and was not made. " +
			"Whoever runs this agent must send the header Toolgate-Conversation."
		return p.finish(ctx, p.outcome(tool.Invalid, reason)), nil
	}
	p.row.Arguments = p.keep(p.request.Arguments)
	if id, err := p.gate.log.Begin(ctx, p.identity(), p.row); id != p.row.ID {
		return p.follow(ctx, id, err)
	}
	outcome := p.move(ctx, from)
	p.finishStored(context.WithoutCancel(ctx), outcome)
	return outcome, nil
}

func (p *passage) move(ctx context.Context, from store.Place) call.Outcome {
	switch moved, err := p.gate.conversations.Move(ctx, p.conversation, from, p.edge.To); {
	case err != nil:
		p.logger().Error("could not move a conversation", "error", err)
		return p.outcome(tool.Unavailable, "The gateway could not store the move, so it was not made. Try again later.")
	case !moved:
		return p.outcome(tool.Denied, "The conversation moved on or ended meanwhile, so this move was not made.")
	}
	return call.Outcome{CallID: p.row.ID, Status: tool.OK, Result: p.arrival(p.agent.Spec.Flow.Nodes[p.edge.To].Prompt)}
}

// arrival is the result of an edge that was taken.
func (p *passage) arrival(prompt string) jsontext.Value {
	text := strings.TrimSpace("The conversation is now at the step " + p.edge.To + ".\n\n" + prompt)
	return mcpwire.TextResult(text).JSON()
}
