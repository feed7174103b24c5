package cli

import (
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func newApprovalListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the calls that wait, oldest first, with their whole arguments", Args: cobra.NoArgs}
	agent := cmd.Flags().String("agent", "", "only calls by the agent of this `name`")
	server := cmd.Flags().String("server", "", "only calls to the server of this `name`")
	approved := cmd.Flags().Bool("approved", false, "show the approved calls that wait for their server instead")
	quiet := cmd.Flags().BoolP("quiet", "q", false, "print only their ids")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		status := tool.Pending
		if *approved {
			status = tool.Approved
		}
		page, err := getMatching[admin.Approval](ctx, c, "/approvals", url.Values{"agent": {*agent}, "server": {*server}, "status": {string(status)}})
		if err != nil {
			return nil, err
		}
		if *quiet {
			for _, a := range page.Items {
				s.say("%s", a.ID)
			}
			return page, nil
		}
		others, err := get[admin.Attention](ctx, c, "/attention")
		if err != nil {
			return nil, err
		}
		for _, a := range page.Items {
			s.showApproval(a)
			s.gap()
		}
		switch {
		case len(page.Items) == 0 && *agent+*server != "":
			s.say("No waiting call matches.")
		case len(page.Items) == 0:
			s.say("No call is %s.", status)
		case !*approved:
			s.say("Decide: toolgate approval approve ID, or toolgate approval reject ID [REASON]")
		}
		if *approved {
			others.Approved = 0
		} else {
			others.Pending = 0
		}
		s.showAttention(others)
		return page, nil
	})
}
