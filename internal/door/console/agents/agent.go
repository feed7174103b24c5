package agents

import (
	"cmp"
	"net/http"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

func list(v *ui.Visit) error { return showList(v, ui.NewForm("agent")) }

func showList(v *ui.Visit, form *ui.Form) error {
	all, err := v.Admin.Profiles(v.Ctx, struct{}{})
	if err != nil {
		return err
	}
	manages, listing := v.Manages(), ui.NewListing(section, v.Request.URL.Query())
	agents, pager := ui.List[admin.Profile]{Parameter: "page", Urgency: urgency, Texts: func(agent admin.Profile) []string {
		if manages {
			return []string{agent.Title, agent.Description, agent.Handle}
		}
		return []string{agent.Title, agent.Description}
	}}.Cut(listing, all)
	page := ui.Page{Title: words.T(v.Ctx, "nav.agents"), Section: section, Source: listing.Address(), Status: form.Status()}
	return v.Show(page, listPage(listing, agents, pager, form, manages))
}

// urgency puts an agent that can use none of its tools before one that lacks some.
func urgency(agent admin.Profile) int {
	switch {
	case agent.Stranded:
		return 2
	case agent.Unavailable > 0:
		return 1
	}
	return 0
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

// settingsOf leaves out the grants and the flow, whose change does not make the settings' form stale.
func settingsOf(agent admin.Agent) config.Agent {
	return config.Agent{Title: agent.Title, Description: agent.Description, Model: agent.Model, Prompt: agent.Prompt, Hold: agent.Hold}
}

func (v visit) settings() error {
	agent, err := v.Admin.Agent(v.Ctx, v.named())
	if err != nil {
		return err
	}
	form := ui.NewForm("agent", "title", agent.Title, "description", agent.Description, "model", agent.Model, "prompt", agent.Prompt).Edits(settingsOf(agent))
	if agent.Hold != nil {
		form.Values.Set("hold", agent.Hold.String())
	}
	return v.showSettings(form)
}

func (v visit) showSettings(form *ui.Form) error {
	models, err := v.Admin.Models(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	options := []ui.Option{{Label: words.T(v.Ctx, "agents.model.own")}}
	for _, model := range models.Items {
		if !model.Chats() {
			continue
		}
		label := cmp.Or(model.Title, model.Name)
		if model.CallsTools != nil && !*model.CallsTools {
			label = words.T(v.Ctx, "agents.model.unable", "Model", label)
		}
		options = append(options, ui.Option{Value: model.Name, Label: label})
	}
	return v.show(v.path("settings"), form.Status(), settingsTab(v, form, options))
}

func (v visit) saveSettings() error {
	agent, err := v.Admin.Agent(v.Ctx, v.named())
	if err != nil {
		return err
	}
	form := v.Form("agent")
	form.CheckEdition(v.Ctx, settingsOf(agent))
	spec := config.Agent{Title: form.Text("title"), Description: form.Text("description"), Model: form.Text("model"), Prompt: form.Text("prompt")}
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
	return v.showSettings(form)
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
