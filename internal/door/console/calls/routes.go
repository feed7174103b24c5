// Package calls is the screen of the log: its filters, chart and list, one call
// in detail, and the export.
package calls

import (
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

const pageSize = 50

// Routes returns the screen's pages.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET /calls", Serve: showLog},
		{Pattern: "GET /calls.csv", Serve: export},
		{Pattern: "GET /calls/{id}", Serve: showCall},
	}
}

// A view is what the log's page shows. A refused form leaves it without calls.
type view struct {
	filter
	found admin.FoundCalls
	chart chart
	next  string
}

func (v view) logIsEmpty() bool {
	return !v.form.Failed() && !v.narrows() && v.Cursor == "" && len(v.found.Items) == 0 && v.next == ""
}

func showLog(v *ui.Visit) error {
	now := time.Now().In(words.Zone(v.Ctx))
	f, err := readFilter(v, now)
	if err != nil {
		return err
	}
	page := view{filter: f}
	if !f.form.Failed() {
		if page.found, err = v.Admin.SearchCalls(v.Ctx, f.CallFilter); err != nil {
			return err
		}
		charted := f.CallFilter
		charted.Since = f.period.edges(now)[0]
		trend, err := v.Admin.CallTrend(v.Ctx, charted)
		if err != nil {
			return err
		}
		page.chart, page.next = newChart(f.period, now, trend), v.NextPage(page.found.Next)
	}
	return v.Show(ui.Page{Title: words.T(v.Ctx, "nav.calls"), Section: "/calls", Status: f.form.Status()}, logPage(page))
}

func showCall(v *ui.Visit) error {
	c, err := v.Admin.LoggedCall(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")})
	if err != nil {
		return err
	}
	return v.Show(ui.Page{Title: words.T(v.Ctx, "calls.title", "Tool", toolName(c)), Section: "/calls"}, callPage(c))
}
