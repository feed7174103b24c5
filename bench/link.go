package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/secret"
)

const (
	// hugeMiB is the usual result_size limit, under which a result leaves room for its envelope.
	hugeMiB, envelope = 16, 1 << 10
	roundTrip         = 50 * time.Millisecond
)

const linkConfig = `version: 1
settings: {limits: {result_size: %dMiB}}
servers:
  near: {transport: tunnel, token: %q}
  far: {transport: tunnel, token: %q}
agents:
  bench: {key: %q, grants: {near/*: allow, far/*: allow}}
`

// linkScenario times calls through a tunnel that is busy with large results, and through one that is far away.
func linkScenario() scenario { return scenario{cases: []string{"link"}, measure: measureLink} }

func measureLink(ctx context.Context, r *rig, o options) (string, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream"))
	if err != nil {
		return "", err
	}
	near, far, key := secret.NewToken("tg_"), secret.NewToken("tg_"), secret.NewToken("tg_")
	g, err := r.startGateway(ctx, fmt.Sprintf(linkConfig, o.times*hugeMiB, near, far, key))
	if err != nil {
		return "", err
	}
	distant, err := r.delay(ctx, g.url, roundTrip/2)
	if err != nil {
		return "", err
	}
	for token, url := range map[string]string{near: g.url, far: distant} {
		if _, err := r.startConnector(ctx, url, token, upstream.url+"/mcp"); err != nil {
			return "", err
		}
	}
	if err := errors.Join(g.awaitTools(ctx, "near"), g.awaitTools(ctx, "far")); err != nil {
		return "", err
	}

	huge, hugeResult := fmt.Sprint(o.times*hugeMiB, " MiB"), o.times*hugeMiB<<20-envelope
	var rows [][]string
	for _, c := range []struct {
		title, server string
		padding       int
		besideHuge    bool
	}{
		{"100 B", "near", 0, false},
		{"100 B, beside large results", "near", 0, true},
		{huge, "near", hugeResult, false},
		{fmt.Sprintf("100 B, %v away", roundTrip), "far", 0, false},
		{fmt.Sprintf("100 B, %v away, beside large results", roundTrip), "far", 0, true},
		{fmt.Sprintf("%s, %v away", huge, roundTrip), "far", hugeResult, false},
	} {
		var beside errgroup.Group
		if c.besideHuge {
			beside.Go(func() error {
				_, err := g.echoFor(ctx, o.duration, key, c.server, hugeResult)
				return err
			})
		}
		millis, err := g.echoFor(ctx, o.duration, key, c.server, c.padding)
		if err := errors.Join(err, beside.Wait()); err != nil {
			return "", fmt.Errorf("%s: %w", c.title, err)
		}
		rows = append(rows, latencyRow(c.title, millis))
	}
	return table([]string{"Through a tunnel, one at a time", "Number", "Median ms", "p99 ms", "Worst ms"}, rows), nil
}

// echoFor makes one call after another, and returns the milliseconds of each.
func (g *gateway) echoFor(ctx context.Context, duration time.Duration, key, server string, padding int) (millis []float64, _ error) {
	for began := time.Now(); len(millis) == 0 || time.Since(began) < duration; {
		var answer struct {
			Text string `json:"text"`
		}
		text := fmt.Sprintf("%0*d", smallPayload, time.Now().UnixNano())
		took, err := timed(func() error {
			return g.request(ctx, key, "POST /tools/"+server+"__echo", fmt.Sprintf(`{"text":%q,"padding":%d}`, text, padding), http.StatusOK, &answer)
		})
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(answer.Text, text+strings.Repeat(".", min(padding, smallPayload))) {
			return nil, fmt.Errorf("%s answered %.200q to %q", server, answer.Text, text)
		}
		millis = append(millis, 1e3*took.Seconds())
	}
	return millis, nil
}
