package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/tool"
)

// Check probes the server and rereads its catalog now. It returns how long the
// probe took.
func (c *Connection) Check(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	if guard, ok := c.Source.(tool.LoginGuard); ok {
		guard.RetryLogin()
	}
	latency, err := c.check(ctx, c.probe, true)
	if c.builtIn != nil {
		return latency, err
	}
	c.saveHealth(ctx)
	if err == nil {
		c.RereadShelf(ctx)
	}
	return latency, err
}

// patience lengthens a wait to that of a call, for a 1C base: its first answer
// after a rest takes over 30 s.
func (c *Connection) patience(usual config.Duration) config.Duration {
	snapshot := c.catalog.Snapshot()
	if server := snapshot.Servers[c.endpoint.Server]; server != nil && c.endpoint.Kind == config.Kind1C {
		return max(usual, snapshot.CallTimeout(server))
	}
	return usual
}

func (c *Connection) check(ctx context.Context, probe func(context.Context) (time.Time, error), reread bool) (time.Duration, error) {
	began, err := probe(ctx)
	latency := time.Since(began)

	// With tools to serve, an answer is enough. With none, so that "online"
	// never means "nothing to call yet", the catalog must be read first.
	serving := err == nil && c.hasTools()
	reading, stop := c.health.untilLost(ctx) // one that hung would keep every probe from finding the server back
	defer stop()
	if serving {
		c.answered()
	}
	if err == nil && (reread || c.discovery.stale.Load()) {
		err = c.discover(reading)
	}
	switch {
	case ctx.Err() != nil:
		return latency, ctx.Err()
	case err == nil:
		c.answered()
		return latency, nil
	case serving:
		c.health.warn("its tools could not be reread: " + c.Explain(err))
	default:
		c.failed(began, err)
	}
	return latency, errors.New(c.Explain(err))
}

func (c *Connection) probe(ctx context.Context) (began time.Time, _ error) {
	began, timeout := time.Now(), c.patience(c.catalog.Limits().ProbeTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout.Std(), fmt.Errorf("it did not answer within %v", timeout))
	defer cancel()
	return began, c.Source.Probe(ctx)
}
