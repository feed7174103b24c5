package cli

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/tool"
)

// usualRows is how much of a log fits a terminal.
const usualRows = 20

func newCallsCommand() *cobra.Command {
	var (
		filter  admin.CallFilter
		since   string
		follow  bool
		dismiss bool
	)
	cmd := &cobra.Command{
		Use:     "calls [ID]",
		Short:   "Read the log of calls, or one call in full",
		Example: "  toolgate calls --agent reception --since 2h\n  toolgate calls --status denied --follow",
		Args:    takes(0, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&filter.Agent, "agent", "", "only calls by the agent of this `name`")
	flags.StringVar(&filter.Server, "server", "", "only calls to the server of this `name`")
	flags.StringVar(&filter.Tool, "tool", "", "only calls of the tool with this `name` on its server")
	flags.StringVar(&filter.Status, "status", "", "only calls with this `status`, such as ok, error or denied")
	flags.StringVar(&filter.Conversation, "conversation", "", "only calls in the conversation with this `id`")
	flags.BoolVar(&filter.NeedsLook, "needs-look", false, "only unknown outcomes that may have changed data, until they are dismissed")
	flags.BoolVar(&dismiss, "dismiss", false, "record that the unknown outcome of the call ID has been looked into")
	flags.StringVar(&since, "since", "", "only calls since this `time`: 2h, 7d, or an RFC 3339 time")
	flags.IntVarP(&filter.Limit, "limit", "n", usualRows, "how many of the latest calls to show")
	flags.BoolVarP(&follow, "follow", "f", false, "go on printing calls as they end; with --json, one to a line")

	return managing(cmd, func(ctx context.Context, c *client, s *screen, args []string) (_ any, err error) {
		if filter.Since, err = parseSince(since); err != nil {
			return nil, err
		}
		if err := checkLimit("--limit", filter.Limit); err != nil {
			return nil, err
		}
		switch {
		case filter.Status != "" && !slices.Contains(tool.Statuses(), tool.Status(filter.Status)):
			return nil, usagef("--status must be one of %v", tool.Statuses())
		case len(args) > 0 && follow:
			return nil, usagef("give either an id or --follow")
		case dismiss && len(args) == 0:
			return nil, usagef("write it as: toolgate calls ID --dismiss")
		case dismiss:
			return dismissCall(ctx, c, s, args[0])
		case len(args) > 0:
			return showCall(ctx, c, s, args[0])
		case follow:
			return nil, followCalls(ctx, c, s, filter)
		}
		page, err := getCalls(ctx, c, filter)
		if err != nil {
			return nil, err
		}
		s.showCalls(page.Items, filter)
		return page, nil
	})
}

func parseSince(text string) (time.Time, error) {
	var ago config.Duration
	if text == "" {
		return time.Time{}, nil
	}
	if ago.UnmarshalText([]byte(text)) == nil {
		return time.Now().Add(-ago.Std()), nil
	}
	since, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return since, usagef("--since must be a duration such as 2h or 7d, or a time such as 2026-01-31T09:00:00Z")
	}
	return since, nil
}

func getCalls(ctx context.Context, c *client, filter admin.CallFilter) (admin.Page[admin.Call], error) {
	query := url.Values{
		"limit": {strconv.Itoa(filter.Limit)}, "id": {filter.ID}, "agent": {filter.Agent}, "server": {filter.Server},
		"tool": {filter.Tool}, "status": {filter.Status}, "conversation": {filter.Conversation},
	}
	if filter.NeedsLook {
		query.Set("needs_look", "true")
	}
	if !filter.Since.IsZero() {
		query.Set("since", filter.Since.Format(time.RFC3339Nano))
	}
	return get[admin.Page[admin.Call]](ctx, c, "/calls?"+query.Encode())
}

// showCalls puts the newest last, where a terminal leaves the eye.
func (s *screen) showCalls(calls []admin.Call, filter admin.CallFilter) {
	switch unfiltered := (admin.CallFilter{Paging: filter.Paging}); {
	case len(calls) == 0 && filter == unfiltered:
		s.say("No calls yet. Make one: toolgate call SERVER/TOOL --as AGENT")
	case len(calls) == 0:
		s.say("No call matches.")
	default:
		rows := table{callHeading()}
		for _, c := range slices.Backward(calls) {
			rows.add(callRow(c)...)
		}
		s.table(rows)
		if filter.NeedsLook {
			s.gap()
			s.say(lookAdvice, "ID")
		}
	}
}

func callHeading() []string { return []string{"TIME", "AGENT", "TOOL", "STATUS", "TOOK", "ID"} }

func callRow(c admin.Call) []string {
	return []string{moment(&c.StartedAt), cmp.Or(c.Agent, "(admin)"), calledTool(c), string(c.Status), took(c), c.ID}
}

// calledTool has no server if the caller made the function's name up.
func calledTool(c admin.Call) string {
	if tool.IsRead(c.Tool) {
		return strings.TrimSpace(c.Server + " " + c.Tool + " " + shorten(c.Subject))
	}
	return strings.TrimPrefix(c.Server+"/"+c.Tool, "/")
}

// took leaves out the wait for a person, as the console does.
func took(c admin.Call) string {
	switch {
	case c.FinishedAt == nil, admin.EndedWaiting(c.Status, c.DecidedBy, c.Reason):
		return "-"
	case c.DecidedAt != nil:
		return elapsed(c.FinishedAt.Sub(*c.DecidedAt).Seconds() * 1000)
	}
	return elapsed(c.DurationMS)
}
