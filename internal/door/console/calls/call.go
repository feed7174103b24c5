package calls

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// toolName is the bare name that was asked for, if no server has it.
func toolName(c admin.LoggedCall) string {
	if tool.IsRead(c.Tool.Name) {
		return strings.TrimSpace(c.Tool.Server + " " + c.Tool.Name + " " + c.Subject)
	}
	if c.Tool.Server == "" {
		return cmp.Or(c.Tool.Name, "—")
	}
	return c.Tool.String()
}

// toolTitle says what the tool does, or what kind of read the call is.
func toolTitle(ctx context.Context, c admin.LoggedCall) string {
	if tool.IsRead(c.Tool.Name) {
		return words.T(ctx, "shelves.read."+strings.Trim(c.Tool.Name, "()"))
	}
	return c.ToolTitle
}

func caller(c admin.LoggedCall) string { return cmp.Or(c.AgentTitle, c.Admin) }

// lasted leaves out the wait for a person, as the chart does. A call that is
// not over, or that ended while it waited, has no such time.
func lasted(c admin.LoggedCall) (time.Duration, bool) {
	return c.FinishedAt.Sub(cmp.Or(c.DecidedAt, c.StartedAt)), c.Status.Final() && !admin.EndedWaiting(c.Status, c.DecidedBy, c.Reason)
}

func took(ctx context.Context, c admin.LoggedCall) string {
	if d, ok := lasted(c); ok {
		return words.Elapsed(ctx, milliseconds(d))
	}
	return "—"
}

// waited is "" for a call that nobody was asked about, or that still waits.
func waited(ctx context.Context, c admin.LoggedCall) string {
	if c.DecidedAt.IsZero() && !admin.EndedWaiting(c.Status, c.DecidedBy, c.Reason) {
		return ""
	}
	return words.Elapsed(ctx, milliseconds(cmp.Or(c.DecidedAt, c.FinishedAt).Sub(c.StartedAt)))
}

// maxIndented bounds the text that is indented, since deep nesting multiplies its size.
const maxIndented = 64 << 10

func laidOut(body store.Body) string {
	if !body.Whole() || body.Size > maxIndented {
		return body.Text
	}
	return ui.Pretty(jsontext.Value(body.Text))
}
