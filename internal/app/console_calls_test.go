package app_test

import (
	"encoding/csv"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// logCall puts a call in the log as edit leaves it, and returns its id.
func (g *gateway) logCall(ago time.Duration, edit func(*store.Call)) string {
	g.t.Helper()
	at := time.Now().Add(-ago)
	c := store.Call{ID: store.NewCallID(at), Agent: "reception", Tool: tool.Ref{Server: "crm", Name: "find"}, Status: tool.OK, StartedAt: at, FinishedAt: at}
	edit(&c)
	must(g.t, g.Admin.Log.Record(g.t.Context(), c))
	return c.ID
}

func (p page) listedCalls() int { return strings.Count(p.html, `<tr id="call_`) }

func TestCallsScreenFiltersListAndChart(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find", "book")...)})
	b := g.signIn(store.Admin)
	b.get("/calls").want(http.StatusOK, "No calls yet")
	g.call("crm__book", `{}`).want(t, "ok")
	g.logCall(72*time.Hour, func(c *store.Call) { c.Agent, c.Conversation, c.Status = "removed", "chat", tool.Error })
	for range 50 {
		g.logCall(time.Second, func(*store.Call) {})
	}

	first := b.get("/calls").want(http.StatusOK, "Calls 52 Errors 1 ")
	equal(t, "the first page", first.listedCalls(), 50)
	next := regexp.MustCompile(`href="([^"]*cursor=[^"]*)"`).FindStringSubmatch(first.html)[1]
	equal(t, "the second page", b.get(html.UnescapeString(next)).listedCalls(), 2)
	for query, want := range map[string]string{
		"agent=removed": "Calls 1 Errors 1 ", "conversation=chat&period=7d": "Calls 1 Errors 1 ", "tool=book": "Calls 1 Errors 0 ",
		"status=error&server=crm&agent=removed": "leaves out these filters: agent, status.",
	} {
		equal(t, query, b.get("/calls?"+query).want(http.StatusOK, want).listedCalls(), 1)
	}
	b.get("/calls?agent=removed&period=24h").want(http.StatusOK, "No call matches")
	b.get("/calls?conversation=%00%ff&cursor=x").want(http.StatusOK, "No older calls")
	refusal := b.get("/calls?status=fine&period=1y&conversation=typed").want(http.StatusUnprocessableEntity, "Status: choose", "Period: choose")
	contains(t, refusal.html, `value="typed"`)
}

func TestCallInDetailSaysWhatIsMissingAndShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	g := start(t)
	b := g.signIn(store.Admin)
	id := g.logCall(0, func(c *store.Call) {
		c.Reason, c.Rule, c.DecidedBy, c.Conversation = "<b>why</b>", "late hours", "owner@example.com", "<b>chat</b>"
		c.Arguments, c.Result = store.Body{Text: `{"a":"<b>`, Size: 5000}, store.Body{Size: 21}
	})
	shown := b.get("/calls/"+id).want(http.StatusOK, "<b>why</b>", `{"a":"<b>`, "Rule late hours", "Decided by owner@example.com", "beginning of 5,000 bytes", "Not kept: 21 bytes")
	lacks(t, shown.html, "<b>")
	b.get("/calls/call_0").want(http.StatusNotFound)

	operator := g.signIn(store.Operator)
	for _, path := range []string{"/calls", "/calls?status=fine", "/calls.csv", "/calls/" + id} {
		lacks(t, operator.get(path).want(http.StatusForbidden).html, "crm")
	}
}

func TestExportHasWhatTheFiltersPickAsExcelReadsIt(t *testing.T) {
	t.Parallel()
	g := start(t)
	b := g.signIn(store.Admin)
	g.logCall(0, func(*store.Call) {})
	id := g.logCall(0, func(c *store.Call) { c.Status, c.Reason = tool.Error, `=Нет; "мест"` })
	b.header.Set("Accept-Language", "ru")
	text, marked := strings.CutPrefix(b.get("/calls.csv?status=error").want(http.StatusOK).html, "\uFEFF")
	equal(t, "it is marked as UTF-8", marked, true)
	file := csv.NewReader(strings.NewReader(text))
	file.Comma = ';'
	rows, err := file.ReadAll()
	must(t, err)
	equal(t, "rows", len(rows), 2)
	equal(t, "a heading and its cells", []string{rows[0][10], rows[1][10], rows[1][13]}, []string{"Причина", `'=Нет; "мест"`, id})
	b.get("/calls.csv?period=1y").want(http.StatusUnprocessableEntity)
}

func TestTheWaitForAPersonIsShownApartFromTheRun(t *testing.T) {
	t.Parallel()
	g := start(t)
	g.apply("servers: {crm: {title: Bookings, url: %q}}", offering(t).URL)
	b := g.signIn(store.Admin)
	contains(t, b.get("/calls").html, `id="filters" data-live="calls" hidden`)
	approved := g.logCall(time.Minute, func(c *store.Call) {
		c.Door, c.DecidedBy, c.DecidedAt = "api", "owner@example.com", c.StartedAt.Add(9800*time.Millisecond)
		c.FinishedAt = c.DecidedAt.Add(22 * time.Millisecond)
	})
	expired := g.logCall(time.Minute, func(c *store.Call) { c.Status, c.FinishedAt = tool.Expired, c.StartedAt.Add(9800*time.Millisecond) })
	list := b.get("/calls").want(http.StatusOK, "22 ms")
	lacks(t, list.html, "9.8 s", `data-live="calls" hidden`)
	b.get("/calls/"+approved).want(http.StatusOK, "Waited for a decision 9.8 s Took 22 ms", "Came through HTTP API", "Server Bookings")
	b.get("/calls/"+expired).want(http.StatusOK, "Waited for a decision 9.8 s Took —")
}

func TestACallThatIsDeniedWhileItWaitsShowsAWaitAndNoDuration(t *testing.T) {
	d := startDesk(t, "", "confirm")
	id := d.ask("{}")
	d.manage("DELETE /agents/reception", "")
	d.signIn(store.Admin).get("/calls/"+id).want(http.StatusOK, "Waited", "Took —")
}
