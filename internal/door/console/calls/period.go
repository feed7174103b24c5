package calls

import (
	"time"

	"toolgate/internal/store"
)

// wholeLog is the period that leaves out no call. Its chart is that of 30 days.
const wholeLog = "all"

const day = 24 * time.Hour

// A period is the latest bars of the chart, of which the last is under way.
type period struct {
	name string
	bars int
	step time.Duration
	// labelEvery counts the bars from one label of the axis to the next.
	labelEvery int
}

func periods() []period {
	return []period{
		{wholeLog, 30, day, 7}, {"6h", 24, store.Slot, 4}, {"24h", 24, time.Hour, 4}, {"7d", 7, day, 2}, {"30d", 30, day, 7},
	}
}

// edges returns when each bar begins, by the clock of now's zone.
func (p period) edges(now time.Time) []time.Time {
	edges := make([]time.Time, p.bars)
	_, offset := now.Zone()
	east := time.Duration(offset) * time.Second
	for i := range edges {
		if back := p.bars - 1 - i; p.step == day { // not every day has 24 hours
			edges[i] = time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location())
		} else {
			edges[i] = now.Add(east).Truncate(p.step).Add(-east - time.Duration(back)*p.step)
		}
	}
	return edges
}
