package cli

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func newGrantCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant AGENT SERVER/TOOL allow|confirm|deny|--remove",
		Short: "Set an agent's right to a tool",
		Long: "Set an agent's right to a tool. It holds from the next call.\nUnder confirm, each call waits for a person: see 'toolgate approval'.\n" +
			"SERVER/* stands for all of a server's tools, and an exact name beats it.",
		Example: "  toolgate grant reception 'schedule/*' allow\n" +
			"  toolgate grant reception schedule/cancel_booking confirm\n" +
			"  toolgate grant reception schedule/cancel_booking --remove",
	}
	remove := cmd.Flags().Bool("remove", false, "remove the grant, with its presets, rules and limit")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *remove {
			return takes(2, 2)(cmd, args)
		}
		return takes(3, 3)(cmd, args)
	}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if *remove {
			return removeGrant(ctx, c, s, args[0], args[1])
		}
		right := admin.Right{Tool: args[1], Right: tool.Right(args[2])}
		if err := cmp.Or(checkToolName(right.Tool), checkRight(right.Right)); err != nil {
			return nil, err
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

func removeGrant(ctx context.Context, c *client, s *screen, name, target string) (any, error) {
	if err := checkToolName(target); err != nil {
		return nil, err
	}
	agent, err := send[admin.Agent](ctx, c, http.MethodDelete, pathOf("agents", name)+"/grants?tool="+url.QueryEscape(target), nil)
	if err != nil {
		return nil, err
	}
	s.say("Removed the grant of %s from %s, which now sees %s.", target, agent.Name, count(agent.ToolCount, "tool"))
	s.warn(agent.Warnings)
	return agent, nil
}

func checkRight(right tool.Right) error {
	if right != tool.Allow && right != tool.Confirm && right != tool.Deny {
		return usagef("the right is allow, confirm or deny, not %q", right)
	}
	return nil
}

func checkToolName(name string) error {
	if _, ok := tool.ParseRef(name); !ok {
		return usagef("name the tool as SERVER/TOOL, not as %q", name)
	}
	return nil
}
