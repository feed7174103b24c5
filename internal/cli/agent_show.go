package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func newAgentShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME", Short: "Show an agent and its right to each tool", Args: takes(1, 1)}
	visible := cmd.Flags().Bool("visible", false, "show only the tools that the agent sees now")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		agent, err := get[admin.Agent](ctx, c, pathOf("agents", args[0]))
		if err != nil {
			return nil, err
		}
		if *visible {
			agent.Grants = nil
			agent.Tools = slices.DeleteFunc(agent.Tools, func(t admin.AgentTool) bool { return !t.Visible })
		} else {
			s.table(agentFacts(agent))
			s.gap()
		}
		s.showRights(agent)
		return agent, nil
	})
}

func agentFacts(agent admin.Agent) (facts table) {
	facts.field("Agent", agent.Name)
	facts.field("Title", agent.Title)
	facts.field("Description", agent.Description)
	facts.field("Sees", count(agent.ToolCount, "tool"))
	label := "Grants"
	for _, target := range slices.Sorted(maps.Keys(agent.Grants)) {
		facts.add(label, target+": "+string(agent.Grants[target].Right))
		label = ""
	}
	return facts
}

func (s *screen) showRights(agent admin.Agent) {
	rows := table{{"TOOL", "RIGHT", "FUNCTION", "SERVER"}}
	for _, t := range agent.Tools {
		rows.add(t.Tool, string(cmp.Or(t.Right, tool.Deny)), t.Function, t.Status)
	}
	if len(agent.Tools) > 0 {
		s.table(rows)
	}
	if agent.ToolCount == 0 {
		if len(agent.Tools) > 0 {
			s.gap()
		}
		s.say("%s sees no tools. Grant one: toolgate grant %[1]s SERVER/TOOL allow", agent.Name)
	}
}
