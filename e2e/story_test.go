//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/testenv"
	"toolgate/internal/tool"
)

// printed returns each match of a pattern's first group, in what a user reads.
func printed(t *testing.T, text, pattern string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("nothing matches %q in:\n%s", pattern, text)
	}
	return found
}

const connectorCommand = `(?m)^\s*(TOOLGATE_URL=.*)$`

// The owner types on the gateway's machine, and is never asked for an admin key.
func TestAToolBehindAFirewallReachesAnAgentUnderItsOwnersRights(t *testing.T) {
	t.Parallel()
	onEachRuntime(t, func(t *testing.T, runtime string) {
		g, p := startGateway(t), newProject(t)
		owner := g.machine

		added := owner.run("server", "add", "schedule", "--transport", "tunnel")
		p.withOnly(runtime).paste(printed(t, added, connectorCommand)[0])
		g.awaitStatus("schedule", admin.Online)
		contains(t, owner.run("server", "show", "schedule"), "online", "free_slots")
		equal(t, "the runtime", decode[identity](t, owner.run("call", "schedule/whoami")).Runtime, filepath.Base(runtime))

		mcpJSON := printed(t, owner.run("agent", "add", "reception"), `(?s)mcp\.json:\s*(\{.*\})`)[0]
		entry := decode[struct {
			Servers map[string]struct {
				URL     string            `json:"url"`
				Headers map[string]string `json:"headers"`
			} `json:"mcpServers"`
		}](t, mcpJSON).Servers["toolgate"]
		to := endpoint{URL: entry.URL, Key: strings.TrimPrefix(entry.Headers["Authorization"], "Bearer ")}
		equal(t, "tools before any grant", sdk{"go", modern}.connect(newMachine(t), to).tools(), nil)

		owner.run("grant", "reception", "schedule/free_slots", "allow")
		connected := 0 // a client that is not installed is skipped, except in CI
		withEachClient(t, func(t *testing.T, s sdk) {
			c := s.connect(newMachine(t), to)
			connected++
			equal(t, "tools", c.tools(), []string{"schedule__free_slots"})
			equal(t, "slots", c.call("schedule__free_slots", object{"doctor": s.String(), "date": "2030-03-04"}),
				`{"doctor":"`+s.String()+`","slots":["10:00","11:30"]}`)
			if _, err := c.try("schedule__book", object{"id": "ungranted"}); err == nil {
				t.Fatal("an ungranted tool was not refused")
			}
			row := g.in(t).log("tool=free_slots")[0]
			equal(t, "the newest row", []any{row.Agent, row.Server, row.Status}, []any{"reception", "schedule", tool.OK})
			contains(t, string(row.Arguments), s.String())
		})
		equal(t, "the journal", p.read("journal"), "")
		equal(t, "rows that the owner reads", len(printed(t, owner.run("calls"), `(reception.*free_slots.*)`)), connected)
	})
}

func TestClinicExampleWorksAsItsReadmeSays(t *testing.T) {
	t.Parallel()
	testenv.Node(t)
	g := startGateway(t)
	m, example := g.machine, inRepository("examples/clinic")
	for _, name := range []string{"package.json", "tools.ts", "database.ts", "schema.sql"} {
		m.write(name, readFile(t, filepath.Join(example, name)))
	}
	m.install("libsql")
	commands := printed(t, readFile(t, filepath.Join(example, "README.md")), `(?m)^(toolgate .*)$`)
	equal(t, "commands in the README", len(commands), 3)
	add, list, book := commands[0], commands[1], commands[2]
	says := func(command string, status int) string {
		t.Helper()
		p := m.paste(command)
		p.exits(status)
		return p.stdout.String()
	}

	m.paste(printed(t, says(add, 0), connectorCommand)[0])
	g.awaitStatus("schedule", admin.Online)
	contains(t, says(list, 0), `["09:00","10:00","11:30"]`)
	contains(t, says(book, 0), `"booking":1`)
	contains(t, says(book, 1), "already taken")
	contains(t, says(list, 0), `["09:00","11:30"]`)
	_, err := os.Stat(m.path("clinic.db"))
	check(t, err)
}
