package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newServerDisableCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "disable NAME", Short: "Hide a server's tools from every agent, and keep their grants", Args: takes(1, 1)}
	return managing(cmd, switchServer("/disable"))
}

func newServerEnableCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "enable NAME", Short: "Offer a disabled server's tools again", Args: takes(1, 1)}
	return managing(cmd, switchServer("/enable"))
}

func switchServer(route string) action {
	return func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		server, err := send[admin.Server](ctx, c, http.MethodPost, pathOf("servers", args[0])+route, nil)
		if err != nil {
			return nil, err
		}
		s.showCondition(server)
		return server, nil
	}
}
