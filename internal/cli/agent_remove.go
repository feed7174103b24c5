package cli

import (
	"context"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newAgentRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove an agent for good, with its keys and documents",
		Long:  "Remove an agent for good, with its keys and documents. Its waiting calls are denied, and the log is kept.",
		Args:  takes(1, 1),
	}
	asks := addYesFlag(cmd)

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if asks() {
			s.note("This removes %s for good, with its keys and documents, and denies its waiting calls.", args[0])
			if !agrees(ctx, cmd) {
				return nil, errors.New("nothing was removed")
			}
		}
		agent, err := send[admin.Agent](ctx, c, http.MethodDelete, pathOf("agents", args[0]), nil)
		if err != nil {
			return nil, err
		}
		s.say("Removed the agent %s. Its keys no longer work.", agent.Name)
		return agent, nil
	})
}
