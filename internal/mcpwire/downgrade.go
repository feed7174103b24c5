package mcpwire

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Tool returns a tool's definition as a client of this revision can read it.
// A legacy client fails its whole list over an output that is no object.
func (r Revision) Tool(definition rawjson.Object) rawjson.Object {
	if output := definition.Get("outputSchema"); output != nil && !r.Modern() && rawjson.Members(output).Text("type") != "object" {
		return definition.Without("outputSchema")
	}
	return definition
}

// Result returns a tool's result as a client of this revision can read it.
// Whatever that client would not choke on is left as it is.
func (r Revision) Result(result rawjson.Object) rawjson.Object {
	if r.Modern() {
		return result
	}
	switch data := result.Get("structuredContent"); {
	case data == nil || data.Kind() == '{':
	case data.Kind() == 'n':
		result = result.Without("structuredContent")
	default:
		result = result.With("structuredContent", rawjson.Object{}.With("result", data).JSON())
	}
	if r >= June2025 {
		return result
	}
	return result.Each("content", func(block jsontext.Value) jsontext.Value {
		if link := rawjson.Members(block); link.Text("type") == "resource_link" {
			return TextBlock(strings.TrimSpace(link.Text("name") + " " + link.Text("uri")))
		}
		return block
	})
}
