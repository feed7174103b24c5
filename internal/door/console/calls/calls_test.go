package calls

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/words"
)

func TestNoCellIsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "  =1": "  '=1", "\u00a0=1": "\u00a0'=1",
		"\tx": "'\tx", " \rx": "' x", "\t=1": "'\t'=1", "a;=1": "a;'=1", "a\n=1": "a\n'=1",
		`{"Имя":[1,-2]}`: `{"Имя":[1,-2]}`, "2026-03-10": "2026-03-10",
	} {
		var file strings.Builder
		s := newSheet(&file, "en")
		s.write(cell)
		if err := s.flush(); err != nil {
			t.Fatal(err)
		}
		if got, err := csv.NewReader(strings.NewReader(file.String())).Read(); err != nil || got[0] != want {
			t.Errorf("%q became %q, %v; want %q", cell, got, err, want)
		}
	}
}

func TestExportSaysWhereItStops(t *testing.T) {
	var file strings.Builder
	err := writeCalls(words.For(t.Context(), time.UTC), &file, 3, func(string) (admin.FoundCalls, error) {
		return admin.FoundCalls{Page: admin.Page[admin.LoggedCall]{Items: make([]admin.LoggedCall, 2), Next: new("more")}}, nil
	})
	lines := strings.Split(strings.TrimSpace(file.String()), "\r\n")
	if err != nil || len(lines) != 5 || !strings.Contains(lines[4], "limit of 3 calls") {
		t.Errorf("got %q, %v", lines, err)
	}
}

func TestBarsFollowTheViewersClock(t *testing.T) {
	for _, c := range []struct {
		zone        string
		period      period
		first, last string
	}{
		{"Asia/Kathmandu", period{bars: 24, step: time.Hour}, "29 18:00", "30 17:00"},
		{"Europe/Kyiv", period{bars: 7, step: day}, "24 00:00", "30 00:00"}, // the clocks change on the 29th
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		edges := c.period.edges(time.Date(2026, time.March, 30, 17, 20, 0, 0, zone))
		if first, last := edges[0].Format("02 15:04"), edges[len(edges)-1].Format("02 15:04"); first != c.first || last != c.last {
			t.Errorf("%s: from %s to %s, want %s to %s", c.zone, first, last, c.first, c.last)
		}
	}
}
