package bridge

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"toolgate/internal/connector/stdio"
	"toolgate/internal/mcpwire"
)

const (
	stdioSession = "stdio"
	// partingLimit is how long calls may go on once a stdio client has left.
	partingLimit = 5 * time.Second
)

// ServeStdio serves one client, until its input or ctx ends and its calls are
// over. A read of stdin cannot be interrupted, so one may outlast ctx.
func (b *Bridge) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	calls, cancelCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelCalls()
	client := &stdioClient{bridge: b, out: out}
	defer func() {
		b.Drain()
		defer time.AfterFunc(partingLimit, cancelCalls).Stop()
		client.work.Wait()
	}()

	lines, ended := make(chan stdio.Line), make(chan error, 1)
	go func() {
		ended <- stdio.ReadLines(in, b.options.MaxMessage, func(line stdio.Line) {
			select {
			case lines <- line:
			case <-ctx.Done():
			}
		})
	}()
	for {
		select {
		case line := <-lines:
			client.receive(calls, line)
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("read stdin: %w", err)
			}
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

type stdioClient struct {
	bridge    *Bridge
	work      sync.WaitGroup
	following bool

	mu  sync.Mutex
	out io.Writer
}

func (c *stdioClient) receive(ctx context.Context, line stdio.Line) {
	m, invalid := mcpwire.DecodeStrict(line.Data, maxDepth)
	if line.TooLong {
		invalid = c.bridge.tooLarge()
	}
	if invalid != nil {
		c.send(mcpwire.Message{ID: m.ID, Error: invalid})
		return
	}
	if m.Method == mcpwire.MethodInitialized && !c.following {
		c.following = true
		ready := make(chan struct{})
		c.work.Go(func() {
			c.bridge.follow(ctx, func() { close(ready) }, func(list stdio.List) { c.send(mcpwire.Message{Method: list.Notice()}) })
		})
		<-ready
	}
	if work := c.bridge.accept(ctx, stdioSession, true, m, c.send); work != nil {
		c.work.Go(work)
	}
}

func (c *stdioClient) send(m mcpwire.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.out.Write(append(m.Encode(), '\n')) // a client that has gone closes its input too
}
