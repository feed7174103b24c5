package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/tool"
)

func newApproveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve a call, which then runs, and print its outcome",
		Long: `Approve a call, which then runs, and print its outcome. Ctrl-C ends the wait, not the call.
The exit status is 1 if it was decided already, or ends with any status but ok.`,
		Args: takes(1, 1),
	}
	wait := cmd.Flags().String("wait", "1m", "how long to wait for the outcome, as a `duration` of up to 10m")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if _, err := config.ParseWait(*wait, 0); err != nil {
			return nil, usagef("--wait must be a duration such as 30s")
		}
		path := pathOf("approvals", args[0])
		approval, err := get[admin.Approval](ctx, c, path)
		if err != nil {
			return nil, err
		}
		if approval.Status == tool.Pending {
			s.showApproval(approval)
			s.gap()
		}
		decision, err := send[admin.Decision](ctx, c, http.MethodPost, path+"/approve?wait="+url.QueryEscape(*wait), nil)
		if err != nil {
			return nil, err
		}
		if !decision.Status.Final() {
			s.say("Approved. %s", nextStep(decision.Answer))
			return decision, nil
		}
		s.say("Approved. It ended as %s:", decision.Status)
		s.text(decision.Text)
		if decision.Status != tool.OK {
			return decision, fmt.Errorf("the call's status is %s (%s)", decision.Status, decision.ID)
		}
		return decision, nil
	})
}
