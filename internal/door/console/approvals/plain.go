package approvals

import (
	"context"
	"fmt"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/tool"
)

// maxPlainTitle bounds a title, which a server may have written.
const maxPlainTitle = 200

// Plain is a call's page as paragraphs of plain text. Any of them may be empty.
type Plain struct {
	// Request says who asks for what, and Standing how that stands. Both are short.
	Request, Standing string
	// Arguments are whole, and so of any length.
	Arguments string
	// Path leads to the page itself.
	Path string
}

// PlainOf words a call as its page does, without its result.
func PlainOf(ctx context.Context, e admin.Errand) Plain {
	e.Agent, e.TriedBy, e.DecidedBy = plainTitle(e.Agent), plainTitle(e.TriedBy), plainTitle(e.DecidedBy)
	place := plainTitle(e.Server)
	if e.Agent != "" && e.TriedBy != "" {
		place += " · " + words.T(ctx, "approvals.tried_by", "Who", e.TriedBy)
	}
	plain := Plain{Request: asker(ctx, e) + "\n" + plainTitle(e.Tool) + "\n" + place, Standing: standing(ctx, e), Path: pathOf(e.ID)}
	switch {
	case e.Arguments == nil:
	case len(e.Arguments.Parts) == 0:
		plain.Arguments = words.T(ctx, "approvals.no_arguments")
	default:
		var lines strings.Builder
		writeParts(ctx, &lines, *e.Arguments, "")
		plain.Arguments = strings.TrimSuffix(lines.String(), "\n")
	}
	return plain
}

func plainTitle(text string) string { return tool.Shorten(ui.Legible(text), maxPlainTitle) }

func standing(ctx context.Context, e admin.Errand) string {
	if e.Status != tool.Pending {
		return strings.TrimSpace(verdict(ctx, e) + "\n" + words.T(ctx, "approvals.outcome."+string(e.Status)))
	}
	var lines []string
	warn := func(due bool, text string) {
		if due {
			lines = append(lines, "⚠ "+text)
		}
	}
	if obstacle := e.Outlook.Obstacle; obstacle != "" {
		warn(true, words.T(ctx, "approvals.will_not_run")+" "+words.T(ctx, "approvals.obstacle."+string(obstacle)))
	}
	warn(e.Outlook.Offline, words.T(ctx, "approvals.offline"))
	warn(e.Restored, words.T(ctx, "approvals.restored"))
	warn(e.Twin, words.T(ctx, "approvals.twin"))
	warn(e.Outlook.NewSession, words.T(ctx, "approvals.new_session"))

	expiry := e.ExpiresAt.In(words.Zone(ctx)) // never "today", since the text is not drawn again at midnight
	when := words.T(ctx, "time.moment", "Day", words.Day(ctx, expiry), "Clock", expiry.Format("15:04 MST"))
	return strings.Join(append(lines, words.T(ctx, "approvals.expires", "When", when)), "\n")
}

func writeParts(ctx context.Context, lines *strings.Builder, whole admin.Value, indent string) {
	for i, part := range whole.Parts {
		label := fmt.Sprintf("%d.", i+1)
		if whole.Kind == admin.Group {
			label = plainLabel(ctx, part)
		}
		if len(part.Parts) == 0 {
			fmt.Fprintf(lines, "%s%s %s\n", indent, label, plainValue(ctx, part))
			continue
		}
		fmt.Fprintf(lines, "%s%s\n", indent, label)
		writeParts(ctx, lines, part, indent+"    ")
	}
}

// plainLabel begins with a sign, since a model may have chosen the label.
func plainLabel(ctx context.Context, member admin.Value) string {
	label := "• " + ui.Legible(member.Label)
	if member.Aside != "" {
		label += " (" + ui.Legible(member.Aside) + ")"
	}
	if member.Undeclared {
		label += " [" + words.T(ctx, "approvals.value.undeclared") + "]"
	}
	return label + ":"
}

// plainValue quotes texts and brackets our own words, so that false is never taken for "No".
func plainValue(ctx context.Context, v admin.Value) string {
	token := "empty_group"
	switch v.Kind {
	case admin.Literal:
		return ui.Legible(v.Text)
	case admin.Text:
		if before, inner, after := edgesOf(v.Text); v.Text != "" {
			return "“" + before + ui.Legible(inner) + after + "”"
		}
		token = "empty_text"
	case admin.Null:
		token = "none"
	case admin.True:
		token = "affirmed"
	case admin.False:
		token = "negated"
	case admin.List:
		token = "empty_list"
	}
	return "[" + words.T(ctx, "approvals.value."+token) + "]"
}
