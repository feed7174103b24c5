// Package shelves is the tab of an agent that says from which MCP servers it has prompts and resources.
package shelves

import (
	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

const formID = "shelves"

// Routes returns the tab's page and its form.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET /agents/{name}/resources", Serve: about(visit.open)},
		{Pattern: "POST /agents/{name}/resources", Serve: about(visit.save)},
	}
}

type visit struct {
	*ui.Visit
	profile admin.Profile
	stored  admin.Shelves
	known   []admin.Shelf
}

func about(serve func(visit) error) func(*ui.Visit) error {
	return func(v *ui.Visit) error {
		named := admin.Named{Name: v.Request.PathValue("name")}
		agent, err := v.Admin.Agent(v.Ctx, named)
		if err != nil {
			return err
		}
		here := visit{Visit: v, stored: admin.Shelves{Prompts: agent.Prompts, Resources: agent.Resources}}
		if here.profile, err = v.Admin.Profile(v.Ctx, named); err != nil {
			return err
		}
		if here.known, err = v.Admin.KnownShelves(v.Ctx, struct{}{}); err != nil {
			return err
		}
		return serve(here)
	}
}

func (v visit) path() string { return ui.Path("agents", v.profile.Handle, "resources") }

func (v visit) open() error {
	form := ui.NewForm(formID).Edits(v.stored)
	form.Values["prompts"], form.Values["resources"] = v.stored.Prompts, v.stored.Resources
	return v.show(form)
}

func (v visit) show(form *ui.Form) error {
	return v.Show(ui.Page{Title: v.profile.Title, Section: "/agents", Source: v.path(), Status: form.Status()}, tab(v, form))
}

func (v visit) save() error {
	form := v.Form(formID)
	if form.CheckEdition(v.Ctx, v.stored); !form.Failed() {
		// The order matters: the earlier of two servers keeps a name or a URI that both have.
		sent := admin.Shelves{Prompts: form.Ticked("prompts", v.stored.Prompts), Resources: form.Ticked("resources", v.stored.Resources)}
		_, err := v.Admin.SetShelves(v.Ctx, admin.Put[admin.Shelves]{Name: v.profile.Handle, Body: sent})
		if err == nil {
			return v.Redirect(v.path(), words.T(v.Ctx, "agents.saved"))
		}
		if err := form.Absorb(v.Ctx, err); err != nil {
			return err
		}
	}
	return v.show(form)
}
