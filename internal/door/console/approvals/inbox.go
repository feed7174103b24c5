package approvals

import (
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

const (
	pageSize = 20
	// reviews names that list in an address, where the others go by their status.
	reviews = "reviews"
)

// An inbox is the first page of every list, or a later page of one.
type inbox struct {
	pending, approved, unknown admin.Page[admin.Errand]
	reviews                    admin.Page[admin.Review]
	counts                     admin.Attention
	rehearsal                  *admin.Rehearsal
	manages, later             bool
}

func showInbox(v *ui.Visit) (err error) {
	query := v.Request.URL.Query()
	only, paging := query.Get("list"), admin.Paging{Limit: pageSize, Cursor: query.Get("cursor")}
	box := inbox{manages: v.Manages(), later: only != ""}
	for status, page := range map[tool.Status]*admin.Page[admin.Errand]{tool.Pending: &box.pending, tool.Approved: &box.approved, tool.Unknown: &box.unknown} {
		filter := admin.ErrandFilter{Paging: paging, Status: status}
		if status == tool.Pending {
			filter.Shown = query["shown"]
		}
		if only == "" || only == string(status) {
			if *page, err = v.Admin.Errands(v.Ctx, filter); err != nil {
				return err
			}
		}
	}
	if only == "" || only == reviews {
		if box.reviews, err = v.Admin.Reviews(v.Ctx, paging); err != nil && !fault.Is(err, fault.Forbidden) {
			return err
		}
	}
	if box.counts, err = v.Admin.Attention(v.Ctx, struct{}{}); err != nil {
		return err
	}
	if box.empty() && box.manages {
		if box.rehearsal, err = v.Admin.Rehearsal(v.Ctx, struct{}{}); err != nil {
			return err
		}
	}

	// A redraw asks for the calls that are shown, so that none gives up its place.
	query.Del("shown")
	for _, e := range box.pending.Items {
		query.Add("shown", e.ID)
	}
	source := url.URL{Path: home, RawQuery: query.Encode()}
	return v.Show(ui.Page{Title: words.T(v.Ctx, "nav.approvals"), Section: home, Source: source.String()}, inboxPage(box))
}

func (box inbox) empty() bool {
	return len(box.pending.Items)+len(box.approved.Items)+len(box.unknown.Items)+len(box.reviews.Items) == 0
}

// foremost is the place of the call whose Approve is the screen's main button.
func (box inbox) foremost() int {
	return slices.IndexFunc(box.pending.Items, func(e admin.Errand) bool { return e.Status == tool.Pending })
}

func nextPage(list string, cursor *string) string {
	if cursor == nil {
		return ""
	}
	return home + "?" + url.Values{"list": {list}, "cursor": {*cursor}}.Encode()
}

func rehearsalPath(r *admin.Rehearsal) string {
	return ui.Path("tools", r.Tool.Server, "call") + "?" + url.Values{"tool": {r.Tool.Name}, "as": {r.Agent}}.Encode()
}

// asWaiting lets a card keep the words, and so the size, that it had while its call waited.
func asWaiting(e admin.Errand) admin.Errand {
	e.Status = tool.Pending
	return e
}
