package builtin

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// A Call is an agent's use of a tool. Its Agent is never empty; its Conversation may be.
type Call struct {
	tool.Caller
	tool.Situation
	// Arguments fit the agent's schema, and have its presets.
	Arguments jsontext.Value
}

// Bind reads the arguments into a struct. Run may return its error as it is.
func (c Call) Bind(arguments any) error {
	if err := json.Unmarshal(c.Arguments, arguments); err != nil {
		return tool.Mark(err, tool.ErrInvalid, tool.ErrNotSent)
	}
	return nil
}

// Text returns a result that is text alone.
func Text(text string) tool.Result { return tool.Result{JSON: mcpwire.TextResult(text).JSON()} }

// Failure returns the result of a tool that could not do its work.
func Failure(format string, args ...any) tool.Result {
	return tool.Result{JSON: mcpwire.ErrorResult(fmt.Sprintf(format, args...)).JSON(), IsError: true}
}

// Data returns a result that is a struct or a map, also as text.
func Data(value any) (tool.Result, error) {
	data, err := json.Marshal(value, rawjson.Tolerant, json.Deterministic(true))
	if err != nil {
		return tool.Result{}, tool.Mark(err, tool.ErrBadReply)
	}
	return tool.Result{JSON: mcpwire.TextResult(string(data)).With("structuredContent", data).JSON()}, nil
}
