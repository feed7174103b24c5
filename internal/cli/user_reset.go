package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newUserResetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "reset EMAIL", Short: "Print a link that sets a person's password, or set it now", Args: takes(1, 1)}
	withPassword := cmd.Flags().Bool("password-stdin", false, "read the new password from standard input, and print no link")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		path := pathOf("users", args[0])
		if !*withPassword {
			link, err := send[admin.Link](ctx, c, http.MethodPost, path+"/reset", nil)
			if err != nil {
				return nil, err
			}
			showLink(s, link, "set a new password")
			return link, nil
		}
		password, err := readPassword(cmd)
		if err != nil {
			return nil, err
		}
		user, err := send[admin.User](ctx, c, http.MethodPut, path, admin.User{Password: password})
		if err != nil {
			return nil, err
		}
		s.say("Set the password of %s, who is now signed out everywhere.", user.Email)
		return user, nil
	})
}
