package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newServerDisconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disconnect NAME",
		Short: "Remove a server for good, with its grants and its token",
		Long:  "Remove a server for good, with its grants and its token. Its calls stay in the log.\nTo pause it, use 'toolgate server disable'.",
		Args:  takes(1, 1),
	}
	asks := addYesFlag(cmd)

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		path := pathOf("servers", args[0])
		if asks() {
			server, err := get[admin.Server](ctx, c, path)
			if err != nil {
				return nil, err
			}
			s.note("This removes %s for good. %s", server.Name, affected(server))
			if !agrees(ctx, cmd) {
				return nil, errors.New("nothing was removed")
			}
		}
		server, err := send[admin.Server](ctx, c, http.MethodDelete, path, nil)
		if err != nil {
			return nil, err
		}
		s.say("Disconnected %s. %s", server.Name, affected(server))
		if server.Credential != "" {
			s.say("Its credential %s is kept.", server.Credential)
		}
		return server, nil
	})
}

func affected(server admin.Server) string {
	return "Agents affected: " + cmp.Or(strings.Join(server.UsedBy, ", "), "none") + "."
}
