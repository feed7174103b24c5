//go:build unix

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate/internal/admin"
	"toolgate/internal/testenv"
	"toolgate/internal/tool"
)

func TestToolsServeOverHTTP(t *testing.T) {
	t.Parallel()
	onEachRuntime(t, func(t *testing.T, runtime string) {
		const token = "the-token-that-callers-must-send"
		p, g := newProject(t), startGateway(t)
		url := p.with("TOOLGATE_TOKEN="+token).
			start("mcp", "--tools", "tools.ts", "--runtime", runtime, "--transport", "http", "--listen", "127.0.0.1:0").
			await(`msg=listening url=(\S+) `)

		g.addServer("schedule", object{"url": url})
		contains(t, g.awaitStatus("schedule", admin.Offline).Reason, "401")

		g.manage("PUT /credentials/schedule", object{"type": "bearer", "token": token}, nil)
		g.addServer("schedule", object{"url": url, "credential": "schedule"})
		g.awaitStatus("schedule", admin.Online)
		reception := g.addAgent("reception", "schedule/*")

		followsAndCancels(t, sdk{"go", modern}.connect(newMachine(t), reception.endpoint()), "schedule__hold", p, "through the gateway")
		followsAndCancels(t, sdk{"client", legacy}.connect(newMachine(t), endpoint{URL: url, Key: token}), "hold", p, "directly")
	})
}

func TestToolsServeOverStdio(t *testing.T) {
	t.Parallel()
	onEachRuntime(t, func(t *testing.T, runtime string) {
		for _, s := range []sdk{{"go", modern}, {"sdk", legacy}, {"client", modern}} {
			t.Run(s.String(), func(t *testing.T) {
				p := newProject(t)
				c := s.negotiate(p.machine, endpoint{Command: []string{
					p.toolgate, "mcp", "--tools", "tools.ts", "--runtime", runtime, "--transport", "stdio", "--watch",
				}})
				equal(t, "the revision, to which a newer client falls back", c.revision(), legacy)
				equal(t, "a printing tool's answer", c.call("chatter", object{}), "said it")
				followsAndCancels(t, c, "hold", p, "a")
				hearsOf(t, c, "added", func() { p.addTool("added") })
			})
		}
	})
}

func TestFilesystemServerWorksThroughTheConnector(t *testing.T) {
	t.Parallel()
	program := filepath.Join(testenv.NodeModule(t, "@modelcontextprotocol/server-filesystem"), "dist", "index.js")
	documents, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	g := startGateway(t)
	newMachine(t).dialling(g.url, g.addTunnel("files")).start("mcp", "--", testenv.Node(t), program, documents)
	g.awaitStatus("files", admin.Online)
	equal(t, "withheld tools", g.server("files").WithheldCount, 0)
	writer, reader := g.addAgent("writer", "files/*"), g.addAgent("reader", "files/read_text_file")

	const text = "Прийом о 10:00\n"
	note := filepath.Join(documents, "note.txt")
	writer.call("files__write_file", object{"path": note, "content": text}, tool.OK)
	equal(t, "the file", readFile(t, note), text)
	contains(t, writer.call("files__read_text_file", object{"path": note + ".missing"}, tool.Error).Text, "ENOENT")

	for _, s := range []sdk{{"go", modern}, {"sdk", legacy}, {"client", modern}} {
		c := s.connect(newMachine(t), reader.endpoint())
		equal(t, "the reader's tools", c.tools(), []string{"files__read_text_file"})
		equal(t, "the text", c.call("files__read_text_file", object{"path": note}), text)
		forbidden := filepath.Join(documents, "forbidden.txt")
		_, refusal := c.try("files__write_file", object{"path": forbidden, "content": text})
		if _, err := os.Stat(forbidden); refusal == nil || err == nil {
			t.Fatalf("%s wrote a file with no grant", s)
		}
	}
}

func TestTunnelCarriesAnHTTPServer(t *testing.T) {
	t.Parallel()
	for name, stateless := range map[string]bool{"stateful": false, "stateless": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := startCRM(t, stateless)
			g := startGateway(t)
			g.manage("PUT /credentials/crm", object{"type": "bearer", "token": "kept-by-the-gateway"}, nil)
			token := g.addServer("crm", object{"transport": "tunnel", "credential": "crm"})
			newMachine(t).dialling(g.url, token).start("tunnel", "--to", url, "--header", "X-Api-Key: kept-by-the-connector")
			g.awaitStatus("crm", admin.Online)
			reception := g.addAgent("reception", "crm/*")

			for _, revision := range []string{legacy, modern} {
				c := sdk{"go", revision}.connect(newMachine(t), reception.endpoint())
				visit := decode[crmVisit](t, c.call("crm__visit", object{}))
				equal(t, "the revision upstream", visit.Revision, map[bool]string{false: legacy, true: modern}[stateless])
				eventually(t, "progress arrives", func() bool { return c.progress() == "1/2 looking\n" })
			}

			var sessions []string
			for _, conversation := range []string{"first", "first", "second"} {
				answer := reception.in(conversation).call("crm__visit", object{}, tool.OK)
				sessions = append(sessions, decode[crmVisit](t, answer.Text).Session)
			}
			equal(t, "sessions upstream", len(slices.Compact(sessions)), map[bool]int{false: 2, true: 1}[stateless])
		})
	}
}

type crmVisit struct {
	Session  string `json:"session"`
	Revision string `json:"revision"`
}

// startCRM serves the official Go SDK's server to callers that bring two credentials.
func startCRM(t *testing.T, stateless bool) (url string) {
	crm := mcp.NewServer(&mcp.Implementation{Name: "crm", Version: "1"}, nil)
	mcp.AddTool(crm, &mcp.Tool{Name: "visit"}, func(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (_ *mcp.CallToolResult, _ crmVisit, err error) {
		if token := r.Params.GetProgressToken(); token != nil {
			err = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Total: 2, Message: "looking"})
		}
		return nil, crmVisit{Session: r.Session.ID(), Revision: r.Extra.Header.Get("Mcp-Protocol-Version")}, err
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return crm }, &mcp.StreamableHTTPOptions{Stateless: stateless})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/crm/mcp" || r.Header.Get("Authorization") != "Bearer kept-by-the-gateway" || r.Header.Get("X-Api-Key") != "kept-by-the-connector" {
			t.Errorf("the server got %s %s with %v", r.Method, r.URL, r.Header)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/crm/mcp"
}
