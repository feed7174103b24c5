package bridge

import (
	"maps"
	"net/http"
	"sync/atomic"

	"toolgate/internal/mcpserve"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// mirrors holds a modern call's Mcp-Param headers to its arguments, since the
// child never sees a header. It learns of them as clients do, from the lists that pass.
type mirrors struct {
	byTool atomic.Pointer[map[string][]mcpwire.Mirror] // replaced, never changed
}

// learn reads a response, if it is a page of the list. The first page begins anew.
func (m *mirrors) learn(request, response mcpwire.Message) {
	if request.Method != mcpwire.MethodListTools || response.Result == nil {
		return
	}
	byTool := map[string][]mcpwire.Mirror{}
	if known := m.byTool.Load(); known != nil && !rawjson.IsAbsent(request.Params.Get("cursor")) {
		maps.Copy(byTool, *known)
	}
	for definition := range rawjson.InTurn(rawjson.Members(response.Result).Get("tools")) {
		definition := rawjson.Members(definition)
		if found, _ := mcpwire.Mirrors(definition.Get("inputSchema")); found != nil { // clients drop a tool with a bad one
			byTool[definition.Text("name")] = found
		}
	}
	m.byTool.Store(&byTool)
}

func (m *mirrors) check(header http.Header, request mcpwire.Message) *mcpwire.Error {
	known := m.byTool.Load()
	if known == nil || len(*known) == 0 || request.Method != mcpwire.MethodCallTool || !isModern(request) {
		return nil
	}
	for _, mirror := range (*known)[request.Params.Text("name")] {
		if !mirror.Matches(header, request.Params.Get("arguments")) {
			return mcpserve.Mismatch(mirror.Header)
		}
	}
	return nil
}
