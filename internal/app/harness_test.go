package app_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"toolgate/internal/admin"
	"toolgate/internal/app"
	"toolgate/internal/config"
	"toolgate/internal/inbound"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/store/storetest"
)

const (
	adminKey = "admin-key-0123456789abcdef"
	agentKey = "agent-key-0123456789abcdef" // of the agent reception
	otherKey = "other-key-0123456789abcdef"

	legacy, modern = mcpwire.NewestLegacy, mcpwire.Newest
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		storetest.Cleanup()
		os.Exit(status)
	}))
}

// A gateway is a whole one, in this process, on a loopback port.
type gateway struct {
	*app.Gateway
	t    *testing.T
	url  string
	data string
	// database is the URL of a replica's PostgreSQL.
	database string
	logs     *transcript
	stop     func()
}

// start returns an empty gateway, which stops with the test.
func start(t *testing.T) *gateway {
	t.Helper()
	return startOn(t, t.TempDir(), "")
}

// startOn takes the URL of PostgreSQL, or "" for SQLite.
func startOn(t *testing.T, data, database string) *gateway {
	t.Helper()
	g := &gateway{t: t, data: data, database: database, logs: &transcript{}}
	g.open()
	t.Cleanup(func() {
		if g.stop(); t.Failed() {
			t.Logf("the gateway's log:\n%s", g.logs)
		}
	})
	return g
}

// servers are mock servers by the names that a gateway knows them under.
type servers map[string]*mcptest.Server

// startWith returns a gateway whose agent reception may use every tool of the
// servers. limits is the inside of settings.limits, in YAML's flow style.
func startWith(t *testing.T, limits string, all servers) *gateway {
	t.Helper()
	var specs, grants []string
	for name, server := range all {
		specs = append(specs, fmt.Sprintf("%s: {url: %q}", name, server.URL))
		grants = append(grants, name+"/*: allow")
	}
	g := start(t)
	g.apply("settings: {limits: {%s}}\nservers: {%s}\nagents: {reception: {key: %s, grants: {%s}}}",
		limits, strings.Join(specs, ", "), agentKey, strings.Join(grants, ", "))
	return g
}

// offering returns a well-behaved legacy server of the tools.
func offering(t *testing.T, tools ...mcptest.Tool) *mcptest.Server {
	return mcptest.NewServer(t, mcptest.Options{Tools: tools})
}

// echoes returns tools that answer with their name and their arguments.
func echoes(names ...string) (tools []mcptest.Tool) {
	for _, name := range names {
		tools = append(tools, mcptest.Tool{Name: name})
	}
	return tools
}

// returning returns a tool that answers with the result.
func returning(name, result string) mcptest.Tool {
	return mcptest.Tool{Name: name, Run: func(x *mcptest.Exchange) { x.Result(result) }}
}

func (g *gateway) open() {
	g.t.Helper()
	listener, err := inbound.Listen(g.t.Context(), "127.0.0.1:0")
	must(g.t, err)
	opened, err := app.Open(g.t.Context(), app.Options{
		Database: g.database, Advertise: &url.URL{Scheme: "http", Host: listener.Addr().String()},
		Data: g.data, PublicURL: "https://gate.example.com", AdminKeys: map[string]string{"tester": adminKey},
		Logger: slog.New(slog.NewTextHandler(g.logs, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	must(g.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- opened.Serve(ctx, listener) }()
	g.Gateway, g.url = opened, "http://"+listener.Addr().String()
	g.stop = sync.OnceFunc(func() {
		cancel()
		equal(g.t, "the error of Serve", <-served, nil)
		equal(g.t, "the error of Close", opened.Close(), nil)
	})
}

// restart starts the gateway anew on the same data, and on another port.
func (g *gateway) restart() {
	g.t.Helper()
	g.stop()
	g.open()
}

// apply applies a toolgate.yaml that lacks only its version.
func (g *gateway) apply(format string, args ...any) {
	g.t.Helper()
	file, err := config.Parse("test.yaml", fmt.Appendf(nil, "version: 1\n"+format, args...), func(string) (string, bool) { return "", false })
	must(g.t, err)
	_, err = g.Admin.Apply(admin.As(g.t.Context(), "tester"), admin.ApplyRequest{Body: file.Document})
	must(g.t, err)
}

// connect returns an MCP client of the agent reception.
func (g *gateway) connect(revision mcpwire.Revision) *mcptest.Client {
	g.t.Helper()
	return mcptest.Connect(g.t, g.url+"/mcp", agentKey, revision)
}

// A response is the answer to a REST request.
type response struct {
	mcptest.Reply
	fields rawjson.Object
}

// rest makes a request to a route such as "GET /tools", below /api/v1. header
// holds names and values in turn.
func (g *gateway) rest(key, route, body string, header ...string) response {
	g.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	client := mcptest.NewClient(g.t, g.url+"/api/v1"+path, key, mcpwire.March2025)
	for i := 0; i < len(header); i += 2 {
		client.Header.Set(header[i], header[i+1])
	}
	reply := client.Send(method, body).Finish()
	return response{reply, rawjson.Members(jsontext.Value(reply.Body))}
}

// call calls a function over REST, as the agent reception.
func (g *gateway) call(function, arguments string, header ...string) response {
	g.t.Helper()
	return g.rest(agentKey, "POST /tools/"+url.PathEscape(function), arguments, header...)
}

// want checks an outcome's status, and what its text must say.
func (r response) want(t *testing.T, status string, parts ...string) {
	t.Helper()
	if r.fields.Text("status") != status {
		t.Errorf("got %v, want the status %q", r.Reply, status)
	}
	contains(t, r.fields.Text("text"), parts...)
}

// refused checks an HTTP status, and what the body must say.
func refused(t *testing.T, r mcptest.Reply, status int, parts ...string) {
	t.Helper()
	if r.Status != status {
		t.Errorf("got %v, want HTTP %d", r, status)
	}
	contains(t, r.Body, parts...)
}

// manage makes a management request that must succeed.
func (g *gateway) manage(route, body string) response {
	g.t.Helper()
	r := g.rest(adminKey, route, body)
	if r.Status >= http.StatusMultipleChoices {
		g.t.Fatalf("%s answered %v", route, r.Reply)
	}
	return r
}

func (g *gateway) server(name string) admin.Server {
	g.t.Helper()
	view, err := g.Admin.Server(admin.As(g.t.Context(), "tester"), admin.Named{Name: name})
	must(g.t, err)
	return view
}

// awaitStatus waits for the gateway to notice by itself.
func (g *gateway) awaitStatus(name, status string) (view admin.Server) {
	g.t.Helper()
	mcptest.Eventually(g.t, name+" is "+status, func() bool {
		view = g.server(name)
		return view.Status == status
	})
	return view
}

// functions returns a server's function names, by tool.
func (g *gateway) functions(server string) map[string]string {
	g.t.Helper()
	names := map[string]string{}
	for _, t := range g.server(server).Tools {
		names[t.Name] = t.Function
	}
	return names
}

// logged returns the calls that match a query, newest first.
func (g *gateway) logged(query string) []admin.Call {
	g.t.Helper()
	var page admin.Page[admin.Call]
	must(g.t, json.Unmarshal([]byte(g.manage("GET /calls?"+query, "").Body), &page))
	return page.Items
}

// A transcript is a log that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (w *transcript) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(p)
}

func (w *transcript) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

// together runs n copies of a function at once, and waits for them.
func together(n int, run func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { run(i) })
	}
	all.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.2000s", part, text)
		}
	}
}

// storedID matches the time and the random letters of an id, which may spell a short word.
var storedID = regexp.MustCompile(`_0[0-9a-f]{13}[a-z2-7]{26}`)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		searched := text
		if len(part) < 6 {
			searched = storedID.ReplaceAllString(text, "_ID")
		}
		if strings.Contains(searched, part) {
			t.Errorf("%q must not be in: %.2000s", part, text)
		}
	}
}
