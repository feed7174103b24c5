package mcp

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func (x *exchange) isModern(m mcpwire.Message) bool {
	if claimed := mcpwire.Revision(m.Params.Object("_meta").Text(mcpwire.MetaRevision)); claimed != "" {
		return claimed.Modern() || !claimed.Supported() || x.headerRevision().Modern()
	}
	return m.Method == mcpwire.MethodDiscover || x.headerRevision() == mcpwire.Newest && m.Method != mcpwire.MethodInitialize
}

func (x *exchange) headerRevision() mcpwire.Revision {
	return mcpwire.Revision(x.request.Header.Get(mcpwire.HeaderRevision))
}

// header joins repeated values, so that none of them goes unchecked.
func (x *exchange) header(name string) string {
	return strings.Join(x.request.Header.Values(name), ", ")
}

func (x *exchange) serveModern(m mcpwire.Message) {
	if !m.IsRequest() {
		x.reply.accept()
		return
	}
	if invalid := x.checkModern(m); invalid != nil {
		x.reject(http.StatusBadRequest, m.ID, invalid)
		return
	}
	x.revision = x.headerRevision()
	switch m.Method {
	case mcpwire.MethodDiscover:
		result := rawjson.Object{}.With("supportedVersions", supportedRevisions()).With("capabilities", jsontext.Value(capabilities))
		x.reply.finish(http.StatusOK, x.success(m, uncached(result)))
	case mcpwire.MethodListen:
		x.streamSubscription(m)
	default:
		if response, due := x.answer(m); due {
			x.reply.finish(modernStatus(response.Error), response)
		} else {
			x.reply.abandon()
		}
	}
}

func modernStatus(e *mcpwire.Error) int {
	switch {
	case e != nil && e.Code == mcpwire.CodeMethodNotFound:
		return http.StatusNotFound
	case e != nil && e.Code == mcpwire.CodeHeaderMismatch:
		return http.StatusBadRequest
	}
	return statusOf(e)
}

// checkModern holds the headers to the body. Only the body is acted on, but
// something in front of the gateway may have routed by the headers.
func (x *exchange) checkModern(m mcpwire.Message) *mcpwire.Error {
	meta := m.Params.Object("_meta")
	revision := mcpwire.Revision(meta.Text(mcpwire.MetaRevision))
	name, decoded := mcpwire.DecodeHeader(x.header(mcpwire.HeaderName))
	switch {
	case revision == "":
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "_meta lacks %q.", mcpwire.MetaRevision)
	case revision != x.headerRevision():
		return mismatch(mcpwire.HeaderRevision)
	case !revision.Supported():
		return unsupported(revision)
	case meta.Get(mcpwire.MetaCapabilities).Kind() != '{':
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "_meta lacks %q.", mcpwire.MetaCapabilities)
	case x.header(mcpwire.HeaderMethod) != m.Method:
		return mismatch(mcpwire.HeaderMethod)
	case m.Method == mcpwire.MethodCallTool && (!decoded || name != m.Params.Text("name")):
		return mismatch(mcpwire.HeaderName)
	}
	return nil
}

// checkMirrors does the same for a tool's arguments. It says nothing of a tool
// that the agent may not see.
func (x *exchange) checkMirrors(function string, arguments jsontext.Value) *mcpwire.Error {
	snapshot := x.Catalog.Snapshot()
	t := snapshot.Function(function)
	agent, err := snapshot.AgentOf(x.key)
	if err != nil || t == nil || !snapshot.Visible(agent, t) {
		return nil //nolint:nilerr // the gate refuses it
	}
	mirrors, _ := mcpwire.Mirrors(agent.Sees(t).Get("inputSchema")) // a tool with a bad one is not visible
	for _, mirror := range mirrors {
		if !mirror.Matches(x.request.Header, arguments) {
			return mismatch(mirror.Header)
		}
	}
	return nil
}

func mismatch(header string) *mcpwire.Error {
	return mcpwire.Errorf(mcpwire.CodeHeaderMismatch, "The header %s is missing, or differs from the body.", header)
}

func unsupported(requested mcpwire.Revision) *mcpwire.Error {
	e := mcpwire.Errorf(mcpwire.CodeUnsupportedVersion, "The gateway speaks MCP %s to %s.", mcpwire.March2025, mcpwire.Newest)
	e.Data = rawjson.Object{}.With("supported", supportedRevisions()).With("requested", rawjson.Quote(string(requested))).JSON()
	return e
}

func supportedRevisions() jsontext.Value {
	var quoted []jsontext.Value
	for _, revision := range mcpwire.Revisions() {
		quoted = append(quoted, rawjson.Quote(string(revision)))
	}
	return rawjson.Array(quoted...)
}

// uncached adds the hints of a result that is this agent's alone, and that an
// owner may change at any moment.
func uncached(result rawjson.Object) rawjson.Object {
	return result.With("ttlMs", rawjson.Int(0)).With("cacheScope", rawjson.Quote("private"))
}
