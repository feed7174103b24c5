package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
)

// An action is the work of a management command. It returns the gateway's
// reply, and words it on the screen; --json prints the reply in place of that.
type action func(ctx context.Context, c *client, s *screen, args []string) (reply any, _ error)

// managing completes a command that is a client of the management API.
func managing(cmd *cobra.Command, act action) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := newClient()
		if err != nil {
			return err
		}
		defer c.http.CloseIdleConnections()
		s := newScreen(cmd)
		s.asJSON = *asJSON
		reply, err := act(cmd.Context(), c, s, args)
		if reply != nil {
			s.json(reply, indented)
		}
		return cmp.Or(err, s.err)
	}
	return cmd
}
