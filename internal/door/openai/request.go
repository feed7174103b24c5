package openai

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/chat"
	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
)

const ownTools = "a hosted agent calls the tools that it is granted, and cannot take a client's. Leave this out"

// A request is what counts of a completion's body. The key says which agent
// answers, and the agent how, so model, temperature and their like do not.
type request struct {
	messages      []chat.Message
	stream, usage bool
}

func parse(body []byte, depth int) (r request, _ error) {
	fields, err := rawjson.ParseStrictObject(body, depth)
	if err != nil {
		return r, fault.New(fault.Malformed, "The body must be one JSON object: %v.", err)
	}
	if err := refuseUnkept(fields); err != nil {
		return r, err
	}
	r.stream, r.usage = fields.True("stream"), fields.Object("stream_options").True("include_usage")
	for value := range rawjson.InTurn(fields.Get("messages")) {
		m, err := parseMessage(fmt.Sprintf("messages[%d]", len(r.messages)), rawjson.Members(value))
		if err != nil {
			return r, err
		}
		r.messages = append(r.messages, m)
	}
	if len(r.messages) == 0 {
		return r, fault.At("messages", `give a list of at least one, such as [{"role": "user", "content": "Hello"}]`)
	}
	return r, nil
}

// refuseUnkept refuses what a client would rely on, and the answer would not keep to.
func refuseUnkept(fields rawjson.Object) error {
	for _, name := range []string{"tools", "functions"} {
		if rawjson.HasElements(fields.Get(name)) {
			return fault.At(name, ownTools)
		}
	}
	if n := fields.Get("n"); !rawjson.IsAbsent(n) && rawjson.Canonical(n) != "1" {
		return fault.At("n", "an agent gives one answer, as its calls may change data. Leave this out")
	}
	if format := fields.Object("response_format").Text("type"); format != "" && format != "text" {
		return fault.At("response_format", "an agent answers in text. Leave this out, and ask for a form in its prompt")
	}
	if stream := fields.Get("stream"); !rawjson.IsAbsent(stream) && stream.Kind() != 't' && stream.Kind() != 'f' {
		return fault.At("stream", "must be true or false")
	}
	return nil
}

func parseMessage(at string, fields rawjson.Object) (m chat.Message, err error) {
	switch role := fields.Text("role"); {
	case role == "tool" || role == "function" || rawjson.HasElements(fields.Get("tool_calls")):
		return m, fault.At(at, ownTools)
	case role == "user":
		m.Role = chat.User
	case role == "assistant":
		m.Role = chat.Assistant
	case role == "system" || role == "developer":
		m.Role = chat.System
	default:
		return m, fault.At(at+".role", "must be user, assistant, system or developer")
	}
	m.Text, err = parseContent(at+".content", fields.Get("content"))
	return m, err
}

func parseContent(at string, content jsontext.Value) (string, error) {
	switch {
	case rawjson.IsAbsent(content):
		return "", nil
	case content.Kind() == '"':
		return rawjson.Unquote(content), nil
	case content.Kind() != '[':
		return "", fault.At(at, "must be text, or a list of parts")
	}
	var texts []string
	for value := range rawjson.InTurn(content) {
		part := rawjson.Members(value)
		kind := part.Text("type")
		if kind != "text" && kind != "refusal" {
			return "", fault.At(fmt.Sprintf("%s[%d]", at, len(texts)), "an agent reads only parts of the type text. Send this one as text")
		}
		texts = append(texts, part.Text(kind))
	}
	return strings.Join(texts, "\n"), nil
}
