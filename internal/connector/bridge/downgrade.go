package bridge

import (
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// downgrade returns a modern child's result as a legacy client can read it.
func downgrade(method string, result rawjson.Object) rawjson.Object {
	result = result.Without("resultType", "ttlMs", "cacheScope")
	switch method {
	case mcpwire.MethodCallTool:
		return mcpwire.NewestLegacy.Result(result)
	case mcpwire.MethodListTools:
		return result.Each("tools", func(definition jsontext.Value) jsontext.Value {
			return mcpwire.NewestLegacy.Tool(rawjson.Members(definition)).JSON()
		})
	}
	return result
}
