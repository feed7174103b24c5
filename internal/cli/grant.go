package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func newGrantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant AGENT SERVER/TOOL allow|deny",
		Short: "Set an agent's right to a tool",
		Long:  "Set an agent's right to a tool. It holds from the next call.\nSERVER/* stands for all of a server's tools, and an exact name beats it.",
		Example: "  toolgate grant reception 'schedule/*' allow\n" +
			"  toolgate grant reception schedule/cancel_booking deny",
		Args: takes(3, 3),
	}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		right := admin.Right{Tool: args[1], Right: tool.Right(args[2])}
		if err := checkToolName(right.Tool); err != nil {
			return nil, err
		}
		if right.Right != tool.Allow && right.Right != tool.Deny {
			return nil, usagef("the right is allow or deny, not %q", right.Right)
		}
		agent, err := send[admin.Agent](ctx, c, http.MethodPatch, pathOf("agents", args[0])+"/grants", right)
		if err != nil {
			return nil, err
		}
		s.say("Set %s to %s for %s, which now sees %s.", right.Tool, right.Right, agent.Name, count(agent.ToolCount, "tool"))
		s.warn(agent.Warnings)
		return agent, nil
	})
}

func checkToolName(name string) error {
	if _, ok := tool.ParseRef(name); !ok {
		return usagef("name the tool as SERVER/TOOL, not as %q", name)
	}
	return nil
}
