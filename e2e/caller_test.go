//go:build unix

package e2e

import (
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func TestToolsOverHTTPAreToldWhoCalls(t *testing.T) {
	t.Parallel()
	p, g := newProject(t), startGateway(t)
	url := p.start("mcp", "--tools", "tools.ts", "--transport", "http", "--listen", "127.0.0.1:0").await(`msg=listening url=(\S+) `)
	g.addServer("schedule", object{"url": url})
	g.awaitStatus("schedule", admin.Online)
	answer := g.addAgent("reception", "schedule/*").in("call-17").call("schedule__whoami", object{}, tool.OK)
	caller := decode[identity](t, answer.Text)
	equal(t, "caller", caller.Agent+" in "+caller.Conversation, "reception in call-17")
}
