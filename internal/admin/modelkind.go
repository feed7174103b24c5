package admin

import (
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/config"
)

// modelsOf returns the names that an agent gives, by the kind of model that each must be.
func modelsOf(agent config.Agent) map[string]string {
	return map[string]string{
		config.ModelChat: agent.Model, config.ModelTranscription: agent.Voice.Transcription, config.ModelSpeech: agent.Voice.Speech,
	}
}

// checkModelKinds holds the agents that there will be to models of the right kinds,
// whether it is the agent that the edit changes, or the model.
func (e *edit) checkModelKinds(document config.Document, prune bool) {
	agents, models := map[string]config.Agent{}, namesAfter(document.Models, e.stored.Models, prune)
	if !prune && len(document.Models) > 0 {
		maps.Copy(agents, e.stored.Agents)
	}
	maps.Copy(agents, document.Agents)
	for _, agent := range slices.Sorted(maps.Keys(agents)) {
		_, edited := document.Agents[agent]
		names := modelsOf(agents[agent])
		for _, kind := range slices.Sorted(maps.Keys(names)) {
			name, at := names[kind], []string{"agents", agent, "voice", kind}
			if kind == config.ModelChat {
				at = []string{"agents", agent, "model"}
			} else if edited {
				e.refer("model", name, models, at...)
			}
			model, listed := document.Models[name]
			if !listed {
				model = e.stored.Models[name].Spec
			}
			switch {
			case !models[name] || model.Does() == kind:
			case edited:
				e.refuse(fmt.Sprintf("%s is a %s model; name a %s model", name, model.Does(), kind), at...)
			default:
				e.refuse(fmt.Sprintf("the agent %s needs it to be a %s model; take it off that agent first", agent, kind), "models", name, "kind")
			}
		}
	}
}
