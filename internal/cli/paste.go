package cli

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"toolgate/internal/rawjson"
)

// This file words what a user pastes into a shell or a file.

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

func quoteSh(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// quotePowerShell doubles the curly quotes too, which PowerShell takes for straight ones.
func quotePowerShell(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

// showConnector prints the command that connects a server to the gateway.
func (s *screen) showConnector(gateway *url.URL, server, token string) {
	command := "toolgate mcp --tools ./tools.ts --transport tunnel"
	if exposed(gateway) {
		command += " --allow-http"
	}
	s.say("Start the connector of %s beside its data. The token is shown only this once.", server)
	s.gap()
	s.say("  TOOLGATE_URL=%s TOOLGATE_TOKEN=%s %s", quoteSh(gateway.String()), quoteSh(token), command)
	s.text("\nIn PowerShell:\n\n")
	s.say("  $env:TOOLGATE_URL=%s; $env:TOOLGATE_TOKEN=%s; %s", quotePowerShell(gateway.String()), quotePowerShell(token), command)
	s.text("\nFor a stdio MCP server, leave out --tools and end with: -- COMMAND ARGS")
	switch {
	case onThisMachine(gateway):
		s.say("On another machine, set TOOLGATE_URL to the address at which that one reaches the gateway.")
	case exposed(gateway):
		s.say("With --allow-http the network can read the token and the calls. Prefer https.")
	}
	if gateway.Scheme == "https" && os.Getenv("TOOLGATE_CA_FILE") != "" {
		s.say("The connector needs your TOOLGATE_CA_FILE too.")
	}
}

// claudeCommand reads the same in sh and in PowerShell. --header comes last,
// since it takes every word that follows it.
func claudeCommand(gateway *url.URL, key string) string {
	return fmt.Sprintf(`claude mcp add --transport http toolgate %s --header "Authorization: Bearer %s"`, quoteSh(gateway.String()+"/mcp"), key)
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
