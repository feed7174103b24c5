package catalog

import (
	"maps"
	"slices"
	"sync"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

// An Agent is who calls, with its rights.
type Agent struct {
	Name   string
	Spec   config.Agent
	Grants policy.Grants
	// Tools returns what the grants let the agent see, whatever its flow says, in a stable order.
	Tools func() []*Tool

	menus   func() menus
	fitted  func() map[tool.Ref]*Tool
	servers map[string]*Server
}

func (s *Snapshot) newAgent(name string, spec config.Agent) *Agent {
	agent := &Agent{Name: name, Spec: spec, Grants: policy.NewGrants(spec.Grants), servers: s.Servers}
	agent.fitted, s.specs[name] = s.fitsOf(agent), spec
	agent.Tools = sync.OnceValue(func() (visible []*Tool) {
		granted := map[string]bool{}
		for ref := range agent.Grants {
			granted[ref.Server] = true
		}
		for _, server := range slices.Sorted(maps.Keys(granted)) {
			for _, t := range s.Servers[server].Tools.All {
				if s.Visible(agent, t) {
					visible = append(visible, agent.Fitted(t))
				}
			}
		}
		return visible
	})
	agent.menus = sync.OnceValue(func() menus { return s.newMenus(agent) })
	return agent
}

// Sees returns a tool's definition as the agent is shown it: without its presets.
func (a *Agent) Sees(t *Tool) rawjson.Object {
	t = a.Fitted(t)
	presets := a.Grants.For(t.Ref).Presets
	if len(presets) == 0 {
		return t.Listed()
	}
	return t.Listed().With("inputSchema", schema.Without(t.InputSchema, slices.Collect(maps.Keys(presets))))
}

// MayWait reports whether any call of the agent can come to wait for a person or a job.
func (a *Agent) MayWait() bool {
	return slices.ContainsFunc(a.Tools(), func(t *Tool) bool {
		return a.Grants.For(t.Ref).MayConfirm() || a.servers[t.Ref.Server].Spec.RunsJobs() || t.Definition.MayDefer || t.fit.MayWait
	})
}

// CheckGrant returns what is wrong with a grant's rules and presets, given the
// tools that are known.
func (s *Snapshot) CheckGrant(agent string, grant *policy.Grant) []fault.Detail {
	if len(grant.Rules) == 0 && len(grant.Presets) == 0 {
		return nil
	}
	var covered []schema.Arguments
	if server := s.Servers[grant.Ref.Server]; server != nil {
		for _, t := range server.Tools.All {
			if t.Withheld == "" && (grant.Ref.Name == tool.Every || grant.Ref == t.Ref) {
				covered = append(covered, t.Arguments())
			}
		}
	}
	return fault.Under(grant.Check(covered), "agents", agent, "grants", grant.Ref.String())
}

// UsersOf returns the permanent agents that may use any tool of a server, by name.
func (s *Snapshot) UsersOf(server *Server) []*Agent { return s.users()[server.Name] }

func (s *Snapshot) findUsers() map[string][]*Agent {
	users := map[string][]*Agent{}
	for _, name := range slices.Sorted(maps.Keys(s.Permanent)) {
		agent := s.Permanent[name]
		for ref := range agent.Grants {
			if known := users[ref.Server]; agent.Grants.Offers(ref) && (known == nil || known[len(known)-1] != agent) {
				users[ref.Server] = append(known, agent)
			}
		}
	}
	return users
}
