package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/store"
)

func newUserAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "add EMAIL --role ROLE",
		Short:   "Invite a person by a link, or make their account with a password",
		Example: "  toolgate user add desk@example.com --role operator\n  toolgate user add owner@example.com --role owner --password-stdin < password.txt",
		Args:    takes(1, 1),
	}
	role := cmd.Flags().String("role", "", "their `role`: owner, admin or operator")
	withPassword := cmd.Flags().Bool("password-stdin", false, "read their password from standard input, and print no link")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if *role == "" {
			return nil, usagef("add --role with owner, admin or operator")
		}
		if !*withPassword {
			link, err := send[admin.Link](ctx, c, http.MethodPost, "/invitations", admin.Link{Email: args[0], Role: store.Role(*role)})
			if err != nil {
				return nil, err
			}
			showLink(s, link, "join as "+*role)
			return link, nil
		}
		password, err := readPassword(cmd)
		if err != nil {
			return nil, err
		}
		user, err := send[admin.User](ctx, c, http.MethodPost, "/users", admin.User{Email: args[0], Role: store.Role(*role), Password: password})
		if err != nil {
			return nil, err
		}
		s.say("Added %s as %s.", user.Email, user.Role)
		return user, nil
	})
}
