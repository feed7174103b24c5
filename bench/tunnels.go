package main

import (
	"context"
	"errors"
	"time"
)

// tunnelsScenario measures idle connectors on one gateway with SQLite, and their return after its restart.
func tunnelsScenario() scenario { return scenario{cases: []string{"tunnels"}, measure: measureTunnels} }

func measureTunnels(ctx context.Context, r *rig, o options) (string, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream"))
	if err != nil {
		return "", err
	}
	g, err := r.startGateway(ctx, "version: 1")
	if err != nil {
		return "", err
	}
	c := &fleet{}
	if err := c.register(ctx, g, o.tunnels); err != nil {
		return "", err
	}
	hangUp, err := c.dial(ctx, g, upstream.url+"/mcp")
	if err != nil {
		return "", err
	}
	defer hangUp()
	if err := c.awaitLogged(ctx, g, "tools changed"); err != nil {
		return "", err
	}
	time.Sleep(10 * o.duration)
	idle := g.usage()
	if err := c.await(ctx, g); err != nil {
		return "", err
	}
	comeback, err := timed(func() error {
		if _, err := g.restart(ctx, r); err != nil {
			return err
		}
		c.leadTo(g)
		return errors.Join(c.awaitLogged(ctx, g, connected), c.await(ctx, g))
	})
	return table(
		[]string{whole(o.tunnels) + " idle tunnels", "MiB", "Seconds from a restart's signal until all are online"},
		[][]string{{"Two tools each", whole(idle.residentMiB), whole(comeback.Seconds())}},
	), err
}
