package cli

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "audit [ID]",
		Short:   "Read who decided or changed what, or one entry in full",
		Example: "  toolgate audit --action call.approved\n  toolgate audit --subject reception",
		Args:    takes(0, 1),
	}
	actor := cmd.Flags().String("actor", "", "only entries by the actor of this `name`")
	action := cmd.Flags().String("action", "", "only entries of this `action`, such as call.rejected or agent.updated")
	subject := cmd.Flags().String("subject", "", "only entries about this `name`, id or SERVER/TOOL")
	limit := cmd.Flags().IntP("limit", "n", usualRows, "how many of the latest entries to show")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (any, error) {
		if err := checkLimit("--limit", *limit); err != nil {
			return nil, err
		}
		if len(args) > 0 {
			return showEntry(ctx, c, s, args[0])
		}
		query := url.Values{"actor": {*actor}, "action": {*action}, "subject": {*subject}, "limit": {strconv.Itoa(*limit)}}
		page, err := get[admin.Page[admin.Entry]](ctx, c, "/audit?"+query.Encode())
		if err != nil {
			return nil, err
		}
		if len(page.Items) == 0 {
			s.say("No entry matches.")
			return page, nil
		}
		rows := table{{"TIME", "ACTOR", "ACTION", "SUBJECT", "ID"}}
		for _, e := range slices.Backward(page.Items) {
			rows.add(moment(&e.At), e.Actor, e.Action, e.Subject, e.ID)
		}
		s.table(rows)
		return page, nil
	})
}

func showEntry(ctx context.Context, c *client, s *screen, id string) (any, error) {
	page, err := get[admin.Page[admin.Entry]](ctx, c, "/audit?id="+url.QueryEscape(id))
	if err != nil {
		return nil, err
	}
	if len(page.Items) == 0 {
		return nil, fmt.Errorf("the audit trail has no entry %q; 'toolgate audit' shows the ids", id)
	}
	e := page.Items[0]
	s.table(table{{"Entry", e.ID}, {"Time", moment(&e.At)}, {"Actor", e.Actor}, {"Action", e.Action}, {"Subject", e.Subject}})
	if e.Detail != "" {
		s.gap()
		s.text(reveal(e.Detail))
	}
	return e, nil
}
