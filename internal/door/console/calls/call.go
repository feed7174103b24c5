package calls

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
)

// toolName is the bare name that was asked for, if no server has it.
func toolName(c admin.LoggedCall) string {
	if c.Tool.Server == "" {
		return cmp.Or(c.Tool.Name, "—")
	}
	return c.Tool.String()
}

func caller(c admin.LoggedCall) string { return cmp.Or(c.AgentTitle, c.Admin) }

// lasted includes any wait for a person.
func lasted(c admin.LoggedCall) time.Duration { return c.FinishedAt.Sub(c.StartedAt) }

func took(ctx context.Context, c admin.LoggedCall) string {
	if !c.Status.Final() {
		return "—"
	}
	return words.Elapsed(ctx, milliseconds(lasted(c)))
}

// maxIndented bounds the text that is indented, since deep nesting multiplies its size.
const maxIndented = 64 << 10

func laidOut(body store.Body) string {
	if !body.Whole() || body.Size > maxIndented {
		return body.Text
	}
	return ui.Pretty(jsontext.Value(body.Text))
}
