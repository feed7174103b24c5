package admin

import (
	"context"
	"errors"
	"maps"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// An Agent is an agent's spec, and what its grants come to.
type Agent struct {
	Name string `json:"name" required:"false"`
	config.Agent

	ToolCount int           `json:"tool_count" readOnly:"true" doc:"How many tools it sees."`
	Tools     []AgentTool   `json:"tools,omitzero" readOnly:"true" doc:"Every tool on offer, with this agent's right to it. A built-in server's are here once a grant opens any."`
	BuiltIn   []AgentTool   `json:"built_in_tools,omitempty" readOnly:"true" doc:"The tools of the other built-in servers, which it can be granted too."`
	FlowGaps  []catalog.Gap `json:"flow_gaps,omitempty" readOnly:"true" doc:"The tools that its nodes name and cannot offer."`
	Stranded  bool          `json:"model_cannot_call_tools,omitzero" readOnly:"true" doc:"It has tools, and its model cannot call them."`
	Warnings  []string      `json:"warnings,omitempty" readOnly:"true"`
}

// An AgentTool is one tool as it stands for one agent.
type AgentTool struct {
	Tool     string     `json:"tool" doc:"SERVER/TOOL"`
	Function string     `json:"function"`
	Title    string     `json:"title"`
	Right    tool.Right `json:"right"`
	Visible  bool       `json:"visible" doc:"Whether the agent is shown it now."`
	Status   string     `json:"status" doc:"Its server's status."`

	Conditional bool `json:"conditional,omitzero" doc:"Rules, presets or a limit go with the right."`
	Bypassed    bool `json:"bypassed,omitzero" doc:"The right is confirm, and yet a rule lets some calls through unasked."`
}

// Agents lists the agents, without their tools.
func (s *Service) Agents(ctx context.Context, in Paging) (Page[Agent], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Agent]{}, err
	}
	snapshot := s.Catalog.Snapshot()
	return pageOf(snapshot.Permanent, in, func(agent *catalog.Agent) (Agent, error) { return viewAgent(snapshot, agent), nil })
}

// AgentTitles returns every agent's title by its name, for far less than [Service.Agents].
func (s *Service) AgentTitles(ctx context.Context, _ struct{}) (map[string]string, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return nil, err
	}
	titles := map[string]string{}
	for name, agent := range s.Catalog.Snapshot().Permanent {
		titles[name] = agent.Title()
	}
	return titles, nil
}

// Agent returns one agent with its right to each tool.
func (s *Service) Agent(ctx context.Context, in Named) (Agent, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Agent{}, err
	}
	snapshot := s.shown(ctx)
	agent, err := find("agent", snapshot.Permanent, in.Name)
	if err != nil {
		return Agent{}, err
	}
	view := viewAgent(snapshot, agent)
	view.Tools = []AgentTool{}
	for _, name := range slices.Sorted(maps.Keys(snapshot.Servers)) {
		server := snapshot.Servers[name]
		status, list := statusOf(server), &view.Tools
		if tool.IsBuiltIn(name) && !agent.Grants.Reach(name) {
			list = &view.BuiltIn // a program that walks the tools expects to find their servers
		}
		for _, t := range server.Tools.All {
			if server.Offers(t) {
				grant := agent.Grants.For(t.Ref)
				*list = append(*list, AgentTool{
					Tool: t.Ref.String(), Function: t.Function, Title: t.Title,
					Right: grant.Right, Visible: snapshot.Visible(agent, t), Status: status,
					Conditional: conditional(grant, t), Bypassed: bypassed(grant.Grant),
				})
			}
		}
	}
	return view, nil
}

func viewAgent(snapshot *catalog.Snapshot, agent *catalog.Agent) Agent {
	misfits := snapshot.AgentMisfits(agent)
	return Agent{
		Name: agent.Name, Agent: agent.Spec, ToolCount: len(agent.Tools()),
		FlowGaps: snapshot.Gaps(agent), Stranded: snapshot.Stranded(agent), Warnings: misfits,
	}
}

// CreateAgent adds an agent whose name is free.
func (s *Service) CreateAgent(ctx context.Context, in Post[Agent]) (Agent, error) {
	return s.saveAgent(ctx, in.Body.Name, func(stored store.Config) (config.Agent, error) {
		return in.Body.Agent, absent(true, "agent", stored.Agents, in.Body.Name)
	})
}

// PutAgent creates or replaces an agent.
func (s *Service) PutAgent(ctx context.Context, in Put[Agent]) (Agent, error) {
	return s.saveAgent(ctx, in.Name, func(store.Config) (config.Agent, error) { return in.Body.Agent, nil })
}

func (s *Service) saveAgent(ctx context.Context, name string, build func(store.Config) (config.Agent, error)) (Agent, error) {
	applied, err := s.put(ctx, func(stored store.Config, document *config.Document) error {
		spec, err := build(stored)
		document.Agents = map[string]config.Agent{name: spec}
		return err
	})
	if err != nil {
		return Agent{}, err
	}
	view, err := s.Agent(ctx, Named{name})
	view.Warnings = applied.Warnings
	return view, err
}

// editAgent saves what edit makes of a stored agent, whose Grants it may write to.
func (s *Service) editAgent(ctx context.Context, name string, edit func(*config.Agent) error) (Agent, error) {
	return s.saveAgent(ctx, name, func(stored store.Config) (config.Agent, error) {
		spec, err := find("agent", stored.Agents, name)
		if err == nil {
			spec.Grants = maps.Clone(spec.Grants)
			err = edit(&spec)
		}
		return spec, err
	})
}

// DeleteAgent removes an agent, and returns it as it was.
func (s *Service) DeleteAgent(ctx context.Context, in Named) (Agent, error) {
	last, err := s.Agent(ctx, in)
	if err != nil {
		return Agent{}, err
	}
	return last, s.change(ctx, func(tx *store.Tx, _ store.Config) error {
		return errors.Join(tx.DeleteAgent(in.Name), tx.Audit(actorOf(ctx), "agent."+Deleted, in.Name, ""))
	})
}
