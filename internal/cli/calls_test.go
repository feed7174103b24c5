package cli

import (
	"testing"
	"time"

	"toolgate/internal/call"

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

func TestACallThatIsDeniedWhileItWaitsHasNoTime(t *testing.T) {
	now := time.Now()
	for _, test := range []struct {
		call admin.Call
		want string
	}{
		{admin.Call{Reason: "The owner's rules do not allow this call."}, "0.5 ms"},
		{admin.Call{Reason: call.Orphaned}, "-"},
		{admin.Call{DecidedBy: "desk@example.com", DecidedAt: &now}, "-"},
	} {
		test.call.Status, test.call.FinishedAt, test.call.DurationMS = tool.Denied, &now, 0.5
		if got := took(test.call); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
