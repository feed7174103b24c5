//go:build unix

package e2e

import (
	"slices"
	"syscall"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/tool"
)

func TestPromiseOneSickServerHarmsOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	c := startClinic(t, object{"probe_online": "200ms", "probe_offline": "200ms", "probe_timeout": "3s"})
	g := c.gateway
	g.addServer("crm", object{"url": mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "find"}}}).URL})
	desk := g.addAgent("desk", "crm/*", "schedule/book")
	othersWork := func() {
		t.Helper()
		client := mcptest.Connect(t, g.url+"/mcp", desk.key, modern)
		equal(t, "tools", slices.Sorted(slices.Values(client.Names())), []string{"crm__find", "schedule__book"})
		desk.call("crm__find", object{}, tool.OK)
	}

	// The link stays up, and the tools hang with a call in hand.
	ends := c.agent.begin("schedule__hold", object{"id": "a"})
	c.project.awaitEntry("ran a")
	tools := c.project.pid("tools.pid")
	check(t, syscall.Kill(tools, syscall.SIGSTOP))
	othersWork()
	equal(t, "lost tools", g.awaitStatus("schedule", admin.Offline).LostTools["desk"], 1)
	desk.call("schedule__book", object{"id": "unsent"}, tool.Unavailable)
	othersWork()

	check(t, syscall.Kill(tools, syscall.SIGCONT))
	c.project.release("a")
	ends(tool.OK)
	g.awaitStatus("schedule", admin.Online)

	// A gateway that starts while the server is away still knows its tools.
	c.link.cut()
	g.stop()
	g.start()
	g.awaitStatus("schedule", admin.Offline)
	desk.call("schedule__book", object{"id": "unsent"}, tool.Unavailable)
	othersWork()

	c.link.mend()
	g.awaitStatus("schedule", admin.Online)
	desk.call("schedule__book", object{"id": "b"}, tool.OK)
	equal(t, "the journal", c.project.read("journal"), "ran a\nran b\n")
}

func TestBothEndsGiveUpASilentLink(t *testing.T) {
	t.Parallel()
	c := startClinic(t, object{"tunnel_ping": "200ms", "tunnel_ping_timeout": "3s", "call_timeout": "10m"})
	ends := c.agent.begin("schedule__hold", object{"id": "a"})
	c.project.awaitEntry("ran a")

	c.link.freeze()
	ends(tool.Unknown)
	c.gateway.awaitStatus("schedule", admin.Offline)
	c.connector.await("lost the gateway")

	c.link.mend()
	c.agent.recovers("schedule__book", object{"id": "b"})
	equal(t, "runs", c.project.times("ran a"), 1)
}
