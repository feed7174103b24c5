package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func newServerCheckCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check NAME", Short: "Probe a server now and reread its tools", Args: takes(1, 1)}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		check, err := c.CheckServer(ctx, args[0])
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
