package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newAgentListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the agents", Args: cobra.NoArgs}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		agents, err := getAll[admin.Agent](ctx, c, "/agents")
		if err != nil {
			return nil, err
		}
		s.showAgents(agents.Items)
		return agents, nil
	})
}

func (s *screen) showAgents(agents []admin.Agent) {
	if len(agents) == 0 {
		s.say("No agents yet. Add one: toolgate agent add NAME")
		return
	}
	rows := table{{"AGENT", "TOOLS", "TITLE"}}
	for _, agent := range agents {
		rows.add(agent.Name, strconv.Itoa(agent.ToolCount), shorten(agent.Title))
	}
	s.table(rows)
	for _, agent := range agents {
		s.warn(agent.Warnings)
	}
}
