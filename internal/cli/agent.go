package cli

import "github.com/spf13/cobra"

func newAgentCommand() *cobra.Command {
	return newGroup("agent", "Manage the agents that call tools",
		newAgentListCommand(), newAgentShowCommand(), newAgentAddCommand(), newAgentRemoveCommand())
}
