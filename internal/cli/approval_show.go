package cli

import (
	"context"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newApprovalShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show exactly what a waiting call will run", Args: takes(1, 1)}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		approval, err := get[admin.Approval](ctx, c, pathOf("approvals", args[0]))
		if err != nil {
			return nil, err
		}
		s.showApproval(approval)
		return approval, nil
	})
}
