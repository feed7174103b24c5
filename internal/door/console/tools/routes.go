// Package tools is the screen of servers and their tools: connecting them,
// watching them, granting their tools and calling them by hand.
package tools

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/catalog"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

const (
	section = "/tools"
	// pageSize bounds the tools in one list.
	pageSize = 50
)

// Routes returns the screen's pages and forms.
func Routes() []ui.Route {
	routes := []ui.Route{
		{Pattern: "GET /tools", Serve: showOverview},
		{Pattern: "POST /tools", Serve: addServer},
		{Pattern: "GET /tools/{server}", Serve: withServer(showServer)},
		{Pattern: "POST /tools/{server}/check", Serve: withServer(check)},
		{Pattern: "POST /tools/{server}/disable", Serve: withServer(disable)},
		{Pattern: "POST /tools/{server}/enable", Serve: withServer(enable)},
		{Pattern: "GET /tools/{server}/disconnect", Serve: withServer(askDisconnect)},
		{Pattern: "POST /tools/{server}/disconnect", Serve: withServer(disconnect)},
		{Pattern: "GET /tools/{server}/token", Serve: withServer(askToken)},
		{Pattern: "POST /tools/{server}/token", Serve: withServer(replaceToken)},
		{Pattern: "GET /tools/{server}/edit", Serve: withServer(showSettings)},
		{Pattern: "POST /tools/{server}/edit", Serve: withServer(saveSettings)},
		{Pattern: "GET /tools/{server}/offer", Serve: withServer(showOffer)},
		{Pattern: "POST /tools/{server}/offer", Serve: withServer(saveOffer)},
		{Pattern: "GET /tools/{server}/wording", Serve: withServer(showWording)},
		{Pattern: "POST /tools/{server}/wording", Serve: withServer(saveWording)},
		{Pattern: "GET /tools/{server}/call", Serve: withServer(showCall)},
		{Pattern: "POST /tools/{server}/call", Serve: withServer(submitCall)},
		{Pattern: "POST /tools/{server}/sync", Serve: withServer(makeSyncKey)},
		{Pattern: "GET /tools/{server}/requests", Serve: withDescribed(showRequests)},
		{Pattern: "GET /tools/{server}/request", Serve: withDescribed(showDraft)},
		{Pattern: "POST /tools/{server}/request", Serve: withDescribed(submitDraft)},
		{Pattern: "GET /tools/{server}/delete", Serve: withDescribed(askDelete)},
		{Pattern: "POST /tools/{server}/delete", Serve: withDescribed(deleteTool)},
	}
	for _, kind := range otherKinds() {
		routes = append(routes, ui.Route{Pattern: "GET " + newPath(kind), Serve: showNew(kind)}, ui.Route{Pattern: "POST " + newPath(kind), Serve: addOfKind(kind)})
	}
	return slices.Concat(routes, new(importer).routes(), signInRoutes())
}

// A server is admin's view of one, with what pages ask of it.
type server struct{ admin.Server }

func withServer(serve func(*ui.Visit, server) error) func(*ui.Visit) error {
	return func(v *ui.Visit) error {
		found, err := v.Admin.Server(v.Ctx, admin.Named{Name: v.Request.PathValue("server")})
		if err != nil {
			return err
		}
		return serve(v, server{found})
	}
}

func (s server) named() admin.Named { return admin.Named{Name: s.Name} }

func (s server) label() string { return cmp.Or(s.Title, catalog.Humanise(s.Name)) }

func (s server) path(below ...string) string { return section + ui.Path(s.Name) + ui.Path(below...) }

// toolPath has the tool in its query, since a tool's name may be any text.
func (s server) toolPath(page, tool string) string {
	return s.path(page) + "?" + url.Values{"tool": {tool}}.Encode()
}

// listed returns the server's whole catalog.
func (s server) listed() []admin.Tool { return slices.Concat(s.Tools, s.Withheld) }

func (s server) tool(name string) (admin.Tool, error) {
	for _, t := range s.listed() {
		if t.Name == name {
			return t, nil
		}
	}
	return admin.Tool{Name: name}, fault.New(fault.NotFound, "The server %s lists no tool %q.", s.Name, name)
}

// agents are all the agents, in the order of their names.
type agents []ui.Option

func readAgents(v *ui.Visit) (all agents, _ error) {
	titles, err := v.Admin.AgentTitles(v.Ctx, struct{}{})
	for _, name := range slices.Sorted(maps.Keys(titles)) {
		all = append(all, ui.Option{Value: name, Label: titles[name]})
	}
	return all, err
}

func (a agents) label(name string) string {
	if i, ok := slices.BinarySearchFunc(a, name, func(o ui.Option, name string) int { return strings.Compare(o.Value, name) }); ok {
		return a[i].Label
	}
	return name
}

// cut returns the page of a list that starts at the cursor, and the next page's cursor.
func cut[T any](all []T, cursor string) (page []T, next *string) {
	from, _ := strconv.Atoi(cursor)
	from = min(max(from, 0), len(all))
	if len(all)-from > pageSize {
		return all[from : from+pageSize], new(strconv.Itoa(from + pageSize))
	}
	return all[from:], nil
}

// back leads to the page that a button was on.
func back(v *ui.Visit, flash string) error {
	return v.Redirect(cmp.Or(v.Request.PostFormValue("back"), section), flash)
}

// saved words a success with the gateway's warnings about it.
func saved(v *ui.Visit, warnings []string) string {
	parts := []string{words.T(v.Ctx, "tools.saved")}
	for _, warning := range warnings {
		parts = append(parts, words.Explain(v.Ctx, warning))
	}
	return strings.Join(parts, " ")
}
