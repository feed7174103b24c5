package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newKeyRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke ID", Short: "Revoke a key for ever, by the id that 'key list' shows", Args: takes(1, 1)}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		key, err := send[admin.Key](ctx, c, http.MethodDelete, pathOf("keys", args[0]), nil)
		if err != nil {
			return nil, err
		}
		s.say("Revoked %s, %s.", key.ID, describeKey(key))
		return key, nil
	})
}
