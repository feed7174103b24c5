package admin

import (
	"context"

	"toolgate/internal/config"
)

// Handoffs are where an agent may send phone calls, and whom it may ask.
type Handoffs struct {
	Transfers map[string]config.Transfer `json:"transfers,omitempty" doc:"Where platform/transfer_call may send a call, by the names that the model sees."`
	Asks      map[string]config.Ask      `json:"asks,omitempty" doc:"The hosted agents that platform/ask_agent may ask."`
}

// SetHandoffs replaces both lists, and leaves the rest of the agent alone.
func (s *Service) SetHandoffs(ctx context.Context, in Put[Handoffs]) (Agent, error) {
	return s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Transfers, spec.Asks = in.Body.Transfers, in.Body.Asks
		return nil
	})
}
