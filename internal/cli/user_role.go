package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/store"
)

func newUserRoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "role EMAIL owner|admin|operator",
		Short: "Change a person's role",
		Long:  "Change a person's role. Admin keys that they made under a higher role are revoked.",
		Args:  takes(2, 2),
	}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		user, err := send[admin.User](ctx, c, http.MethodPut, pathOf("users", args[0]), admin.User{Role: store.Role(args[1])})
		if err != nil {
			return nil, err
		}
		s.say("%s is now an %s.", user.Email, user.Role)
		return user, nil
	})
}
