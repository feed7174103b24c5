package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/secret"
)

const (
	busyClients = 32
	// brief divides a round's duration for the warm-up and for the lone client.
	brief = 4

	smallPayload = 100
	largePayload = 64 << 10
)

const callsConfig = `version: 1
servers:
  direct: {url: %q}
  tunnel: {transport: tunnel, token: %q}
agents:
  bench:
    key: %q
    grants: {direct/*: allow, tunnel/*: allow}
`

// callsScenario measures tool calls through the gateway and through a bare proxy.
func callsScenario() scenario {
	return scenario{cases: []string{"small", "write", "tunnel", "large"}, measure: measureCalls}
}

// A lane is one way to the upstream, and a row of the table.
type lane struct {
	name, title string
	traffic     traffic
	through     []*process
	baseline    *lane // nil for a baseline
	// meanwhile, if set, runs beside each spell of traffic.
	meanwhile func(ctx context.Context, done <-chan struct{}) error

	// One figure a round:
	rates, p50s []float64
	cpuMicros   [][]float64 // by process
	answered    int
}

func measureCalls(ctx context.Context, r *rig, o options) (string, error) {
	g, lanes, err := layLanes(ctx, r, o.times)
	if err != nil {
		return "", err
	}
	idle := g.usage()
	lanes = chosenLanes(lanes, o)
	if err := runRounds(ctx, r, lanes, o); err != nil {
		return "", err
	}
	peak := g.usage()
	logged, err := checkLog(ctx, g, lanes, "direct", "tunnel")
	if err != nil {
		return "", err
	}

	var rows [][]string
	for _, l := range lanes {
		rows = append(rows, l.row())
	}
	headings := []string{"Case", "Calls a second", "Ratio to bare (range)", "CPU µs a call", "p50 µs, one client"}
	return fmt.Sprintf("Medians of %d interleaved rounds of %v, at %d clients, with key, grants, validation and log on.\n\n%s\n"+
		"Gateway memory: %s MiB idle, %s MiB at its peak. Every reply was verified, and the log holds all %s calls.\n",
		o.rounds, o.duration, busyClients, table(headings, rows),
		whole(idle.residentMiB), whole(peak.peakMiB), whole(logged)), nil
}

func layLanes(ctx context.Context, r *rig, times int) (*gateway, []*lane, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream"))
	if err != nil {
		return nil, nil, err
	}
	bare, err := r.serve(ctx, r.command(ctx, "bare", "-to", upstream.url))
	if err != nil {
		return nil, nil, err
	}
	endpoint, token, key := upstream.url+"/mcp", secret.NewToken("tg_"), secret.NewToken("tg_")
	g, err := r.startGateway(ctx, fmt.Sprintf(callsConfig, endpoint, token, key))
	if err != nil {
		return nil, nil, err
	}
	connector, err := r.startConnector(ctx, g.url, token, endpoint)
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(g.awaitTools(ctx, "direct"), g.awaitTools(ctx, "tunnel")); err != nil {
		return nil, nil, err
	}

	proxied := func(payload int) *lane {
		return &lane{title: sizeOf(payload) + ", bare proxy", traffic: traffic{url: bare.url + "/mcp", tool: "echo", payload: payload}, through: []*process{bare}}
	}
	gated := func(name, title, function string, baseline *lane, beyond ...*process) *lane {
		return &lane{
			name: name, title: sizeOf(baseline.traffic.payload) + ", " + title, baseline: baseline,
			traffic: traffic{url: g.url + "/mcp", key: key, tool: function, payload: baseline.traffic.payload},
			through: append([]*process{g.process}, beyond...),
		}
	}
	small, large := proxied(times*smallPayload), proxied(times*largePayload)
	return g, []*lane{
		gated("small", "direct", "direct__echo", small),
		gated("write", "direct, a tool that changes data", "direct__write", small),
		gated("tunnel", "tunnel (CPU: gateway + connector)", "tunnel__echo", small, connector),
		gated("large", "direct", "direct__echo", large),
	}, nil
}

// chosenLanes returns the lanes that the options name, each after its baseline.
func chosenLanes(all []*lane, o options) (lanes []*lane) {
	for _, l := range all {
		if !o.wants(l.name) {
			continue
		}
		if !slices.Contains(lanes, l.baseline) {
			lanes = append(lanes, l.baseline)
		}
		lanes = append(lanes, l)
	}
	return lanes
}

// runRounds gives the lanes turns, so that a slow spell of the machine falls on
// them all, and reverses their order each round, so that none always follows another.
func runRounds(ctx context.Context, r *rig, lanes []*lane, o options) error {
	log.Print("warming up")
	for _, l := range lanes {
		if _, err := l.send(ctx, r, busyClients, o.duration/brief); err != nil {
			return err
		}
		l.cpuMicros = make([][]float64, len(l.through))
	}
	turns := slices.Clone(lanes)
	for round := range o.rounds {
		log.Printf("round %d of %d", round+1, o.rounds)
		for _, l := range turns {
			if err := l.measure(ctx, r, o.duration); err != nil {
				return err
			}
		}
		slices.Reverse(turns)
	}
	return nil
}

func (l *lane) measure(ctx context.Context, r *rig, duration time.Duration) error {
	var before []usage
	for _, p := range l.through {
		before = append(before, p.usage())
	}
	busy, err := l.send(ctx, r, busyClients, duration)
	if err != nil {
		return err
	}
	for i, p := range l.through {
		l.cpuMicros[i] = append(l.cpuMicros[i], 1e6*(p.usage().cpuSeconds-before[i].cpuSeconds)/float64(busy.Calls))
	}
	alone, err := l.send(ctx, r, 1, duration/brief)
	l.rates, l.p50s = append(l.rates, float64(busy.Calls)/busy.Seconds), append(l.p50s, alone.P50Micros)
	return err
}

func (l *lane) send(ctx context.Context, r *rig, clients int, duration time.Duration) (sample, error) {
	var beside errgroup.Group
	done := make(chan struct{})
	if l.meanwhile != nil {
		beside.Go(func() error { return l.meanwhile(ctx, done) })
	}
	s, err := r.send(ctx, l.traffic, clients, duration)
	close(done)
	if err := errors.Join(err, beside.Wait()); err != nil {
		return s, fmt.Errorf("%s: %w", l.title, err)
	}
	l.answered += s.Calls
	return s, nil
}

// checkLog returns how many calls the gateway answered, if it logged exactly those.
func checkLog(ctx context.Context, g *gateway, lanes []*lane, servers ...string) (total int, _ error) {
	answered := map[string]int{}
	for _, l := range lanes {
		if l.baseline != nil {
			answered[l.traffic.tool] += l.answered
			total += l.answered
		}
	}
	logged, err := g.loggedCalls(ctx, servers...)
	if err == nil && !maps.Equal(logged, answered) {
		err = fmt.Errorf("the gateway answered %v, but its log holds %v", answered, logged)
	}
	return total, err
}

func (l *lane) row() []string {
	var cpu []string
	for _, rounds := range l.cpuMicros {
		cpu = append(cpu, whole(median(rounds)))
	}
	return []string{l.title, whole(median(l.rates)), l.ratio(), strings.Join(cpu, " + "), whole(median(l.p50s))}
}

// ratio compares the medians, and adds the lowest and highest ratio of one round.
func (l *lane) ratio() string {
	if l.baseline == nil {
		return "1"
	}
	var ratios []float64
	for round, rate := range l.rates {
		ratios = append(ratios, rate/l.baseline.rates[round])
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f)", median(l.rates)/median(l.baseline.rates), slices.Min(ratios), slices.Max(ratios))
}
