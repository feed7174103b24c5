package mcpserve

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// maxBatch bounds the calls that one HTTP request can start.
const maxBatch = 100

// Batch returns enough of a batch for [CheckBatch] to judge, and nil for what is no JSON array.
func Batch(body []byte) []jsontext.Value { return rawjson.First(body, maxBatch+1) }

// Unreadable says why a body that opens as an array is no batch.
func Unreadable(body []byte, maxDepth int) *mcpwire.Error {
	if _, invalid := mcpwire.DecodeStrict(body, maxDepth); invalid.Code == mcpwire.CodeParse {
		return invalid
	}
	return mcpwire.Errorf(mcpwire.CodeParse, "The request is not JSON.")
}

// CheckBatch returns what is wrong with a batch of that many messages.
func CheckBatch(revision mcpwire.Revision, size int) *mcpwire.Error {
	if revision != mcpwire.March2025 || size == 0 || size > maxBatch {
		return mcpwire.Errorf(mcpwire.CodeInvalidRequest, "Only MCP %s has batches, of 1 to %d messages.", mcpwire.March2025, maxBatch)
	}
	return nil
}

// Claimed returns the revision that a message's _meta names, or "".
func Claimed(m mcpwire.Message) mcpwire.Revision {
	return mcpwire.Revision(m.Params.Object("_meta").Text(mcpwire.MetaRevision))
}

// CheckModern holds a modern request's headers to its body. Only the body is
// acted on, but something in front may have routed by the headers. Of a revision
// that Toolgate does not speak it checks the name alone: see [Unsupported].
func CheckModern(header http.Header, m mcpwire.Message) *mcpwire.Error {
	// Repeated values are joined, so that none of them goes unchecked.
	joined := func(name string) string { return strings.Join(header.Values(name), ", ") }
	meta := m.Params.Object("_meta")
	switch revision := mcpwire.Revision(meta.Text(mcpwire.MetaRevision)); {
	case revision == "":
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "_meta lacks %q.", mcpwire.MetaRevision)
	case string(revision) != joined(mcpwire.HeaderRevision):
		return Mismatch(mcpwire.HeaderRevision)
	case !revision.Supported():
		return nil
	case meta.Get(mcpwire.MetaCapabilities).Kind() != '{':
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "_meta lacks %q.", mcpwire.MetaCapabilities)
	case joined(mcpwire.HeaderMethod) != m.Method:
		return Mismatch(mcpwire.HeaderMethod)
	}
	if param := namedBy(m.Method); param != "" {
		if name, decoded := mcpwire.DecodeHeader(joined(mcpwire.HeaderName)); !decoded || name != m.Params.Text(param) {
			return Mismatch(mcpwire.HeaderName)
		}
	}
	return nil
}

// namedBy returns the parameter that a method repeats in Mcp-Name, or "".
func namedBy(method string) string {
	switch method {
	case mcpwire.MethodCallTool, "prompts/get":
		return "name"
	case "resources/read":
		return "uri"
	case mcpwire.MethodGetTask, mcpwire.MethodUpdateTask, mcpwire.MethodCancelTask:
		return "taskId"
	}
	return ""
}

// Mismatch is the error for a header that the body contradicts.
func Mismatch(header string) *mcpwire.Error {
	return mcpwire.Errorf(mcpwire.CodeHeaderMismatch, "The header %s is missing, or differs from the body.", header)
}

// Unsupported is the error for a revision that is not among those served,
// which come newest first.
func Unsupported(requested mcpwire.Revision, served []mcpwire.Revision) *mcpwire.Error {
	e := mcpwire.Errorf(mcpwire.CodeUnsupportedVersion, "This server speaks MCP %s to %s.", served[len(served)-1], served[0])
	e.Data = rawjson.Object{}.With("supported", List(served)).With("requested", rawjson.Quote(string(requested))).JSON()
	return e
}

// List returns revisions as a JSON array.
func List(revisions []mcpwire.Revision) jsontext.Value {
	quoted := make([]jsontext.Value, len(revisions))
	for i, revision := range revisions {
		quoted[i] = rawjson.Quote(string(revision))
	}
	return rawjson.Array(quoted...)
}

// Agree returns the revision with which to answer the params of initialize.
func Agree(params rawjson.Object) mcpwire.Revision {
	if asked := mcpwire.Revision(params.Text("protocolVersion")); asked.Supported() && !asked.Modern() {
		return asked
	}
	return mcpwire.NewestLegacy
}

// ModernStatus returns the HTTP status of an answer with this error, or with nil.
// It is not for a legacy client, to which a 404 says that its session is gone.
func ModernStatus(e *mcpwire.Error) int {
	if e == nil {
		return http.StatusOK
	}
	switch e.Code {
	case mcpwire.CodeMethodNotFound:
		return http.StatusNotFound
	case mcpwire.CodeHeaderMismatch, mcpwire.CodeMissingCapability, mcpwire.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
