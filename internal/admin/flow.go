package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

// A NodeNamed asks for one node of an agent's flow.
type NodeNamed struct {
	Name string `path:"name"`
	Node string `path:"node"`
}

// A NodePut brings something for one node.
type NodePut[T any] struct {
	Name string `path:"name"`
	Node string `path:"node"`
	Body T
}

// A NodeName is a name in any script. What is no machine name is spelled as one.
type NodeName struct {
	Name string `json:"name" doc:"Any text. What is no machine name is spelled as one, and kept as the title."`
}

// A NewNode comes with the edge that ties it in.
type NewNode struct {
	NodeName

	From string `json:"from,omitzero" doc:"The node that leads to it. Left out, it becomes the start, and leads to the one before."`
	When string `json:"when" doc:"The condition of that edge."`
}

// A NodeEdit is a whole node, and the rights that go with it.
type NodeEdit struct {
	config.Node

	Grant map[string]tool.Right `json:"grant,omitempty" doc:"Rights to give, by the node's tools. One that the agent has is left as it is."`
}

// StartFlow gives an agent a flow of one node. That has every tool that is
// granted, so that the agent works on as it did.
func (s *Service) StartFlow(ctx context.Context, in Put[NodeName]) (FlowView, error) {
	name, title := in.Body.spell()
	_, err := s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		if spec.Flow != nil {
			return fault.New(fault.Conflict, "The agent has a flow already. Edit it, or remove it first.")
		}
		first := config.Node{Title: title}
		for _, server := range slices.Sorted(maps.Keys(grantedServers(policy.NewGrants(spec.Grants)))) {
			first.Tools = append(first.Tools, tool.Ref{Server: server, Name: tool.Every}.String())
		}
		spec.Flow = &config.Flow{Start: name, Nodes: map[string]config.Node{name: first}}
		return nil
	})
	return s.savedFlow(ctx, in.Name, name, err)
}

// RemoveFlow lets an agent use all of its tools at any time again, and returns the flow as it was.
func (s *Service) RemoveFlow(ctx context.Context, in Named) (FlowView, error) {
	last, err := s.Flow(ctx, in)
	if err != nil {
		return FlowView{}, err
	}
	_, err = s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Flow = nil
		return nil
	})
	return last, err
}

// AddNode adds a node with no tools.
func (s *Service) AddNode(ctx context.Context, in Put[NewNode]) (FlowView, error) {
	name, title := in.Body.spell()
	return s.editFlow(ctx, in.Name, name, func(flow *config.Flow, _ map[string]config.Grant) error {
		if err := nodeClash(flow, name); err != nil {
			return err
		}
		if in.Body.From == "" {
			flow.Nodes[name], flow.Start = config.Node{Title: title, Next: map[string]string{flow.Start: in.Body.When}}, name
			return nil
		}
		from, exists := flow.Nodes[in.Body.From]
		if !exists {
			message := "there is " + noSuch("node", in.Body.From, flow.Nodes)
			return fault.Refuse([]fault.Detail{{Path: []string{"from"}, Message: message}})
		}
		from.Next[name], flow.Nodes[name] = in.Body.When, config.Node{Title: title}
		return nil
	})
}

// PutNode replaces a node, and in the same save grants those of its tools that the edit asks for.
func (s *Service) PutNode(ctx context.Context, in NodePut[NodeEdit]) (FlowView, error) {
	return s.editFlow(ctx, in.Name, in.Node, func(flow *config.Flow, grants map[string]config.Grant) error {
		if _, err := find("node", flow.Nodes, in.Node); err != nil {
			return err
		}
		flow.Nodes[in.Node] = in.Body.Node
		present, ticked := policy.NewGrants(grants), setOf(in.Body.Tools)
		for target, right := range in.Body.Grant {
			if !ticked[target] || right != tool.Allow && right != tool.Confirm {
				return fault.Refuse([]fault.Detail{{Path: []string{"grant", target}, Message: "must be one of the node's tools, with allow or confirm"}})
			}
			if ref, _ := tool.ParseRef(target); present.For(ref).Right == tool.Deny {
				grants[target] = s.withRight(present, ref, right)
			}
		}
		return keepsAllInReach(*flow)
	})
}

// RenameNode gives a node another name, in its edges too. Conversations that are in it go back to the start.
func (s *Service) RenameNode(ctx context.Context, in NodePut[NodeName]) (FlowView, error) {
	name, title := in.Body.spell()
	return s.editFlow(ctx, in.Name, name, func(flow *config.Flow, _ map[string]config.Grant) error {
		renamed, err := find("node", flow.Nodes, in.Node)
		if err != nil {
			return err
		}
		renamed.Title = cmp.Or(title, renamed.Title)
		if flow.Nodes[in.Node] = renamed; name == in.Node {
			return nil
		}
		if err := nodeClash(flow, name); err != nil {
			return err
		}
		rekey(flow.Nodes, in.Node, name)
		for _, node := range flow.Nodes {
			rekey(node.Next, in.Node, name)
		}
		if flow.Start == in.Node {
			flow.Start = name
		}
		return nil
	})
}

// SetStart makes conversations begin at a node.
func (s *Service) SetStart(ctx context.Context, in NodeNamed) (FlowView, error) {
	return s.editFlow(ctx, in.Name, in.Node, func(flow *config.Flow, _ map[string]config.Grant) error {
		if _, err := find("node", flow.Nodes, in.Node); err != nil {
			return err
		}
		flow.Start = in.Node
		return keepsAllInReach(*flow)
	})
}

// DeleteNode removes a node as [FlowView.Without] does.
func (s *Service) DeleteNode(ctx context.Context, in NodeNamed) (FlowView, error) {
	return s.editFlow(ctx, in.Name, "", func(flow *config.Flow, _ map[string]config.Grant) (err error) {
		*flow, err = FlowView{Flow: *flow}.Without(in.Node)
		return err
	})
}

// editFlow saves what edit makes of copies of an agent's flow and grants.
func (s *Service) editFlow(ctx context.Context, agent, node string, edit func(*config.Flow, map[string]config.Grant) error) (FlowView, error) {
	_, err := s.editAgent(ctx, agent, func(spec *config.Agent) error {
		if spec.Flow == nil {
			return errNoFlow(agent)
		}
		spec.Flow = new(copyOf(*spec.Flow))
		return edit(spec.Flow, spec.Grants)
	})
	return s.savedFlow(ctx, agent, node, err)
}

func (s *Service) savedFlow(ctx context.Context, agent, node string, err error) (FlowView, error) {
	if err != nil {
		return FlowView{}, err
	}
	view, err := s.Flow(ctx, Named{agent})
	view.Edited = node
	return view, err
}
