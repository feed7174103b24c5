package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newRejectCommand() *cobra.Command {
	var rejection admin.Rejection
	cmd := &cobra.Command{
		Use:     "reject ID [REASON]",
		Short:   "Reject a call, so that it never runs",
		Example: "  toolgate approval reject ID 'Offer another day first.'",
		Args:    takes(1, 2),
	}
	cmd.Flags().StringVar(&rejection.Reason, "reason", "", "the `text` that the model is told, like REASON")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if len(args) > 1 {
			if rejection.Reason != "" {
				return nil, usagef("give the reason once: as REASON or as --reason")
			}
			rejection.Reason = args[1]
		}
		decision, err := send[admin.Decision](ctx, c, http.MethodPost, pathOf("approvals", args[0])+"/reject", rejection)
		if err != nil {
			return nil, err
		}
		s.say("Rejected %s. The agent is told:", decision.ID)
		s.text(decision.Text)
		return decision, nil
	})
}
