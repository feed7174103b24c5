package catalog

import (
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// Stranded reports whether the agent has tools, and a model that is known not to call them.
func (s *Snapshot) Stranded(agent *Agent) bool {
	return stranded(agent.Spec, s.Models[agent.Spec.Model])
}

func stranded(agent config.Agent, model *Model) bool {
	if model == nil {
		return false
	}
	can, known := model.CallsTools()
	return known && !can && needsCalls(agent)
}

// needsCalls goes by the grants, since a server's tools may not be known yet.
// The edges of a flow are called like tools.
func needsCalls(agent config.Agent) bool {
	for _, grant := range agent.Grants {
		if grant.Right != tool.Deny {
			return true
		}
	}
	return agent.Flow != nil && len(agent.Flow.Nodes) > 1
}

// StrandedBy warns of each agent that a document strands, or names and leaves
// stranded, as if it were applied. A model that it changes has not been probed.
func (s *Snapshot) StrandedBy(document config.Document, prune bool) (warnings []string) {
	agents := map[string]config.Agent{}
	for name, agent := range s.Permanent {
		if _, named := document.Models[agent.Spec.Model]; named && !prune {
			agents[name] = agent.Spec
		}
	}
	maps.Copy(agents, document.Agents)
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		agent := agents[name]
		model := s.Models[agent.Model]
		if spec, named := document.Models[agent.Model]; named {
			known := model
			if model = (&Model{Spec: spec, prober: new(prober)}); known != nil && known.prober.subject == subjectOf(spec) {
				model.prober = known.prober
			}
		}
		if stranded(agent, model) {
			message := fmt.Sprintf("%s cannot call tools, so this agent will use none of its own; choose a model that can", agent.Model)
			warnings = append(warnings, fault.Detail{Path: []string{"agents", name, "model"}, Message: message}.String())
		}
	}
	return warnings
}
