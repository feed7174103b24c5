package admin

import (
	"context"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A WholeGrant is one grant with every key that it has.
type WholeGrant struct {
	Tool  string       `json:"tool" doc:"SERVER/TOOL or SERVER/*"`
	Grant config.Grant `json:"grant"`
}

// PutGrant creates or replaces one grant, and leaves the agent's others alone.
func (s *Service) PutGrant(ctx context.Context, in Put[WholeGrant]) (Agent, error) {
	return s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Grants[in.Body.Tool] = in.Body.Grant
		return nil
	})
}

// A GrantQuery asks for an agent's grant of SERVER/TOOL or SERVER/*.
type GrantQuery struct{ Agent, Tool string }

// A GrantStart is what an edit of a grant starts from.
type GrantStart struct {
	// Grant is the stored one, or else what the tool has under its server's *, or else a proposal.
	Grant  config.Grant
	Stored bool
	// Wildcard is the right of the * grant that covers the tool in its absence, or "".
	Wildcard tool.Right
	// ToolTitle is "" for a *, and for a tool that the server is not known to have.
	ServerTitle, ToolTitle string
	// Arguments are the names that rules and presets can use.
	Arguments []string
}

// StartGrant returns a grant to edit. Saved unchanged, a stored or inherited one gives the same right.
func (s *Service) StartGrant(ctx context.Context, in GrantQuery) (start GrantStart, _ error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return start, err
	}
	snapshot := s.shown(ctx)
	agent, err := find("agent", snapshot.Permanent, in.Agent)
	if err != nil {
		return start, err
	}
	ref, ok := tool.ParseRef(in.Tool)
	server := snapshot.Servers[ref.Server]
	if server == nil || !ok {
		message := "a grant names SERVER/TOOL or SERVER/*"
		if ok {
			message = "there is " + noSuch("server", ref.Server, snapshot.Servers)
		}
		return start, fault.Refuse([]fault.Detail{{Path: []string{"tool"}, Message: message}})
	}
	t := snapshot.Tool(ref)
	start = GrantStart{Grant: config.Grant{Right: proposedRight(t)}, ServerTitle: server.Title()}
	if t != nil {
		start.ToolTitle, start.Arguments = t.Title, t.Arguments().Names()
	}
	if every := agent.Grants[tool.Ref{Server: ref.Server, Name: tool.Every}]; every != nil && every.Ref != ref {
		start.Grant, start.Wildcard = every.Grant, every.Right
		if t != nil {
			start.Grant.Presets = every.PresetsFor(t.Arguments())
		}
	}
	if own := agent.Grants[ref]; own != nil {
		start.Grant, start.Stored = own.Grant, true
	}
	return start, nil
}
