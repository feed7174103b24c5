package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/paste"
)

func newReviewCommand() *cobra.Command {
	return newGroup("review", "Accept the new and changed tools of servers with review: true", newReviewListCommand(), newReviewAcceptCommand())
}

func newReviewListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the tools that wait for review, each with its diff", Args: cobra.NoArgs}
	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		page, err := getAll[admin.Review](ctx, c, "/reviews")
		if err != nil {
			return nil, err
		}
		if len(page.Items) == 0 {
			s.say("No tool waits for review.")
		}
		for i, review := range page.Items {
			if i > 0 {
				s.gap()
			}
			s.say("%s (%s)", reveal(review.Tool), review.Change)
			s.text(reveal(review.Diff))
			s.say("Accept it: toolgate review accept %s --digest %s", paste.QuoteSh(review.Tool), review.Digest)
		}
		return page, nil
	})
}

func newReviewAcceptCommand() *cobra.Command {
	var acceptance admin.Acceptance
	cmd := &cobra.Command{
		Use:   "accept SERVER/TOOL",
		Short: "Accept a tool's definition, and offer it to agents",
		Long:  "Accept a tool's definition, and offer it to agents. SERVER/* stands for all that wait.",
		Args:  takes(1, 1),
	}
	cmd.Flags().StringVar(&acceptance.Digest, "digest", "", "accept only the definition with this `digest`, from 'review list'")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		acceptance.Tool = args[0]
		if err := checkToolName(acceptance.Tool); err != nil {
			return nil, err
		}
		// An unset shell variable must not accept whatever is there.
		if cmd.Flags().Changed("digest") && acceptance.Digest == "" {
			return nil, usagef("--digest needs the digest that 'toolgate review list' shows")
		}
		accepted, err := send[admin.Page[admin.Review]](ctx, c, http.MethodPost, "/reviews/accept", acceptance)
		if err != nil {
			return nil, err
		}
		for _, review := range accepted.Items {
			s.say("Accepted %s (%s)", reveal(review.Tool), review.Change)
			s.text(reveal(review.Diff))
		}
		return accepted, nil
	})
}
