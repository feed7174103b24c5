package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func newModelCheckCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check NAME", Short: "Probe now whether a model works, and can call tools", Args: takes(1, 1)}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		check, err := c.CheckModel(ctx, args[0])
		switch {
		case err != nil:
			return nil, err
		case !check.OK:
			return check, fmt.Errorf("%s failed its check: %s", args[0], oneLine(check.Reason))
		case check.CallsTools == nil:
			s.say("%s answered in %s.", args[0], elapsed(check.LatencyMS))
			return check, nil
		}
		s.say("%s answered in %s, and %s.", args[0], elapsed(check.LatencyMS), canCall(*check.CallsTools))
		if check.Warning != "" {
			s.warn([]string{check.Warning})
		}
		return check, nil
	})
}
