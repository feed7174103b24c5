package store

import "time"

// maxUnsummarised bounds how many calls a trend reads from the log itself.
const maxUnsummarised = 3000

// A Trend is the figures of calls by the [Slot] in which they started.
type Trend struct {
	// Slots has them by their beginning, in UTC.
	Slots map[time.Time]Figures
	// Reaches is zero unless the calls since then are still to be summarised.
	Reaches time.Time
}

// Trend follows [CallFilter.Summarised]. The period is taken in whole slots.
func (tx *Tx) Trend(f CallFilter) (Trend, error) {
	until, err := tx.summarisedUntil()
	if err != nil {
		return Trend{}, err
	}
	trend, recent := Trend{Slots: map[time.Time]Figures{}}, f.Summarised()
	end, err := tx.startAfter(until, maxUnsummarised)
	if err != nil {
		return Trend{}, err
	}
	if recent.Since, recent.Until = until, (time.Time{}); end != nil {
		trend.Reaches, recent.Until = *end, *end
	}
	unstored, err := tx.summarise(recent, promptWithin)
	if err != nil {
		return Trend{}, err
	}
	summaries, err := list(tx, (*summary).columns, `SELECT slot, first_at, last_at, calls, errors, answered, took, slowest
		FROM call_summaries WHERE subject = $1 AND slot >= $2`, f.subject(), slotOf(f.Since))
	for key, s := range unstored {
		if key.subject == f.subject() && key.slot >= slotOf(f.Since) {
			summaries = append(summaries, s)
		}
	}
	for _, s := range summaries {
		if start := time.UnixMicro(s.slot * Slot.Microseconds()).UTC(); f.Until.IsZero() || start.Before(f.Until) {
			figures := trend.Slots[start]
			figures.Add(Figures{s.calls, s.errors, s.answered, time.Duration(s.took) * time.Microsecond, time.Duration(s.slowest) * time.Microsecond})
			trend.Slots[start] = figures
		}
	}
	return trend, err
}
