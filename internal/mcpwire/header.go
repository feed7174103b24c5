package mcpwire

import (
	"encoding/base64"
	"strings"
)

// The HTTP headers of MCP, in Go's canonical form.
const (
	HeaderSession     = "Mcp-Session-Id"
	HeaderRevision    = "Mcp-Protocol-Version"
	HeaderMethod      = "Mcp-Method"
	HeaderName        = "Mcp-Name"
	HeaderParamPrefix = "Mcp-Param-"
)

const base64Open, base64Close = "=?base64?", "?="

// EncodeHeader makes any text safe as the value of Mcp-Name or Mcp-Param-*.
func EncodeHeader(text string) string {
	_, looksEncoded := unwrap(text)
	if !looksEncoded && !strings.ContainsFunc(text, unsafeInHeader) && strings.TrimSpace(text) == text {
		return text
	}
	return base64Open + base64.StdEncoding.EncodeToString([]byte(text)) + base64Close
}

// DecodeHeader undoes [EncodeHeader], and reports whether it could.
func DecodeHeader(value string) (string, bool) {
	encoded, ok := unwrap(value)
	if !ok {
		return value, !strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unsafeInHeader(r) })
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	return string(text), err == nil
}

func unsafeInHeader(r rune) bool { return r < ' ' || r > '~' }

func unwrap(value string) (string, bool) {
	value, opens := strings.CutPrefix(value, base64Open)
	value, closes := strings.CutSuffix(value, base64Close)
	return value, opens && closes
}
