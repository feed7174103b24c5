package call

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// An Outcome is what a caller is told: the tool's result, or else the
// gateway's reason that there is none.
type Outcome struct {
	CallID string
	Status tool.Status
	// Result is the tool's own MCP result.
	Result jsontext.Value
	Reason string
}

// unfinished says where a call stands, in words that a model will not take for success.
var unfinished = map[tool.Status]string{
	tool.Pending:  "This call has not run: it waits for a person's approval. Tell the user so.",
	tool.Approved: "This call is approved but has not run: it waits for its server.",
	tool.Running:  "This call is still running, and may yet fail.",
}

// OutcomeOf returns what the log can still tell of a call.
func OutcomeOf(c store.Call) Outcome {
	o := Outcome{CallID: c.ID, Status: c.Status, Reason: c.Reason}
	switch {
	case c.Result.Whole():
		o.Result = jsontext.Value(c.Result.Text)
	case !c.Status.Final():
		o.Reason = fmt.Sprintf("NOT DONE YET. %s Do not say that it has succeeded. To learn the outcome, call %s with {\"call_id\": %q}.",
			unfinished[c.Status], tool.WaitFunction, c.ID)
	case o.Reason == "":
		o.Reason = fmt.Sprintf("The call ran and ended as %q, but the log does not keep its whole result.", c.Status)
	}
	return o
}

// An Answer is an outcome as REST gives it.
type Answer struct {
	CallID string         `json:"call_id"`
	Status tool.Status    `json:"status" doc:"Treat an unfamiliar status by its HTTP code."`
	Text   string         `json:"text" doc:"What a model should read. It is never empty."`
	Data   jsontext.Value `json:"data,omitzero" doc:"The tool's structured result, whole."`
}

// Answer words the outcome for a model, in at most limit bytes of text.
func (o Outcome) Answer(limit config.Size) Answer {
	a := Answer{CallID: o.CallID, Status: o.Status, Text: o.Reason}
	if o.Result != nil {
		result := rawjson.Members(o.Result)
		if data := result.Get("structuredContent"); !rawjson.IsAbsent(data) {
			a.Data = data
		}
		a.Text = textOf(result.Get("content"), a.Data)
	}
	switch {
	case strings.TrimSpace(a.Text) == "" && o.Status == tool.OK:
		a.Text = "The tool succeeded and returned nothing."
	case strings.TrimSpace(a.Text) == "":
		a.Text = "The tool failed and did not say why."
	case len(a.Text) > int(limit):
		notice := fmt.Sprintf("\n[Cut: the whole result is %d bytes, and the limit is %v. Ask for less.]", len(a.Text), limit)
		a.Text = tool.Clip(a.Text, max(int(limit)-len(notice), 0)) + notice
	}
	return a
}

// textOf gives every block in order, and the structured data once.
func textOf(content, data jsontext.Value) string {
	var parts []string
	for _, block := range rawjson.Elements(content) {
		parts = append(parts, blockText(rawjson.Members(block)))
	}
	if data != nil && !slices.ContainsFunc(parts, func(text string) bool { return restates(text, data) }) {
		parts = append(parts, string(data))
	}
	return strings.Join(parts, "\n")
}

// blockText never puts base64 in front of a model.
func blockText(block rawjson.Object) string {
	switch kind := block.Text("type"); kind {
	case "text":
		return block.Text("text")
	case "resource_link":
		return fmt.Sprintf("[link: %s %s]", block.Text("name"), block.Text("uri"))
	case "resource":
		resource := block.Object("resource")
		return cmp.Or(resource.Text("text"), fmt.Sprintf("[file: %s]", resource.Text("uri")))
	default:
		return fmt.Sprintf("[%s, not shown]", strings.TrimSpace(kind+" "+block.Text("mimeType")))
	}
}

// restates reports whether text is the data already. Servers wrap a value that
// is no object as {"result": value}, and give the bare value as text.
func restates(text string, data jsontext.Value) bool {
	if text == string(data) {
		return true
	}
	canonical := rawjson.Canonical(jsontext.Value(text))
	if wrapper := rawjson.Members(data); len(wrapper) == 1 {
		if value := wrapper[0].Value; value.Kind() == '"' && rawjson.Unquote(value) == text || rawjson.Canonical(value) == canonical {
			return true
		}
	}
	return rawjson.Canonical(data) == canonical
}
