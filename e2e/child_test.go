//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

// startUnruly connects scripts/unruly.ts as the server "unruly", under a shell
// that stays between it and the connector, as npx does.
func startUnruly(t *testing.T) (*gateway, *machine, *process) {
	t.Helper()
	g, m := startGateway(t), newMachine(t)
	wrapped := append([]string{"mcp", "--", "sh", "-c", `echo $$ >wrapper.pid; "$@"; exit`, "wrapper"}, m.script("unruly")...)
	connector := m.dialling(g.url, g.addTunnel("unruly")).start(wrapped...)
	g.awaitStatus("unruly", admin.Online)
	return g, m, connector
}

func TestAServersOutputNeitherBlocksNorFloods(t *testing.T) {
	t.Parallel()
	const calls, floodOfOne = 4, 1 << 20
	g, _, connector := startUnruly(t)
	reception := g.addAgent("reception", "unruly/*")
	for range calls {
		equal(t, "the answer", reception.call("unruly__shout", object{}, tool.OK).Text, "shouted")
	}
	connector.stop()
	log := connector.stderr.String()
	contains(t, log, "ready\n", `{"level":"info"}`, "left out", "hoarse now")
	if len(log) > calls*floodOfOne/2 {
		t.Errorf("the connector's log has %d bytes", len(log))
	}
}

func TestWhatAToolPrintsStaysOffTheProtocol(t *testing.T) {
	t.Parallel()
	c := startClinic(t, nil)
	for range 2 {
		equal(t, "the answer", c.agent.call("schedule__chatter", object{}, tool.OK).Text, "said it")
	}
	c.connector.await("half a line")
	c.connector.await("and more")
	equal(t, "the connector's stdout", c.connector.stdout.String(), "")
}

func TestNoProcessOutlivesItsConnector(t *testing.T) {
	t.Parallel()
	t.Run("stopped", func(t *testing.T) {
		t.Parallel()
		g, m, connector := startUnruly(t)
		for range 20 {
			g.manage("POST /servers/unruly/disable", nil, nil)
			g.manage("POST /servers/unruly/enable", nil, nil)
		}
		g.awaitStatus("unruly", admin.Online)
		equal(t, "starts", m.read("starts"), "started\n")
		connector.stop()
		awaitEnd(t, m.pid("wrapper.pid"), m.pid("server.pid"))
	})
	t.Run("killed", func(t *testing.T) {
		t.Parallel()
		_, m, connector := startUnruly(t)
		connector.kill()
		awaitEnd(t, m.pid("wrapper.pid"), m.pid("server.pid"))
	})
	t.Run("wrapper killed", func(t *testing.T) {
		t.Parallel()
		g, m, connector := startUnruly(t)
		wrapper, server := m.pid("wrapper.pid"), m.pid("server.pid")
		check(t, syscall.Kill(wrapper, syscall.SIGKILL))
		awaitEnd(t, server)
		eventually(t, "the wrapper is reaped", func() bool { return syscall.Kill(wrapper, 0) != nil })

		g.addAgent("reception", "unruly/*").recovers("unruly__shout", object{})
		connector.kill()
		awaitEnd(t, m.pid("server.pid"))
	})
}

func awaitEnd(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, "the process has ended", func() bool { return !alive(pid) })
	}
}

func TestAServerThatDiesFailsItsCallsAndRestarts(t *testing.T) {
	t.Parallel()
	c := startClinic(t, object{"call_timeout": "10m"})
	ends := c.agent.begin("schedule__hold", object{"id": "bystander"})
	c.project.awaitEntry("ran bystander")

	contains(t, c.agent.call("schedule__crash", object{"id": "a"}, tool.Unknown).Text, "code 7")
	contains(t, ends(tool.Unknown).Text, "code 7")
	c.connector.await("last words of the tools")

	c.agent.recovers("schedule__book", object{"id": "b"})
	equal(t, "the journal", c.project.read("journal"), "ran bystander\nran a\nran b\n")
}

func TestAMissingCommandIsRetriedEverMoreSlowly(t *testing.T) {
	t.Parallel()
	c, m := startClinic(t, nil), newMachine(t)
	connector := m.dialling(c.gateway.url, c.gateway.addTunnel("broken")).start("mcp", "--", "no-such-server")
	connector.await(`(?s)restart_in=200ms.*restart_in=400ms.*restart_in=800ms`)
	eventually(t, "the gateway shows why", func() bool {
		return strings.Contains(c.gateway.server("broken").Reason, "no-such-server")
	})
	c.agent.call("schedule__book", object{"id": "a"}, tool.OK)
}
