package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"toolgate/internal/secret"
)

const toolsPerAgent = 10

// scaleScenario measures calls and the start in a large installation, beside an empty one.
func scaleScenario() scenario { return scenario{cases: []string{"scale"}, measure: measureScale} }

func measureScale(ctx context.Context, r *rig, o options) (string, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream", "-tools", fmt.Sprint(toolsPerServer)))
	if err != nil {
		return "", err
	}
	key := secret.NewToken("tg_")
	empty, err := crowd{config: scaleConfig(upstream.url+"/mcp", key, 0)}.startGateway(ctx, r)
	if err != nil {
		return "", err
	}
	large, err := crowd{config: scaleConfig(upstream.url+"/mcp", key, o.tools)}.startGateway(ctx, r)
	if err != nil {
		return "", err
	}
	o.servers = o.tools / toolsPerServer
	for n := range o.servers {
		if err := large.awaitTools(ctx, fmt.Sprint("server-", n)); err != nil {
			return "", err
		}
	}
	if _, err := seedLog(ctx, large.database, o); err != nil {
		return "", err
	}

	titles := []string{"100 B, with nothing else", fmt.Sprintf("100 B, with %s tools, %s agents and %s logged calls", whole(o.tools), whole(o.tools/toolsPerAgent), whole(o.logged))}
	var lanes []*lane
	var starts [][]string
	for i, g := range []*gateway{empty, large} {
		start, err := g.measureStart(ctx, r, o)
		if err != nil {
			return "", err
		}
		starts = append(starts, start)
		lanes = append(lanes, &lane{title: titles[i], traffic: traffic{url: g.url + "/mcp", key: key, tool: "direct__echo", payload: smallPayload}, through: []*process{g.process}})
	}
	lanes[1].baseline = lanes[0]
	if err := runRounds(ctx, r, lanes, o.finer()); err != nil {
		return "", err
	}
	if _, err := checkLog(ctx, large, lanes, "direct"); err != nil {
		return "", err
	}
	changes, err := measureChanges(ctx, &steadyLoad{gateway: large, key: key}, o)
	headings := []string{"Case", "Calls a second", "Ratio to empty (range)", "CPU µs a call", "p50 µs, one client", "Ready in ms", "Idle MiB"}
	return table(headings, [][]string{append(lanes[0].row(), starts[0]...), append(lanes[1].row(), starts[1]...)}) + "\n" + changes, err
}

// measureChanges times changes of one right, and the calls beside them.
func measureChanges(ctx context.Context, load *steadyLoad, o options) (string, error) {
	var changes []float64
	calls, err := load.during(ctx, func() error {
		for n := range 4 * o.rounds {
			right := fmt.Sprintf(`{"tool":"direct/echo","right":%q}`, []string{"allow", "deny"}[n%2])
			took, err := timed(func() error {
				return load.gateway.request(ctx, load.gateway.adminKey, "PATCH /agents/agent-0/grants", right, http.StatusOK, &struct{}{})
			})
			if err != nil {
				return err
			}
			changes = append(changes, 1e3*took.Seconds())
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return table([]string{"In the large installation", "Number", "Median ms", "p99 ms", "Worst ms"},
		[][]string{latencyRow("A change of one right", changes), latencyRow("A call beside those", calls)}), nil
}

// measureStart returns the median time of a start, and the memory at rest after it.
func (g *gateway) measureStart(ctx context.Context, r *rig, o options) ([]string, error) {
	var millis []float64
	for range o.rounds {
		took, err := g.restart(ctx, r)
		if err != nil {
			return nil, err
		}
		millis = append(millis, 1e3*took.Seconds())
	}
	err := g.awaitTools(ctx, "direct")
	time.Sleep(o.duration)
	return []string{whole(median(millis)), whole(g.usage().residentMiB)}, err
}

// scaleConfig has the server direct and the agent bench, besides so many tools. That agent may use them all.
func scaleConfig(upstream, key string, tools int) string {
	var servers, agents, grants strings.Builder
	for n := range tools / toolsPerServer {
		fmt.Fprintf(&servers, "  server-%d: {url: %q}\n", n, upstream)
		fmt.Fprintf(&grants, ", server-%d/*: allow", n)
	}
	for n := range tools / toolsPerAgent {
		fmt.Fprintf(&agents, "  agent-%d: {key: %q, grants: {server-%d/*: allow}}\n", n, secret.NewToken("tg_"), n%(tools/toolsPerServer))
	}
	return fmt.Sprintf("version: 1\nservers:\n  direct: {url: %q}\n%sagents:\n  bench: {key: %q, grants: {direct/*: allow%s}}\n%s", upstream, &servers, key, &grants, &agents)
}
