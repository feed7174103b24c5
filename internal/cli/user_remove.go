package cli

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newUserRemoveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove EMAIL", Short: "Remove a person and revoke their admin keys, or cancel their invitation", Args: takes(1, 1)}
	asks := addYesFlag(cmd)

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		invitations, err := getAll[admin.Link](ctx, c, "/invitations")
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(invitations.Items, func(l admin.Link) bool { return strings.EqualFold(l.Email, args[0]) }); i >= 0 {
			link, err := send[admin.Link](ctx, c, http.MethodDelete, pathOf("invitations", invitations.Items[i].ID), nil)
			if err != nil {
				return nil, err
			}
			s.say("Cancelled the invitation of %s.", link.Email)
			return link, nil
		}
		if asks() {
			s.note("This removes %s for good, and revokes the admin keys that they made.", args[0])
			if !agrees(ctx, cmd) {
				return nil, errors.New("nobody was removed")
			}
		}
		user, err := send[admin.User](ctx, c, http.MethodDelete, pathOf("users", args[0]), nil)
		if err != nil {
			return nil, err
		}
		s.say("Removed %s. Any admin keys that they made are revoked.", user.Email)
		return user, nil
	})
}
