package paste

import (
	"fmt"
	"net/url"

	"toolgate/internal/rawjson"
)

// ClaudeCommand reads the same in sh and in PowerShell. --header comes last,
// since it takes every word that follows it.
func ClaudeCommand(gateway *url.URL, key string) string {
	return fmt.Sprintf(`claude mcp add --transport http toolgate %s --header "Authorization: Bearer %s"`, QuoteSh(gateway.String()+"/mcp"), key)
}

// MCPJSON is an mcp.json that leads to the gateway.
func MCPJSON(gateway *url.URL, key string) string {
	return fmt.Sprintf(`  {
    "mcpServers": {
      "toolgate": {
        "type": "http",
        "url": %s,
        "headers": {"Authorization": %s}
      }
    }
  }`, rawjson.Quote(gateway.String()+"/mcp"), rawjson.Quote("Bearer "+key))
}
