//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func TestPromiseABrokenConnectorDoesNotHideAHealthyOne(t *testing.T) {
	t.Parallel()
	c := startClinic(t, nil)
	broken := newMachine(t).dialling(c.gateway.url, c.token).start("mcp", "--", "no-such-mcp-server")
	broken.await("the server is down")
	eventually(t, "both are connected", func() bool { return len(c.gateway.server("schedule").Connectors) == 2 })
	c.agent.in("new").call("schedule__whoami", object{}, tool.OK)
	equal(t, "the server's status", c.gateway.server("schedule").Status, admin.Online)

	c.connector.stop()
	eventually(t, "the broken one's reason shows", func() bool {
		return strings.Contains(c.gateway.server("schedule").Reason, `"no-such-mcp-server" was not found`)
	})
}

func TestWatchWaitsForAFixAndOutlastsAnEditThatHangs(t *testing.T) {
	t.Parallel()
	p, g := newProject(t), startGateway(t)
	good := p.read("tools.ts")
	p.write("tools.ts", "export const = ;")
	connector := p.dialling(g.url, g.addTunnel("schedule")).start("mcp", "--tools", "tools.ts", "--watch")
	connector.await("tools.ts:1:")
	eventually(t, "the reason shows", func() bool { return strings.Contains(g.server("schedule").Reason, "does not compile") })

	p.write("tools.ts", good)
	g.awaitStatus("schedule", admin.Online)
	reception := g.addAgent("reception", "schedule/*")
	reception.recovers("schedule__whoami", object{})

	p.write("tools.ts", good+`console.error("stuck at", "load"); await new Promise(() => setInterval(() => {}, 1000));`)
	connector.await("stuck at load")
	reception.call("schedule__whoami", object{}, tool.OK)
}

func TestOnlyAGatewayIsToldOfABadlyDefinedTool(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("tools.ts", `import { defineTool } from "toolgate";
		export default defineTool({ name: "typo", description: "", input: { n: "int" }, run() {} });`)
	g := startGateway(t)
	p.connect(g.url, g.addTunnel("schedule"))
	eventually(t, "the gateway shows the reason", func() bool {
		return strings.Contains(fmt.Sprint(g.server("schedule").Withheld), `input.n: has the unknown type "int"`)
	})

	address := freeAddress(t)
	p.start("mcp", "--tools", "tools.ts", "--transport", "http", "--listen", address).await("the server is ready")
	for client, want := range map[string]int{"toolgate": 1, "desktop": 0} {
		transport := &mcp.StreamableClientTransport{
			Endpoint: "http://" + address, HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
		}
		session, err := mcp.NewClient(&mcp.Implementation{Name: client}, nil).Connect(t.Context(), transport, nil)
		check(t, err)
		list, err := session.ListTools(t.Context(), nil)
		check(t, err)
		equal(t, "the tools listed to "+client, len(list.Tools), want)
		check(t, session.Close())
	}
}
