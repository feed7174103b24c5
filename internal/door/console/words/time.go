package words

import (
	"context"
	"strings"
	"time"
)

// Zone returns the viewer's time zone.
func Zone(ctx context.Context) *time.Location { return viewerOf(ctx).zone }

// Moment returns a time as "today at 14:03", in the viewer's zone.
func Moment(ctx context.Context, t time.Time) string { return moment(ctx, t, time.Now(), "15:04") }

// Instant is [Moment] with seconds.
func Instant(ctx context.Context, t time.Time) string { return moment(ctx, t, time.Now(), "15:04:05") }

// Day returns a date as "Dec 25". It does not move t to the viewer's zone.
func Day(ctx context.Context, t time.Time) string {
	month := strings.Fields(T(ctx, "time.months"))[t.Month()-1]
	return T(ctx, "time.day", "Day", t.Day(), "Month", month)
}

// Elapsed returns how long something took, given in milliseconds.
func Elapsed(ctx context.Context, ms float64) string {
	switch printer := viewerOf(ctx).printer; {
	case ms < 10:
		return T(ctx, "time.milliseconds", "Value", printer.Sprintf("%.1f", ms))
	case ms < 1000:
		return T(ctx, "time.milliseconds", "Value", printer.Sprintf("%.0f", ms))
	case ms < 120_000:
		return T(ctx, "time.seconds", "Value", printer.Sprintf("%.1f", ms/1000))
	default:
		return T(ctx, "time.minutes", "Value", printer.Sprintf("%.0f", ms/60_000))
	}
}

func moment(ctx context.Context, t, now time.Time, clock string) string {
	t, now = t.In(Zone(ctx)), now.In(Zone(ctx))
	var day string
	switch date := t.Format(time.DateOnly); date {
	case now.Format(time.DateOnly):
		day = T(ctx, "time.today")
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		day = T(ctx, "time.yesterday")
	case now.AddDate(0, 0, 1).Format(time.DateOnly):
		day = T(ctx, "time.tomorrow")
	default:
		if day = Day(ctx, t); t.Year() != now.Year() {
			day = T(ctx, "time.in_year", "Day", day, "Year", t.Year())
		}
	}
	return T(ctx, "time.moment", "Day", day, "Clock", t.Format(clock))
}
