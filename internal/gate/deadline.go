package gate

import (
	"time"

	"toolgate/internal/config"
)

// LongestDeadline returns how long a call that is in flight, or is sent now, may take.
// A call keeps its deadline when its timeout is lowered or its server is removed.
func (g *Gate) LongestDeadline() config.Duration {
	snapshot := g.catalog.Snapshot()
	longest := snapshot.Settings.Limits.CallTimeout
	for _, s := range snapshot.Servers {
		longest = max(longest, snapshot.CallTimeout(s))
	}
	return max(longest, config.Duration(time.Until(time.Unix(g.lastDue.Load(), 0)).Round(time.Second)))
}

// noteDeadline counts in whole seconds, so that calls seldom write.
func (g *Gate) noteDeadline(timeout config.Duration) {
	due := time.Now().Add(timeout.Std()).Unix()
	for last := g.lastDue.Load(); last < due && !g.lastDue.CompareAndSwap(last, due); {
		last = g.lastDue.Load()
	}
}
