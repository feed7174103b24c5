//go:build unix

package e2e

import (
	"strconv"
	"strings"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/testenv"
)

// A project is a machine with scripts/tools.ts on it. The tools keep a journal
// there, which tells what really ran whatever the gateway says.
type project struct{ *machine }

func newProject(t *testing.T) project {
	t.Helper()
	testenv.Node(t)
	p := project{newMachine(t)}
	p.write("tools.ts", readFile(t, "scripts/tools.ts"))
	p.write("journal", "")
	return p
}

// dialling returns the machine, set up for a connector.
func (m *machine) dialling(url, token string) *machine {
	return m.with("TOOLGATE_URL="+url, "TOOLGATE_TOKEN="+token)
}

// connect starts a connector for the tools, and waits until it has a link.
func (p project) connect(url, token string, flags ...string) *process {
	p.t.Helper()
	connector := p.dialling(url, token).start(append([]string{"mcp", "--tools", "tools.ts"}, flags...)...)
	connector.await("connected to the gateway")
	connector.await("the server is ready")
	return connector
}

// times counts a line of the journal.
func (p project) times(entry string) int {
	p.t.Helper()
	return strings.Count("\n"+strings.ReplaceAll(p.read("journal"), "\n", "\n\n"), "\n"+entry+"\n")
}

func (p project) awaitEntry(entry string) {
	p.t.Helper()
	eventually(p.t, "the journal says "+entry, func() bool { return p.times(entry) > 0 })
}

// release lets the call of hold with this id return.
func (p project) release(id string) { p.write("release-"+id, "") }

// pid reads a process id that a script has left in a file.
func (m *machine) pid(file string) int {
	m.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(m.read(file)))
	check(m.t, err)
	return pid
}

// A clinic is the usual setting: a gateway, a project connected through a relay
// as the server "schedule", and an agent that may use all of its tools.
type clinic struct {
	gateway   *gateway
	project   project
	link      *relay
	token     string
	connector *process
	agent     agent
}

// startClinic sets the gateway's limits first, unless they are nil.
func startClinic(t *testing.T, limits object) *clinic {
	t.Helper()
	c := &clinic{project: newProject(t), gateway: startGateway(t)}
	if limits != nil {
		c.gateway.setLimits(limits)
	}
	c.link, c.token = startRelay(t, c.gateway.url), c.gateway.addTunnel("schedule")
	c.connect()
	c.agent = c.gateway.addAgent("reception", "schedule/*")
	return c
}

func (c *clinic) connect() {
	c.gateway.t.Helper()
	c.connector = c.project.connect(c.link.url, c.token)
	c.gateway.awaitStatus("schedule", admin.Online)
}
