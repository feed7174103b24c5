package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/clock"
	"toolgate/internal/secret"
)

const (
	steadyCallers = 8
	// steadyPause makes 1,000 calls a second.
	steadyPause = steadyCallers * time.Millisecond
)

const steadyConfig = `version: 1
servers:
  direct: {url: %q}
agents:
  steady: {key: %q, grants: {direct/*: allow}}
`

// A steadyLoad calls a gateway at a fixed pace.
type steadyLoad struct {
	gateway  *gateway
	key      string
	answered atomic.Int64
}

// startSteadyLoad starts a gateway with a large log, and warms it up.
func startSteadyLoad(ctx context.Context, r *rig, o options) (*steadyLoad, error) {
	upstream, err := r.serve(ctx, r.command(ctx, "upstream"))
	if err != nil {
		return nil, err
	}
	load := &steadyLoad{key: secret.NewToken("tg_")}
	if load.gateway, err = (crowd{config: fmt.Sprintf(steadyConfig, upstream.url+"/mcp", load.key)}).startGateway(ctx, r); err != nil {
		return nil, err
	}
	if _, err := seedLog(ctx, load.gateway.database, o); err != nil {
		return nil, err
	}
	_, err = load.during(ctx, func() error { return sleep(ctx, o.duration) })
	return load, err
}

// during returns the milliseconds of each call that began while work ran.
func (l *steadyLoad) during(ctx context.Context, work func() error) ([]float64, error) {
	millis, done := make([][]float64, steadyCallers), make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	for caller := range steadyCallers {
		group.Go(func() error {
			pace := time.NewTicker(steadyPause)
			defer pace.Stop()
			for {
				began := time.Now()
				if err := l.call(ctx, []string{"direct__echo", "direct__write"}[caller%2]); err != nil {
					return err
				}
				millis[caller] = append(millis[caller], 1e3*time.Since(began).Seconds())
				select {
				case <-pace.C:
				case <-done:
					return nil
				}
			}
		})
	}
	err := work()
	close(done)
	err = errors.Join(err, group.Wait())
	return slices.Concat(millis...), err
}

// call fails unless the answer is the echo of this very call.
func (l *steadyLoad) call(ctx context.Context, function string) error {
	var answer struct {
		Text string `json:"text"`
	}
	text := fmt.Sprintf("%0*d", smallPayload, l.answered.Add(1))
	err := l.gateway.request(ctx, l.key, "POST /tools/"+function, fmt.Sprintf(`{"text":%q}`, text), http.StatusOK, &answer)
	if err == nil && answer.Text != text {
		err = fmt.Errorf("%s answered %q to %q", function, answer.Text, text)
	}
	return err
}

func (l *steadyLoad) checkLog(ctx context.Context) error {
	logged, err := l.gateway.loggedCalls(ctx, "direct")
	if answered := int(l.answered.Load()); err == nil && logged["direct__echo"]+logged["direct__write"] != answered {
		err = fmt.Errorf("the gateway answered %d calls, but its log holds %v", answered, logged)
	}
	return err
}

func sleep(ctx context.Context, duration time.Duration) error {
	clock.Sleep(ctx, duration)
	return ctx.Err()
}

func latencyRow(title string, millis []float64) []string {
	return []string{title, whole(len(millis)), percentile(millis, 50), percentile(millis, 99), percentile(millis, 100)}
}
