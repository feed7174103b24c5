package cli

import (
	"fmt"
	"net/url"
	"os"

	"toolgate/internal/paste"
	"toolgate/internal/rawjson"
)

// This file words what a user pastes into a shell or a file.

// showConnector prints the command that connects a server to the gateway.
func (s *screen) showConnector(gateway *url.URL, server, token string) {
	command := paste.Connector(gateway, token)
	s.say("Start the connector of %s beside its data. The token is shown only this once.", server)
	s.gap()
	s.say("  %s", command.Sh)
	s.text("\nIn PowerShell:\n\n")
	s.say("  %s", command.PowerShell)
	s.text("\nFor a stdio MCP server, leave out --tools and end with: -- COMMAND ARGS")
	switch {
	case paste.Loopback(gateway):
		s.say("On another machine, set TOOLGATE_URL to the address at which that one reaches the gateway.")
	case paste.Exposed(gateway):
		s.say("With --allow-http the network can read the token and the calls. Prefer https.")
	}
	if gateway.Scheme == "https" && os.Getenv("TOOLGATE_CA_FILE") != "" {
		s.say("The connector needs your TOOLGATE_CA_FILE too.")
	}
}

// claudeCommand reads the same in sh and in PowerShell. --header comes last,
// since it takes every word that follows it.
func claudeCommand(gateway *url.URL, key string) string {
	return fmt.Sprintf(`claude mcp add --transport http toolgate %s --header "Authorization: Bearer %s"`, paste.QuoteSh(gateway.String()+"/mcp"), key)
}

func mcpJSON(gateway *url.URL, key string) string {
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
