package e2e

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/llmtest"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

var bounds = flag.Bool("bounds", false, "send input past each bound, under caps on memory and time")

// caps are the most that a trial may take.
type caps struct {
	gatewayMiB, connectorMiB int
	time                     time.Duration
}

// A trial is a new gateway with its default limits, a shop, and an agent that may order there.
type trial struct {
	*gateway
	caps      caps
	shop      shop
	buyer     agent
	connector *process
	dial      []string // the connector's arguments
}

const shopToken = "token-of-the-shop-connector"

// try runs a trial, after which the gateway must serve an ordinary call by the same way.
func (c caps) try(t *testing.T, name string, by way, exceed func(*trial)) {
	if !*bounds {
		t.Skip("it takes minutes; run make bounds")
	}
	t.Run(name, func(t *testing.T) {
		tr := &trial{gateway: startGateway(t), caps: c}
		tr.client = &http.Client{Timeout: c.time, Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
		t.Cleanup(tr.client.CloseIdleConnections)
		tr.watch("gateway", tr.process, c.gatewayMiB)
		tr.addServer("shop", by.open(tr))
		tr.connect()
		tr.buyer = tr.addAgent("buyer", "shop/*")
		bystander := tr.addAgent("bystander", "shop/*")

		began := time.Now()
		exceed(tr)
		took := time.Since(began).Round(time.Millisecond)
		if t.Logf("took %v of %v", took, c.time); took > c.time {
			t.Error("that is too long")
		}
		tr.shop.replaced.Clear()
		bystander.call("shop__order", nil, tool.OK)
		tr.stop() // before the shop does
	})
}

// dialIn has a connector started once its server is saved.
func (tr *trial) dialIn(arguments ...string) object {
	tr.dial = arguments
	return object{"transport": "tunnel", "token": shopToken}
}

// connect starts the connector, if the way has one, and waits for the shop.
func (tr *trial) connect() {
	if tr.dial != nil {
		tr.connector = tr.machine.dialling(tr.url, shopToken).start(tr.dial...)
		tr.watch("connector", tr.connector, tr.caps.connectorMiB)
	}
	tr.awaitStatus("shop", admin.Online)
}

// watch kills a process that passes its cap, before it can harm the machine.
func (tr *trial) watch(name string, p *process, capMiB int) {
	peak, done := 0, make(chan struct{})
	go func() {
		defer close(done)
		for ; p.running() && peak <= capMiB; time.Sleep(glance / 4) {
			peak = max(peak, p.status("VmHWM")>>10)
		}
		p.kill()
	}()
	tr.t.Cleanup(func() {
		p.kill()
		<-done
		if tr.t.Logf("the %s peaked at %d MiB of %d", name, peak, capMiB); peak > capMiB {
			tr.t.Errorf("the %s was killed at its cap", name)
		}
	})
}

// status returns a number from /proc/PID/status, where sizes are in KiB. It is 0 once the process has ended.
func (p *process) status(name string) (number int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if match := regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(status); match != nil {
		number, _ = strconv.Atoi(string(match[1]))
	}
	return number
}

// A door takes JSON in the place of its frame's "…".
type door struct {
	name, frame string
	// open returns the route, and the headers as names and values.
	open func(*trial) (route string, header []string)
}

const callFrame = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shop__order","arguments":…}}`

var (
	byREST   = door{"REST", `…`, asBuyer("POST /api/v1/tools/shop__order")}
	byModern = door{
		"MCP", strings.Replace(callFrame, `"name"`, `"_meta":{"`+mcpwire.MetaRevision+`":"`+modern+`","`+mcpwire.MetaCapabilities+`":{}},"name"`, 1),
		asBuyer("POST /mcp", mcpwire.HeaderRevision, modern, mcpwire.HeaderMethod, mcpwire.MethodCallTool, mcpwire.HeaderName, "shop__order"),
	}
	byBatch = door{"MCP batch", "[" + callFrame + "]", func(tr *trial) (string, []string) {
		session := mcptest.Connect(tr.t, tr.url+"/mcp", tr.buyer.key, mcpwire.March2025).Header.Get(mcpwire.HeaderSession)
		return asBuyer("POST /mcp", mcpwire.HeaderSession, session)(tr)
	}}
	byOldSSE = door{"old SSE", callFrame, func(tr *trial) (string, []string) {
		response, err := tr.request("GET /sse", nil, bearer(tr.buyer.key)...)
		check(tr.t, err)
		tr.t.Cleanup(func() { _ = response.Body.Close() })
		address, err := mcpwire.NewEventReader(response.Body, 1<<10).Endpoint()
		check(tr.t, err)
		return asBuyer("POST /sse" + address.String())(tr)
	}}
	byOpening    = door{"opening", `{"context":…}`, asBuyer("POST /api/v1/conversations")}
	byInitialize = door{"initialize", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + legacy + `","capabilities":…}}`, asBuyer("POST /mcp")}
	byChat       = door{"chat", `{"messages":[{"role":"user","content":"Order it."}],"metadata":…}`, func(tr *trial) (string, []string) {
		tr.host()
		return asBuyer("POST /v1/chat/completions")(tr)
	}}
	byManagement = door{"management", `{"tool":"shop/order","arguments":…}`, asAdmin("POST /api/v1/calls")}
	byAdminMCP   = door{"admin MCP", callFrame, asAdmin("POST /admin/mcp")}
)

func (d door) String() string { return d.name }

func bearer(key string) []string { return []string{"Authorization", "Bearer " + key} }

func asBuyer(route string, header ...string) func(*trial) (string, []string) {
	return func(tr *trial) (string, []string) { return route, append(bearer(tr.buyer.key), header...) }
}

func asAdmin(route string) func(*trial) (string, []string) {
	return func(*trial) (string, []string) { return route, bearer(adminKey) }
}

// through returns a function that sends whole bodies, from any goroutine. That returns the reply, or what went wrong.
func (tr *trial) through(d door, more ...string) func(body io.Reader) string {
	route, header := d.open(tr)
	header = append(header, more...)
	return func(body io.Reader) string {
		response, err := tr.request(route, body, header...)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		reply, _ := io.ReadAll(response.Body) // a part lacks what the test looks for
		return response.Status + " " + string(reply)
	}
}

// order makes a call with no arguments.
func (tr *trial) order(d door, header ...string) string { return tr.through(d, header...)(d.empty()) }

func (d door) empty() io.Reader { return within(d.frame, strings.NewReader("{}")) }

func (tr *trial) request(route string, body io.Reader, header ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(tr.t.Context(), method, tr.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + mcpwire.EventStream}}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return tr.client.Do(request)
}

// host gives the buyer a model, which orders once and repeats the result.
func (tr *trial) host() {
	model := llmtest.New(tr.t, config.ProviderOpenAI, llmtest.Call("shop__order", "{}"), llmtest.Compute(func(r llmtest.Request) llmtest.Turn {
		return llmtest.Say(r.Last().Text)
	}))
	tr.manage("PUT /models/brain", object{"provider": config.ProviderOpenAI, "url": model.URL, "model": llmtest.ModelName, "tool_calling": true}, nil)
	tr.manage("PUT /agents/buyer", object{"model": "brain", "grants": object{"shop/*": "allow"}}, nil)
}

// callers is how many make the requests of a flood.
const callers = 16

// flood makes so many requests, and counts the replies by the first of the texts that they hold. One that holds none counts as itself.
func flood(requests, atOnce int, request func() string, texts ...string) map[string]int {
	var (
		made    atomic.Int64
		running sync.WaitGroup
		mu      sync.Mutex
		counts  = map[string]int{}
	)
	for range atOnce {
		running.Go(func() {
			for made.Add(1) <= int64(requests) {
				reply := request()
				if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(reply, text) }); i >= 0 {
					reply = texts[i]
				}
				mu.Lock()
				counts[reply]++
				mu.Unlock()
			}
		})
	}
	running.Wait()
	return counts
}
