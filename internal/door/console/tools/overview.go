package tools

import (
	"cmp"
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/models"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

// mostNamed bounds the agents that a card names.
const mostNamed = 10

// An overview is the page /tools.
type overview struct {
	listing *ui.Listing
	// servers are the cards of this page.
	servers     []server
	pager       ui.Pager
	agents      agents
	rights      rights
	credentials []ui.Option
	models      []admin.Model

	local, remote *ui.Form
	downloads     downloads
	command       command
	// awaited names the server that was just added, and whose connector is to come.
	awaited string
	// arriving is that server, whichever page its card is on.
	arriving *server
}

func newOverview(v *ui.Visit, query url.Values) overview {
	o := overview{local: ui.NewForm("local"), remote: ui.NewForm("remote"), command: commandFor(v, ""), awaited: query.Get("new")}
	o.downloads = downloadsOf(v)
	o.listing = ui.NewListing(section, query, "agent", "server", "cursor")
	o.rights.form = ui.NewForm("rights", "agent", query.Get("agent"), "server", query.Get("server"), "cursor", query.Get("cursor"))
	return o
}

func showOverview(v *ui.Visit) error { return newOverview(v, v.Request.URL.Query()).show(v) }

func (o overview) show(v *ui.Visit) error {
	all, err := v.Admin.Servers(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	if err := o.readCards(v, all.Items); err != nil {
		return err
	}
	if o.agents, err = readAgents(v); err != nil {
		return err
	}
	if o.credentials, err = v.Credentials(); err != nil {
		return err
	}
	if o.models, err = models.Read(v); err != nil {
		return err
	}
	if err := o.rights.read(v, o.listing, o.agents, all.Items); err != nil {
		return err
	}
	page := ui.Page{Title: words.T(v.Ctx, "tools.title"), Section: section, Source: o.listing.Address(), Status: max(o.local.Status(), o.remote.Status())}
	return v.Show(page, overviewPage(o))
}

// outageOf ranks only offline cards. A card that moved when it was disabled would
// leave the next one's button under the pointer.
func outageOf(s admin.Server) int {
	switch {
	case s.Status != admin.Offline:
		return 0
	case len(s.LostTools) == 0:
		return 1
	}
	return 2
}

// urgency also lifts a card with a notice on it, which a later page would hide.
func urgency(s admin.Server) int {
	switch {
	case s.Status == admin.Offline:
		return 1 + outageOf(s)
	case s.Status == admin.Online && (len(s.Warnings) > 0 || server{s}.wantsSignIn()):
		return 1
	}
	return 0
}

// readCards reads a page of the servers, offline ones first. If it is the only page, it has the first pageSize of all their tools.
func (o *overview) readCards(v *ui.Visit, all []admin.Server) error {
	slices.SortStableFunc(all, func(a, b admin.Server) int { return cmp.Compare(outageOf(b), outageOf(a)) })
	cards, pager := ui.List[admin.Server]{Parameter: "page", Urgency: urgency, Texts: func(s admin.Server) []string {
		return []string{server{s}.label(), s.Name, s.Description, s.Address}
	}}.Cut(o.listing, all)
	o.pager = pager
	room := pageSize
	if pager.Found > ui.ListSize { // reading a server's tools looks at every agent, so these cards only link to theirs
		room = 0
	}
	for _, card := range cards {
		if room > 0 && card.ToolCount > 0 {
			var err error
			if card, err = v.Admin.Server(v.Ctx, admin.Named{Name: card.Name}); err != nil {
				return err
			}
			card.Tools = card.Tools[:min(room, len(card.Tools))]
			room -= len(card.Tools)
		}
		o.servers = append(o.servers, server{card})
	}
	if !slices.ContainsFunc(all, func(s admin.Server) bool { return s.Name == o.awaited }) {
		return nil
	}
	awaited, err := v.Admin.Server(v.Ctx, admin.Named{Name: o.awaited})
	o.arriving = &server{awaited}
	return err
}
