//go:build unix

package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/tool"
)

// shortestTimeout is how soon the least patient clients give up.
const shortestTimeout = 5 * time.Second

func TestTypeScriptClientsGetThroughApprovals(t *testing.T) {
	t.Parallel()
	const booking = `{"type":"object","properties":{"booking":{"type":"string"}},"required":["booking"]}`

	// These mostly wait, so they run together whatever -parallel says.
	var clients sync.WaitGroup
	defer clients.Wait()
	for _, s := range slices.DeleteFunc(officialClients(), func(s sdk) bool { return s.library == "go" }) {
		clients.Go(func() {
			t.Run(s.String(), func(t *testing.T) {
				d := desk{gateway: startGateway(t)}
				d.gateway.setLimits(object{"keep_alive": "1s"}) // so that a long wait is a stream, and a short one is not
				d.server = mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{
					{Name: "cancel", Members: `{"inputSchema":` + booking + `,"outputSchema":` + booking + `}`},
				}})
				d.gateway.addServer("schedule", object{"url": d.server.URL, "prefix": ""})
				to := d.gateway.addConfirmedAgent("reception", "schedule/cancel", "").endpoint()
				to.Conversation = "call-17"
				d.client = s.connect(newMachine(t), to)
				// A client checks results against the schemas that it has listed.
				equal(t, "tools", slices.Sorted(slices.Values(d.tools())), []string{"cancel", tool.WaitFunction})
				d.getsThroughApprovals()
			})
		})
	}
}

// A desk is one client with a gateway and a server of its own.
type desk struct {
	client
	gateway *gateway
	server  *mcptest.Server
}

func (d desk) getsThroughApprovals() {
	d.approvedMeanwhile("quick", "cancel", object{"booking": "quick"})

	ctx, cancel := context.WithTimeout(d.t.Context(), shortestTimeout)
	defer cancel()
	if _, err := d.callTool(ctx, "cancel", object{"booking": "given up"}); err == nil || ctx.Err() == nil {
		d.t.Fatalf("the client did not have to give up: %v", err)
	}

	d.gateway.setHold("reception", "schedule/cancel", "200ms")
	waited, repeated, joined := d.pends("waited"), d.pends("repeated"), d.pends("joined")
	equal(d.t, "the id of a repeat", d.pends("joined"), joined)
	equal(d.t, "the id of a repeat", d.pends("repeated"), repeated)
	d.gateway.setHold("reception", "schedule/cancel", "")

	d.approvedMeanwhile("waited", tool.WaitFunction, object{"call_id": waited})
	d.approvedMeanwhile("joined", "cancel", object{"booking": "joined"})
	for _, booking := range []string{"repeated", "given up"} {
		d.approve(booking)
		result, err := d.try("cancel", object{"booking": booking})
		d.succeeded(booking, result, err)
	}

	var ran []string
	for _, request := range d.server.Calls() {
		ran = append(ran, request.Params.Object("arguments").Text("booking"))
	}
	equal(d.t, "the tool's record", ran, []string{"quick", "waited", "joined", "repeated", "given up"})
	equal(d.t, "calls in the log", len(d.gateway.log("")), len(ran))
}

// approvedMeanwhile checks that one request brings the booking's result.
func (d desk) approvedMeanwhile(booking, function string, arguments object) {
	d.t.Helper()
	var result *mcp.CallToolResult
	failed := make(chan error, 1)
	go func() {
		var err error
		result, err = d.try(function, arguments)
		failed <- err
	}()
	d.approve(booking)
	err := receive(d.t, "the answer", failed)
	d.succeeded(booking, result, err)
}

// pends makes a call that nobody decides in time, and returns its id.
func (d desk) pends(booking string) string {
	d.t.Helper()
	result, err := d.try("cancel", object{"booking": booking})
	check(d.t, err)
	meta, _ := result.Meta["dev.toolgate/outcome"].(object)
	equal(d.t, "isError, status and data", []any{result.IsError, meta["status"], result.StructuredContent}, []any{true, string(tool.Pending), nil})
	id := fmt.Sprint(meta["call_id"])
	contains(d.t, textOf(result), "has not run", tool.WaitFunction, id)
	return id
}

func (d desk) approve(booking string) {
	d.t.Helper()
	eventually(d.t, booking+" is shown and approved", func() bool {
		shown, err := d.gateway.pending()
		check(d.t, err)
		i := slices.IndexFunc(shown, func(a admin.Approval) bool { return string(a.Arguments) == fmt.Sprintf(`{"booking":%q}`, booking) })
		if i < 0 {
			return false
		}
		decision, err := d.gateway.approve(shown[i].ID)
		check(d.t, err)
		equal(d.t, "the outcome of "+booking, decision.Status, tool.OK)
		return true
	})
}

func (d desk) succeeded(booking string, result *mcp.CallToolResult, err error) {
	d.t.Helper()
	check(d.t, err)
	equal(d.t, "isError and data of "+textOf(result), []any{result.IsError, result.StructuredContent}, []any{false, object{"booking": booking}})
}
