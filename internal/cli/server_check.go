package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newServerCheckCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check NAME", Short: "Probe a server now and reread its tools", Args: takes(1, 1)}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		check, err := send[admin.Check](ctx, c, http.MethodPost, pathOf("servers", args[0])+"/check", nil)
		switch {
		case err != nil:
			return nil, err
		case !check.OK:
			return check, fmt.Errorf("%s failed its check: %s", args[0], oneLine(check.Reason))
		}
		s.say("%s answered in %s and offers %s.", args[0], elapsed(check.LatencyMS), count(check.Tools, "tool"))
		return check, nil
	})
}
