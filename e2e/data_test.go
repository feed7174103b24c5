//go:build unix

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

func TestPromiseEveryDigitPassesUnchanged(t *testing.T) {
	t.Parallel()
	const (
		arguments = `{"order":7300000000000000123}`
		result    = `{"order":7300000000000000123,"type":"bigint","next":7300000000000000124}`
	)
	onEachRuntime(t, func(t *testing.T, runtime string) {
		p, g := newProject(t), startGateway(t)
		p.connect(g.url, g.addTunnel("shop"), "--runtime", runtime)
		g.awaitStatus("shop", admin.Online)
		clerk := g.addAgent("clerk", "shop/*")

		equal(t, "data over REST", string(clerk.call("shop__next_order", jsontext.Value(arguments), tool.OK).Data), result)
		for _, revision := range []mcpwire.Revision{legacy, modern} {
			reply := mcptest.Connect(t, g.url+"/mcp", clerk.key, revision).Call("shop__next_order", arguments)
			equal(t, "data over MCP", string(reply.Object().Get("structuredContent")), result)
		}
		rows := g.log("")
		equal(t, "rows", len(rows), 3)
		for _, row := range rows {
			equal(t, "logged arguments", string(row.Arguments), arguments)
			contains(t, string(row.Result), result)
		}
	})
}

func TestPromiseLargeResultsArriveAndLargerOnesFailAlone(t *testing.T) {
	t.Parallel()
	for name, bound := range map[string]struct {
		limits object
		flags  []string
		named  string
	}{
		"the gateway's bound":   {object{"result_size": "6MiB"}, nil, "result_size"},
		"the connector's bound": {object{}, []string{"--max-message", "6MiB"}, "--max-message"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, g := newProject(t), startGateway(t)
			g.setLimits(bound.limits)
			p.connect(g.url, g.addTunnel("archive"), bound.flags...)
			g.awaitStatus("archive", admin.Online)
			tools := p.pid("tools.pid")
			onlyTheOversizedFails(g, bound.named)
			equal(t, "the tools' process", p.pid("tools.pid"), tools)
		})
	}
}

func TestPromiseLargeResultsArriveAsEvents(t *testing.T) {
	t.Parallel()
	server := mcptest.NewServer(t, mcptest.Options{Streams: true, Tools: []mcptest.Tool{{Name: "report", Run: func(x *mcptest.Exchange) {
		size, _ := strconv.Atoi(string(x.Params.Object("arguments").Get("size")))
		x.Text(strings.Repeat("x", size))
	}}}})
	for name, add := range map[string]func(*gateway){
		"directly": func(g *gateway) { g.addServer("archive", object{"url": server.URL}) },
		"through the tunnel": func(g *gateway) {
			newMachine(g.t).dialling(g.url, g.addTunnel("archive")).start("tunnel", "--to", server.URL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := startGateway(t)
			g.setLimits(object{"result_size": "6MiB"})
			add(g)
			onlyTheOversizedFails(g, "result_size")
		})
	}
}

// onlyTheOversizedFails calls archive/report, whose results are bounded at 6 MiB.
func onlyTheOversizedFails(g *gateway, bound string) {
	const kib, mib = 1 << 10, 1 << 20
	t := g.t
	g.awaitStatus("archive", admin.Online)
	clerk := g.addAgent("clerk", "archive/*")
	client := mcptest.Connect(t, g.url+"/mcp", clerk.key, modern)
	arrives := func(size int) {
		t.Helper()
		if reply := client.Call("archive__report", fmt.Sprintf(`{"size":%d}`, size)); reply.Text() != strings.Repeat("x", size) {
			t.Fatalf("%d bytes came as %v", size, reply)
		}
	}
	arrives(5 * mib)
	contains(t, clerk.call("archive__report", object{"size": 7 * mib}, tool.Error).Text, bound)
	arrives(70 * kib)
}
