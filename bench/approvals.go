package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/clock"
	"toolgate/internal/secret"
)

const (
	// waitingAgents share the waiting calls. The first also makes the other calls.
	waitingAgents = 20
	fillers       = 8
)

const approvalsConfig = `version: 1
servers:
  direct: {url: %q}
agents:
  held: {key: %q, hold: 1m, grants: {direct/write: confirm}}
`

const waitingAgentConfig = "  agent-%d: {key: %q, hold: 0s, grants: {direct/echo: allow, direct/write: confirm}}\n"

// approvalsScenario measures what waiting calls cost the others, and how soon a
// decision reaches a held caller.
func approvalsScenario() scenario {
	return scenario{cases: []string{"waiting", "wake"}, measure: measureApprovals}
}

// A crowd is the calls that wait in a gateway, and the keys of its agents.
type crowd struct {
	gateway *gateway
	config  string
	heldKey string
	keys    []string
}

func measureApprovals(ctx context.Context, r *rig, o options) (string, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream"))
	if err != nil {
		return "", err
	}
	c := crowd{heldKey: secret.NewToken("tg_")}
	c.config = fmt.Sprintf(approvalsConfig, upstream.url+"/mcp", c.heldKey)
	for n := range waitingAgents {
		c.keys = append(c.keys, secret.NewToken("tg_"))
		c.config += fmt.Sprintf(waitingAgentConfig, n, c.keys[n])
	}
	if c.gateway, err = c.startGateway(ctx, r); err != nil {
		return "", err
	}
	if err := c.gather(ctx, o.waiting); err != nil {
		return "", err
	}

	report := []string{fmt.Sprintf("With %s calls waiting across %d agents:\n", whole(o.waiting), waitingAgents)}
	for _, part := range []struct {
		name    string
		measure func(context.Context, *rig, options) (string, error)
	}{{"waiting", c.measureOthers}, {"wake", c.measureWaking}} {
		if o.wants(part.name) {
			figures, err := part.measure(ctx, r, o)
			if err != nil {
				return "", err
			}
			report = append(report, figures)
		}
	}
	return strings.Join(report, "\n"), c.check(ctx, o.waiting)
}

func (c crowd) startGateway(ctx context.Context, r *rig) (*gateway, error) {
	g, err := r.startGateway(ctx, c.config)
	if err != nil {
		return nil, err
	}
	return g, g.awaitTools(ctx, "direct")
}

// gather leaves calls waiting, each in a conversation of its own.
func (c crowd) gather(ctx context.Context, calls int) error {
	log.Printf("leaving %s calls waiting", whole(calls))
	group, ctx := errgroup.WithContext(ctx)
	for filler := range fillers {
		group.Go(func() error {
			for n := filler; n < calls; n += fillers {
				if _, err := c.write(ctx, c.keys[n%len(c.keys)], fmt.Sprint("waiting-", n), http.StatusAccepted); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// write calls the tool that needs approval, and returns the answer's status.
func (c crowd) write(ctx context.Context, key, conversation string, want int) (string, error) {
	var answer struct {
		Status string `json:"status"`
	}
	arguments := fmt.Sprintf(`{"text":"%*s"}`, smallPayload, conversation)
	err := c.gateway.request(ctx, key, "POST /tools/direct__write?conversation="+conversation, arguments, want, &answer)
	return answer.Status, err
}

func (c crowd) check(ctx context.Context, calls int) error {
	var attention struct {
		Pending int `json:"pending"`
	}
	err := c.gateway.get(ctx, "/attention", &attention)
	if err == nil && attention.Pending != calls {
		err = fmt.Errorf("%d calls were left waiting, but %d wait now", calls, attention.Pending)
	}
	return err
}

// measureOthers compares the crowded gateway with a twin in which nothing waits.
func (c crowd) measureOthers(ctx context.Context, r *rig, o options) (string, error) {
	twin, err := c.startGateway(ctx, r)
	if err != nil {
		return "", err
	}
	through := func(title string, g *gateway, baseline *lane) *lane {
		return &lane{title: title, baseline: baseline, through: []*process{g.process}, traffic: traffic{url: g.url + "/mcp", key: c.keys[0], tool: "direct__echo", payload: smallPayload}}
	}
	alone := through("100 B, none waiting", twin, nil)
	crowded := through("100 B, beside the waiting calls", c.gateway, alone)
	if err := runRounds(ctx, r, []*lane{alone, crowded}, o.finer()); err != nil {
		return "", err
	}
	if err := errors.Join(alone.checkLog(ctx, twin), crowded.checkLog(ctx, c.gateway)); err != nil {
		return "", err
	}

	// What the crowd costs at rest slows the twin's turns too, so the ratio hides it.
	before := c.gateway.usage()
	if !clock.Sleep(ctx, o.duration) {
		return "", ctx.Err()
	}
	after := c.gateway.usage()
	headings := []string{"Other calls", "Calls a second", "Ratio to none (range)", "CPU µs a call", "p50 µs, one client"}
	return fmt.Sprintf("%s\nAt rest the gateway takes %s ms of CPU a second, and %s MiB against %s MiB with none waiting.\n",
		table(headings, [][]string{alone.row(), crowded.row()}),
		whole(1e3*(after.cpuSeconds-before.cpuSeconds)/o.duration.Seconds()), whole(after.residentMiB), whole(twin.usage().residentMiB)), nil
}

// checkLog is for a lane that alone calls its tool in a gateway.
func (l *lane) checkLog(ctx context.Context, g *gateway) error {
	logged, err := g.loggedCalls(ctx, "direct")
	if err == nil && logged[l.traffic.tool] != l.answered {
		err = fmt.Errorf("%s: the gateway answered %d calls, but its log holds %v", l.title, l.answered, logged)
	}
	return err
}
