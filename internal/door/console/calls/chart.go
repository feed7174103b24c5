package calls

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/words"
	"toolgate/internal/store"
)

// A plot is drawn in percents across and in pixels down, so that it fits any
// width and its text keeps its size.
const (
	plotTop    = 20
	plotFloor  = 120
	plotHeight = 142
	// leastBar keeps one error among thousands of calls in sight.
	leastBar = 2
	barShare = 0.7
)

type chart struct {
	period period
	bars   []bar
	total  store.Figures
	trend  admin.CallTrend
}

type bar struct {
	store.Figures
	start time.Time
}

func newChart(p period, now time.Time, trend admin.CallTrend) chart {
	c := chart{period: p, trend: trend}
	for _, edge := range p.edges(now) {
		c.bars = append(c.bars, bar{start: edge})
	}
	for slot, figures := range trend.Slots {
		if after := sort.Search(len(c.bars), func(i int) bool { return c.bars[i].start.After(slot) }); after > 0 {
			c.bars[after-1].Add(figures)
			c.total.Add(figures)
		}
	}
	return c
}

func volume(f store.Figures) float64 { return float64(f.Calls) }

// latency is the mean, in milliseconds.
func latency(f store.Figures) float64 { return milliseconds(f.Took) / float64(max(f.Answered, 1)) }

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// ceiling returns a round number that no bar is above, and whose half is round too.
func (c chart) ceiling(measure func(store.Figures) float64) float64 {
	highest := 2.0
	for _, b := range c.bars {
		highest = max(highest, measure(b.Figures))
	}
	unit := 2 * math.Pow(10, math.Floor(math.Log10(highest/2)))
	return math.Ceil(highest/unit) * unit
}

// across returns a place or a width, given in bars.
func (c chart) across(bars float64) string {
	return fmt.Sprintf("%.2f%%", 100*bars/float64(len(c.bars)))
}

func height(value, ceiling float64) float64 {
	return max(math.Round((plotFloor-plotTop)*value/ceiling), leastBar)
}

// labelled leaves out the bars so near an end that their label would be cut.
func (c chart) labelled(i int) bool {
	margin := len(c.bars) / 15
	if c.period.step == day {
		return i >= margin && i < len(c.bars)-margin && (len(c.bars)-1-margin-i)%c.period.labelEvery == 0
	}
	start := c.bars[i].start
	sinceMidnight := time.Duration(start.Hour())*time.Hour + time.Duration(start.Minute())*time.Minute
	return i >= margin && i < len(c.bars)-margin && int(sinceMidnight/c.period.step)%c.period.labelEvery == 0
}

func (c chart) when(ctx context.Context, b bar) string {
	if c.period.step == day {
		return words.Day(ctx, b.start)
	}
	return b.start.Format("15:04")
}

func meanTime(ctx context.Context, f store.Figures) string {
	if f.Answered == 0 {
		return "—"
	}
	return words.Elapsed(ctx, latency(f))
}

func slowestTime(ctx context.Context, f store.Figures) string {
	if f.Answered == 0 {
		return "—"
	}
	return words.Elapsed(ctx, milliseconds(f.Slowest))
}

// ignored names the filters that are set, and that the chart does not follow.
func (v view) ignored(ctx context.Context) string {
	follows := v.chart.trend.Follows
	followed := map[string]string{"agent": follows.Agent, "server": follows.Server, "tool": follows.Tool, "conversation": follows.Conversation}
	names := slices.DeleteFunc(v.named(), func(name string) bool { return followed[name] != "" })
	for i, name := range names {
		names[i] = strings.ToLower(label(ctx, name))
	}
	return strings.Join(names, ", ")
}
