// Package paste words what a user pastes into a shell, so that the command
// line and the console give the same text.
package paste

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"toolgate/internal/config"
)

// A Command is one line for each shell.
type Command struct{ Sh, PowerShell string }

// Connector returns the command that connects a tools.ts to the gateway.
func Connector(gateway *url.URL, token string) Command {
	return dialling(gateway, token, "toolgate mcp --tools ./tools.ts --transport tunnel")
}

// ConnectorOf is [Connector] for a server of any kind. One that speaks no MCP
// is tunnelled to an example address, for the user to replace.
func ConnectorOf(kind string, gateway *url.URL, token string) Command {
	switch kind {
	case "", "mcp":
		return Connector(gateway, token)
	case "1c":
		return dialling(gateway, token, "toolgate tunnel --to http://localhost/BASE/hs/toolgate")
	default:
		return dialling(gateway, token, "toolgate tunnel --to http://localhost:PORT/api")
	}
}

// Tunnel returns the command that connects the HTTP service at an address.
func Tunnel(gateway *url.URL, token, to string) Command {
	c := dialling(gateway, token, "toolgate tunnel")
	return Command{Sh: c.Sh + " --to " + QuoteSh(to), PowerShell: c.PowerShell + " --to " + quotePowerShell(to)}
}

func dialling(gateway *url.URL, token, run string) Command {
	if Exposed(gateway) {
		run += " --allow-http"
	}
	return Command{
		Sh:         fmt.Sprintf("TOOLGATE_URL=%s TOOLGATE_TOKEN=%s %s", QuoteSh(gateway.String()), QuoteSh(token), run),
		PowerShell: fmt.Sprintf("$env:TOOLGATE_URL=%s; $env:TOOLGATE_TOKEN=%s; %s", quotePowerShell(gateway.String()), quotePowerShell(token), run),
	}
}

// Loopback reports whether the address leads to the gateway from its own machine only.
func Loopback(gateway *url.URL) bool { return config.IsLoopback(gateway.Hostname()) }

// Exposed reports whether the network can read what is sent to the gateway.
func Exposed(gateway *url.URL) bool { return gateway.Scheme == "http" && !Loopback(gateway) }

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// QuoteSh makes one word of any text.
func QuoteSh(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// quotePowerShell doubles the curly quotes too, which PowerShell takes for straight ones.
func quotePowerShell(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}
