// Package agents is the screen of who calls: an agent's skills in human words,
// and for admins its grants, its keys and its settings.
package agents

import (
	"net/url"

	"github.com/a-h/templ"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
)

const (
	section = "/agents"
	// rowsPerPage keeps a page quick when there are thousands of tools.
	rowsPerPage = 100
)

// Routes returns the screen's pages and forms.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET /agents", Serve: list},
		{Pattern: "POST /agents", Serve: add},
		{Pattern: "GET /agents/{name}", Serve: about(visit.skills)},
		{Pattern: "POST /agents/{name}", Serve: about(visit.setSkill)},
		{Pattern: "GET /agents/{name}/grants", Serve: about(visit.grants)},
		{Pattern: "GET /agents/{name}/grant", Serve: about(visit.openGrant)},
		{Pattern: "POST /agents/{name}/grant", Serve: about(visit.editGrant)},
		{Pattern: "GET /agents/{name}/grant/remove", Serve: about(visit.askToRemoveGrant)},
		{Pattern: "POST /agents/{name}/grant/remove", Serve: about(visit.removeGrant)},
		{Pattern: "GET /agents/{name}/keys", Serve: about(visit.keys)},
		{Pattern: "POST /agents/{name}/keys", Serve: about(visit.createKey)},
		{Pattern: "POST /agents/{name}/keys/own", Serve: about(visit.chooseKey)},
		{Pattern: "GET /agents/{name}/keys/{id}/revoke", Serve: about(visit.askToRevokeKey)},
		{Pattern: "POST /agents/{name}/keys/{id}/revoke", Serve: about(visit.revokeKey)},
		{Pattern: "GET /agents/{name}/settings", Serve: about(visit.settings)},
		{Pattern: "POST /agents/{name}/settings", Serve: about(visit.saveSettings)},
		{Pattern: "GET /agents/{name}/remove", Serve: about(visit.askToRemove)},
		{Pattern: "POST /agents/{name}/remove", Serve: about(visit.remove)},
	}
}

// A visit is to the pages of one agent.
type visit struct {
	*ui.Visit
	agent admin.Profile
}

func about(serve func(visit) error) func(*ui.Visit) error {
	return func(v *ui.Visit) error {
		agent, err := v.Admin.Profile(v.Ctx, admin.Named{Name: v.Request.PathValue("name")})
		if err != nil {
			return err
		}
		return serve(visit{v, agent})
	}
}

func (v visit) named() admin.Named { return admin.Named{Name: v.agent.Handle} }

// path leads to a page of the agent.
func (v visit) path(segments ...string) string {
	return ui.Path("agents", v.agent.Handle) + ui.Path(segments...)
}

// show answers with a page that can be had again at source.
func (v visit) show(source string, status int, content templ.Component) error {
	return v.Show(ui.Page{Title: v.agent.Title, Section: section, Source: source, Status: status}, content)
}

// withQuery adds to a path those pairs of a name and its value that have a value.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
