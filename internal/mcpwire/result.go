package mcpwire

import (
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// TextBlock returns a content block of text.
func TextBlock(text string) jsontext.Value {
	return rawjson.Object{}.With("type", rawjson.Quote("text")).With("text", rawjson.Quote(text)).JSON()
}

// Result returns a tool's result of the given content blocks.
func Result(blocks ...jsontext.Value) rawjson.Object {
	return rawjson.Object{}.With("content", rawjson.Array(blocks...))
}

// TextResult returns a tool's result of one text.
func TextResult(text string) rawjson.Object { return Result(TextBlock(text)) }

// ErrorResult returns the result of a tool that has failed.
func ErrorResult(text string) rawjson.Object {
	return TextResult(text).With("isError", jsontext.Value("true"))
}
