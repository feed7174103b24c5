package catalog

import (
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/function"
)

const fewerFunctions = "Grant it fewer tools, or spread them over the nodes of a flow."

func (m *Menu) tooMany(count int, f function.Format) string {
	where := ""
	if m.Node != "" {
		where = " at the node " + m.Node
	}
	return fmt.Sprintf("%d functions%s, and the format %s takes at most %d in one request", count, where, f, f.Limit())
}

// crowded warns of each menu that the agent's model would refuse. An agent that
// brings its own is held to OpenAI's limit, which is the lowest.
func (s *Snapshot) crowded(agent *Agent, match func(agent, server string) bool) (details []fault.Detail) {
	concerned := false
	for ref := range agent.Grants {
		concerned = concerned || match(agent.Name, ref.Server)
	}
	if model := s.Models[agent.Spec.Model]; !concerned || model != nil && model.Spec.Provider == config.ProviderAnthropic {
		return nil
	}
	nodes := []string{""}
	if flow := agent.Spec.Flow; flow != nil {
		nodes = slices.Collect(maps.Keys(flow.Nodes))
	}
	for _, node := range nodes {
		if menu, err := agent.Menu(node); err == nil && menu.size() > function.OpenAI.Limit() {
			message := "it has " + menu.tooMany(menu.size(), function.OpenAI) + ". " + fewerFunctions
			details = append(details, fault.Detail{Path: []string{"agents", agent.Name}, Message: message})
		}
	}
	return details
}

// modelsWith returns the models as a document would leave them, with only their specs to go by.
func (s *Snapshot) modelsWith(document config.Document) map[string]*Model {
	models := map[string]*Model{}
	maps.Copy(models, s.Models)
	for name, spec := range document.Models {
		models[name] = &Model{Name: name, Spec: spec}
	}
	return models
}
