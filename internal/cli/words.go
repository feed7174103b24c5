package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"toolgate/internal/admin"
)

// cellWidth bounds a description in a table. --json has the whole.
const cellWidth = 72

// count writes "1 tool" or "2 tools".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// moment writes a time in the user's zone, and "never" for none.
func moment(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return t.Local().Format(time.DateTime)
}

func elapsed(milliseconds float64) string {
	if milliseconds < 1000 {
		return fmt.Sprintf("%.1f ms", milliseconds)
	}
	return fmt.Sprintf("%.1f s", milliseconds/1000)
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > cellWidth {
		return string(runes[:cellWidth-1]) + "…"
	}
	return text
}

// condition says in a few words how a server is doing.
func condition(server admin.Server) string {
	switch {
	case server.Status == admin.Online && server.WithheldCount > 0:
		return fmt.Sprintf("online, %s, %d withheld", count(server.ToolCount, "tool"), server.WithheldCount)
	case server.Status == admin.Online:
		return "online, " + count(server.ToolCount, "tool")
	case server.Status == admin.Disabled:
		return server.Status
	case server.LostAt != nil:
		return fmt.Sprintf("offline since %s: %s", moment(server.LostAt), server.Reason)
	}
	return "offline: " + server.Reason
}

// losses says which agents lack how many tools while a server is not online.
func losses(server admin.Server) string {
	var parts []string
	for _, agent := range slices.Sorted(maps.Keys(server.LostTools)) {
		parts = append(parts, fmt.Sprintf("%s (%s)", agent, count(server.LostTools[agent], "tool")))
	}
	return strings.Join(parts, ", ")
}
