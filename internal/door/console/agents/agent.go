package agents

import (
	"net/http"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

func list(v *ui.Visit) error { return showList(v, ui.NewForm("agent")) }

func showList(v *ui.Visit, form *ui.Form) error {
	agents, err := v.Admin.Profiles(v.Ctx, struct{}{})
	if err != nil {
		return err
	}
	page := ui.Page{Title: words.T(v.Ctx, "nav.agents"), Section: section, Source: section, Status: form.Status()}
	return v.Show(page, listPage(agents, form, v.Manages()))
}

func add(v *ui.Visit) error {
	form := v.Form("agent")
	if form.Text("title") == "" && v.Manages() {
		form.Fail("title", words.T(v.Ctx, "agents.needed"))
		return showList(v, form)
	}
	added, err := v.Admin.AddTitledAgent(v.Ctx, admin.NewAgent{Title: form.Text("title"), Name: form.Text("name")})
	if err == nil {
		return v.Redirect(ui.Path("agents", added.Name), words.T(v.Ctx, "agents.added"))
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showList(v, form)
}

// settingsOf leaves out the grants, whose change does not make the settings' form stale.
func settingsOf(agent admin.Agent) config.Agent {
	return config.Agent{Title: agent.Title, Description: agent.Description, Hold: agent.Hold}
}

func (v visit) settings() error {
	agent, err := v.Admin.Agent(v.Ctx, v.named())
	if err != nil {
		return err
	}
	form := ui.NewForm("agent", "title", agent.Title, "description", agent.Description).Edits(settingsOf(agent))
	if agent.Hold != nil {
		form.Values.Set("hold", agent.Hold.String())
	}
	return v.show(v.path("settings"), http.StatusOK, settingsTab(v, form))
}

func (v visit) saveSettings() error {
	agent, err := v.Admin.Agent(v.Ctx, v.named())
	if err != nil {
		return err
	}
	form := v.Form("agent")
	form.CheckEdition(v.Ctx, settingsOf(agent))
	spec := config.Agent{Title: form.Text("title"), Description: form.Text("description")}
	if form.Text("hold") != "" {
		spec.Hold = new(config.Duration)
		form.Parse(v.Ctx, "hold", spec.Hold)
	}
	if !form.Failed() {
		_, err := v.Admin.DescribeAgent(v.Ctx, admin.Put[config.Agent]{Name: v.agent.Handle, Body: spec})
		if err == nil {
			return v.Redirect(v.path("settings"), words.T(v.Ctx, "agents.saved"))
		}
		if err := form.Absorb(v.Ctx, err); err != nil {
			return err
		}
	}
	return v.show(v.path("settings"), form.Status(), settingsTab(v, form))
}

func (v visit) askToRemove() error {
	keys, err := v.ownKeys()
	if err != nil {
		return err
	}
	live := 0
	for _, key := range keys {
		if key.RevokedAt == nil {
			live++
		}
	}
	return v.show(v.path("remove"), http.StatusOK, removeQuestion(v, live))
}

func (v visit) remove() error {
	if _, err := v.Admin.DeleteAgent(v.Ctx, v.named()); err != nil {
		return err
	}
	return v.Redirect(section, words.T(v.Ctx, "agents.removed", "Agent", v.agent.Title))
}
