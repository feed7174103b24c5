package cli

import (
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

func TestACallsTimeLeavesOutTheWaitForAPerson(t *testing.T) {
	decided := time.Now()
	finished := decided.Add(20 * time.Millisecond)
	for want, c := range map[string]admin.Call{
		"60.0 s":  {Status: tool.OK},
		"20.0 ms": {Status: tool.OK, DecidedAt: &decided},
		"-":       {Status: tool.Rejected, DecidedAt: &decided},
	} {
		c.FinishedAt, c.DurationMS = &finished, 60_000
		if got := took(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
