package cli

import (
	"context"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newUserListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the people, or the open invitations", Args: cobra.NoArgs}
	invited := cmd.Flags().Bool("invited", false, "list the invitations that nobody has used yet")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, _ []string) (any, error) {
		if *invited {
			return listInvitations(ctx, c, s)
		}
		users, err := getAll[admin.User](ctx, c, "/users")
		if err != nil {
			return nil, err
		}
		if len(users.Items) == 0 {
			s.say("Nobody yet. Invite the owner: toolgate user add EMAIL --role owner")
			return users, nil
		}
		rows := table{{"EMAIL", "ROLE", "SINCE"}}
		for _, user := range users.Items {
			rows.add(user.Email, string(user.Role), moment(&user.CreatedAt))
		}
		s.table(rows)
		return users, nil
	})
}

func listInvitations(ctx context.Context, c *client, s *screen) (any, error) {
	links, err := getAll[admin.Link](ctx, c, "/invitations")
	if err != nil {
		return nil, err
	}
	if len(links.Items) == 0 {
		s.say("No invitation is open.")
		return links, nil
	}
	rows := table{{"EMAIL", "ROLE", "EXPIRES"}}
	for _, link := range links.Items {
		rows.add(link.Email, string(link.Role), moment(&link.ExpiresAt))
	}
	s.table(rows)
	return links, nil
}
