package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	decisionsPerRound = 40
	// settle lets a caller whose call is stored begin to wait, so that it must be woken.
	settle = 5 * time.Millisecond
)

// A verdict is a kind of decision, and a row of the table.
type verdict struct {
	action, title string
	// code and status are what the caller must get.
	code   int
	status string
	millis []float64
}

func (c crowd) measureWaking(ctx context.Context, _ *rig, o options) (string, error) {
	log.Print("waking held callers")
	verdicts := []*verdict{
		{action: "approve", title: "Approve, with the tool's run", code: http.StatusOK, status: "ok"},
		{action: "reject", title: "Reject", code: http.StatusForbidden, status: "rejected"},
	}
	for n := range o.rounds * decisionsPerRound {
		for _, v := range verdicts {
			took, err := c.wake(ctx, v, fmt.Sprint(v.action, "-", n))
			if err != nil {
				return "", fmt.Errorf("%s a held call: %w", v.action, err)
			}
			v.millis = append(v.millis, 1e3*took.Seconds())
		}
	}
	var rows [][]string
	for _, v := range verdicts {
		rows = append(rows, []string{v.title, whole(len(v.millis)), fmt.Sprintf("%.1f", median(v.millis)), fmt.Sprintf("%.1f", slices.Max(v.millis))})
	}
	return table([]string{"From the decision to the held caller's answer", "Decisions", "Median ms", "Worst ms"}, rows), nil
}

// wake times one decision, from before it is sent until the caller has read its answer.
func (c crowd) wake(ctx context.Context, v *verdict, conversation string) (time.Duration, error) {
	var decided, woken time.Time
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		status, err := c.write(ctx, c.heldKey, conversation, v.code)
		woken = time.Now()
		if err == nil && status != v.status {
			err = fmt.Errorf("the caller was told %s, not %s", status, v.status)
		}
		return err
	})
	group.Go(func() error {
		var shown struct {
			Items []struct {
				ID string `json:"id"`
			} `json:"items"`
		}
		for len(shown.Items) == 0 {
			if err := c.gateway.get(ctx, "/approvals?agent=held", &shown); err != nil {
				return err
			}
			time.Sleep(settle)
		}
		decided = time.Now()
		return c.gateway.request(ctx, c.gateway.adminKey, "POST /approvals/"+shown.Items[0].ID+"/"+v.action, "", http.StatusOK, &struct{}{})
	})
	err := group.Wait()
	return woken.Sub(decided), err
}
