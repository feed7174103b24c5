package httpcall

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/httptool"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// A Reply is a whole HTTP response.
type Reply struct {
	Status    int
	Header    http.Header
	MediaType string
	// Body is decoded from the charset that was declared, and has no byte order mark.
	Body []byte
}

// OK reports whether the status is a 2xx.
func (r Reply) OK() bool { return r.Status/100 == 2 }

func (r Reply) text() string { return strings.ToValidUTF8(string(r.Body), "\uFFFD") }

// JSON returns the body if it is JSON, whatever its media type says, or else nil.
func (r Reply) JSON() jsontext.Value {
	value := jsontext.Value(bytes.ToValidUTF8(bytes.TrimSpace(r.Body), []byte("\uFFFD")))
	if value.Compact(rawjson.Tolerant) != nil {
		return nil
	}
	return value
}

// Facts returns the reply as expressions see it.
func (r Reply) Facts() *httptool.Facts {
	facts := &httptool.Facts{Status: r.Status, Header: r.Header, Reply: r.JSON()}
	if facts.Reply == nil {
		facts.Reply = rawjson.Quote(r.text())
	}
	return facts
}

// Result makes a tool's result of the whole reply.
func (r Reply) Result() tool.Result {
	switch value := r.JSON(); {
	case !r.OK():
		return Failure(r.Refusal())
	case r.isEmpty():
		return text(fmt.Sprintf("Done: the server answered %s, with no content.", r.status()))
	case value != nil:
		return Data(value)
	case r.isHTML():
		return text("The server answered with a web page, which says: " + visibleText(r.text()))
	case isMedia(r.MediaType):
		return r.media()
	case r.isFile():
		return text(fmt.Sprintf("The server answered with a file of %d bytes, which is not shown. Its type is %q.", len(r.Body), r.MediaType))
	default:
		return text(r.text())
	}
}

// ResultBy makes a tool's result of what an expression, which may be nil, keeps of the
// reply. One with no body may yet have headers to keep, and is a success if it has not.
func (r Reply) ResultBy(keep *httptool.Expression) tool.Result {
	if keep == nil || !r.OK() {
		return r.Result()
	}
	result := Trimmed(r.Facts(), keep)
	if result.IsError && r.isEmpty() {
		return r.Result()
	}
	return result
}

func (r Reply) isEmpty() bool { return len(bytes.TrimSpace(r.Body)) == 0 }

func isMedia(mediaType string) bool {
	isText := mediaType == "image/svg+xml" // models take no such image, and its text can be redacted
	return strings.HasPrefix(mediaType, "image/") && !isText || strings.HasPrefix(mediaType, "audio/")
}

func isBinary(mediaType string) bool { return isMedia(mediaType) || mediaType == "application/pdf" }

func (r Reply) isFile() bool { return isBinary(r.MediaType) || bytes.IndexByte(r.Body, 0) >= 0 }

func (r Reply) media() tool.Result {
	kind, _, _ := strings.Cut(r.MediaType, "/")
	block := rawjson.Object{}.With("type", rawjson.Quote(kind)).With("mimeType", rawjson.Quote(r.MediaType)).
		With("data", rawjson.Quote(base64.StdEncoding.EncodeToString(r.Body)))
	return tool.Result{JSON: mcpwire.Result(block.JSON()).JSON()}
}

// Data makes a result of a JSON value. A string is text, and MCP wants the rest within an object.
func Data(value jsontext.Value) tool.Result {
	if value.Kind() == '"' {
		return text(rawjson.Unquote(value))
	}
	structured := value
	if value.Kind() != '{' {
		structured = rawjson.Object{}.With("result", value).JSON()
	}
	return tool.Result{JSON: mcpwire.TextResult(string(value)).With("structuredContent", structured).JSON()}
}

// Failure makes a tool error.
func Failure(message string) tool.Result {
	return tool.Result{JSON: mcpwire.ErrorResult(message).JSON(), IsError: true}
}

// Trimmed makes a result of what an expression keeps of a reply. If that fails
// the tool has still run, and what the admin meant to cut stays unseen.
func Trimmed(facts *httptool.Facts, keep *httptool.Expression) tool.Result {
	value, err := keep.Value(facts)
	if err != nil {
		return Failure(fmt.Sprintf("The call ran and succeeded, so do not repeat it, but its reply does not fit the tool's result expression: %v.", err))
	}
	return Data(value)
}

func text(said string) tool.Result { return tool.Result{JSON: mcpwire.TextResult(said).JSON()} }
