package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/chat"
	"toolgate/internal/tool"
)

// maxCallText is how much of a call's arguments, or of why it failed, fits its line.
const maxCallText = 200

// recall shows a person the whole chat so far, and a program the late answers
// that came after its last message.
func (t *talk) recall(ctx context.Context) error {
	kept, err := get[admin.Transcript](ctx, t.client, t.path)
	if err != nil {
		return err
	}
	if t.typed {
		t.note("Talking to %s. Ctrl-C leaves.", t.chat.AgentTitle)
	}
	if kept.Stranded {
		t.note("warning: the model of %s cannot call tools, so it will use none. Give it a model that can.", t.chat.AgentTitle)
	}
	from := len(kept.Entries)
	for i, e := range slices.Backward(kept.Entries) {
		if t.typed || e.Role == chat.Outcome {
			from = i
		} else if e.Role == chat.User {
			break
		}
	}
	for i, e := range kept.Entries {
		if t.track(e); i < from {
			continue
		}
		t.json(chat.Event{Kind: chat.Stored, Entry: e}, !indented)
		switch e.Role {
		case chat.User:
			t.note("> %s", e.Text)
		case chat.Assistant:
			t.text(e.Text)
		case chat.Call, chat.Outcome:
			t.showCall(e)
		case chat.Failure:
			t.note("%s", e.Text)
		}
	}
	return nil
}

func (t *talk) show(e chat.Event) {
	t.json(e, !indented)
	if e.Kind != chat.Wrote {
		t.endLine()
	}
	switch e.Kind {
	case chat.TurnBegan:
		t.speaking = true
	case chat.Wrote:
		if !t.asJSON {
			_, err := io.WriteString(t.out, printable(e.Text))
			t.err, t.midLine = cmp.Or(t.err, err), !strings.HasSuffix(e.Text, "\n")
		}
	case chat.CallEnded:
		t.track(e.Entry)
		t.showCall(e.Entry)
	case chat.Failed:
		switch {
		case t.typed:
			t.note("%s", e.Entry.Text)
		case t.unanswered > 0:
			t.failure = errors.New(e.Entry.Text)
		default:
			t.note("The late answer failed, and will be tried again: %s", e.Entry.Text)
		}
	case chat.TurnEnded:
		if t.speaking = false; e.Seq >= t.unanswered {
			t.unanswered = 0
		}
	case chat.Stored:
		t.track(e.Entry)
	case chat.CallBegan:
		if e.Entry.Say != "" && !t.asJSON {
			t.note("%s", e.Entry.Say)
		}
	}
}

// track notes what an entry leaves open.
func (t *talk) track(e chat.Entry) {
	if delete(t.waiting, e.CallID); e.Role == chat.Call && !e.Status.Final() {
		t.waiting[e.CallID] = true
	}
	t.owed = e.Role == chat.Outcome || t.owed && e.Role != chat.Assistant
}

func (t *talk) showCall(e chat.Entry) {
	if t.asJSON {
		return
	}
	line := strings.TrimSpace(cmp.Or(e.Tool, e.Function, e.Title, "a call") + " " + brief(e.Arguments))
	switch {
	case e.Status == tool.Pending:
		t.note("[%s: pending; decide with: toolgate approval approve %s]", line, e.CallID)
	case e.Status == tool.OK && e.Role == chat.Call:
		t.note("[%s: ok, %s]", line, elapsed(e.TookMS))
	case e.Status.Final() && e.Result != "":
		t.note("[%s: %s. %s]", line, e.Status, brief(e.Result))
	default:
		t.note("[%s: %s]", line, e.Status)
	}
}

func brief(text string) string { return tool.Shorten(text, maxCallText) }

func (t *talk) prompt() {
	if t.typed && !t.prompted {
		t.prompted = true
		_, _ = fmt.Fprint(t.log, "> ")
	}
}

// endLine moves on from a reply or a prompt that has not ended its line.
func (t *talk) endLine() {
	if t.prompted {
		_, _ = fmt.Fprintln(t.log)
	} else if t.midLine {
		t.write("")
	}
	t.midLine, t.prompted = false, false
}
