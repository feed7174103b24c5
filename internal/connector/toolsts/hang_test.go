package toolsts_test

import (
	"context"
	"io"
	"log/slog"
	"testing"
	"time"

	"toolgate/internal/connector/stdio"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func TestToolsThatBlockForGoodAreRestarted(t *testing.T) {
	onEachRuntime(t, func(t *testing.T, runtime string) {
		t.Parallel() // it waits out the stall limit
		program := open(t, runtime, project(t, files{"tools.ts": header +
			`export default tool("block", {}, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0))`}))
		server := stdio.NewSupervisor(stdio.Options{
			Command:    func() ([]string, error) { return program.Command(), nil },
			MaxMessage: stdio.DefaultMaxMessage, StallLimit: time.Second, Output: io.Discard, Log: slog.New(slog.DiscardHandler),
		})
		ctx, stop := context.WithTimeout(t.Context(), hangLimit)
		ran := make(chan error, 1)
		go func() { ran <- server.Run(ctx) }()
		defer func() { stop(); must(t, <-ran) }()

		ask := func(waiting context.Context, request mcpwire.Message) string {
			child, down := server.Acquire(ctx)
			if down != nil {
				t.Fatal(down)
			}
			defer child.Release()
			call, unsent := child.Send(ctx, request)
			if unsent != nil {
				t.Fatal(unsent)
			}
			reply, _ := call.Wait(waiting, nil)
			return string(reply.Encode())
		}
		ask(ctx, mcpwire.Message{Method: mcpwire.MethodPing}) // the start must not use up the deadline
		deadline, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		ask(deadline, mcpwire.Message{Method: mcpwire.MethodCallTool, Params: rawjson.Members([]byte(`{"name":"block"}`))})
		contains(t, ask(ctx, mcpwire.Message{Method: mcpwire.MethodPing}), "answered nothing for 1s")
		contains(t, ask(ctx, mcpwire.Message{Method: mcpwire.MethodPing}), `"result":{}`)
	})
}
