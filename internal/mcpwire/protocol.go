package mcpwire

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/version"
)

// A Revision is a version of MCP. Revisions are dates, so they sort as text.
type Revision string

// The revisions that Toolgate speaks over Streamable HTTP.
const (
	March2025    Revision = "2025-03-26"
	June2025     Revision = "2025-06-18"
	November2025 Revision = "2025-11-25"
	July2026     Revision = "2026-07-28"

	// NewestLegacy is the last revision with initialize and sessions.
	NewestLegacy = November2025
	// Newest is the revision that Toolgate prefers.
	Newest = July2026
)

// Revisions lists what Toolgate speaks, newest first.
func Revisions() []Revision { return []Revision{July2026, November2025, June2025, March2025} }

// Supported reports whether Toolgate speaks the revision.
func (r Revision) Supported() bool { return slices.Contains(Revisions(), r) }

// Modern reports whether each request stands alone, with no initialize.
func (r Revision) Modern() bool { return r >= July2026 }

// The methods that Toolgate sends or serves.
const (
	MethodInitialize   = "initialize"
	MethodInitialized  = "notifications/initialized"
	MethodDiscover     = "server/discover"
	MethodPing         = "ping"
	MethodListTools    = "tools/list"
	MethodCallTool     = "tools/call"
	MethodListen       = "subscriptions/listen"
	MethodListening    = "notifications/subscriptions/acknowledged"
	MethodToolsChanged = "notifications/tools/list_changed"
	MethodProgress     = "notifications/progress"
	MethodCancelled    = "notifications/cancelled"
)

// Keys of _meta.
const (
	MetaRevision     = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
	MetaProgress     = "progressToken"
	MetaTraceparent  = "traceparent"
	MetaTracestate   = "tracestate"
	MetaCaller       = "dev.toolgate/caller"
	MetaWithheld     = "dev.toolgate/withheld"
	MetaSay          = "dev.toolgate/say"
	MetaOutcome      = "dev.toolgate/outcome"
)

// IsHopMeta reports whether a key of _meta speaks of one hop alone, so that a
// relay must not pass it on. Our own keys count: nobody else may set them.
func IsHopMeta(key string) bool {
	switch key {
	case MetaRevision, MetaCapabilities, MetaClientInfo, MetaLogLevel, MetaServerInfo, MetaSubscription, MetaProgress:
		return true
	}
	return strings.HasPrefix(key, "dev.toolgate/")
}

// Implementation is how Toolgate introduces itself, as client and as server.
func Implementation() jsontext.Value {
	return jsontext.Value(`{"name":"toolgate","version":"` + version.Number + `"}`)
}

// WithMeta returns params or a result with one key of its _meta set.
func WithMeta(object rawjson.Object, key string, value jsontext.Value) rawjson.Object {
	return object.With("_meta", object.Object("_meta").With(key, value).JSON())
}
