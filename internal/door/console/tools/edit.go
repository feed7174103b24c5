package tools

import (
	"cmp"
	"maps"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
)

func ticked(on bool) string {
	if on {
		return "on"
	}
	return ""
}

func showSettings(v *ui.Visit, s server) error {
	form := ui.NewForm("server", "title", s.Title, "description", s.Description, "transport", s.Transport,
		"url", s.URL, "credential", s.Credential, "review", ticked(s.Review), "log", s.Log)
	if s.Prefix != nil {
		form.Values.Set("prefix", *s.Prefix)
		form.Values.Set("no_prefix", ticked(*s.Prefix == ""))
	}
	if s.Timeout > 0 {
		form.Values.Set("timeout", s.Timeout.String())
	}
	return showSettingsForm(v, s, form)
}

func showSettingsForm(v *ui.Visit, s server, form *ui.Form) error {
	credentials, err := readCredentials(v)
	if err != nil {
		return err
	}
	return v.Show(s.page(s.path("edit"), form), settingsPage(s, form, credentials))
}

func saveSettings(v *ui.Visit, s server) error {
	form := v.Form("server")
	var timeout config.Duration
	if form.Parse(v.Ctx, "timeout", &timeout); form.Failed() {
		return showSettingsForm(v, s, form)
	}
	edited, err := v.Admin.EditServer(v.Ctx, s.Name, func(spec *config.Server) {
		spec.Timeout = timeout
		readSettings(form, spec)
	})
	switch {
	case err == nil && edited.Token != "":
		return showToken(v, edited)
	case err == nil:
		return v.Redirect(s.path(), saved(v, edited.Warnings))
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return showSettingsForm(v, s, form)
}

func readSettings(form *ui.Form, spec *config.Server) {
	spec.Title, spec.Description = form.Text("title"), form.Text("description")
	spec.Credential, spec.Review = form.Text("credential"), form.Checked("review")
	choose(&spec.Transport, form.Text("transport"), config.TransportHTTP)
	choose(&spec.Log, form.Text("log"), config.LogFull)
	if spec.Tunnelled() {
		spec.URL, spec.Token = "", form.Text("token")
	} else {
		spec.URL = form.Text("url")
	}
	switch prefix := form.Text("prefix"); {
	case form.Checked("no_prefix"):
		spec.Prefix = new("")
	case prefix == "":
		spec.Prefix = nil
	default:
		spec.Prefix = &prefix
	}
}

// choose leaves a key out that was left out and still has its default.
func choose(key *string, chosen, byDefault string) {
	if chosen != cmp.Or(*key, byDefault) {
		*key = chosen
	}
}

// candidates are the tools that can be ticked: those listed, and those ticked that no longer are.
func (s server) candidates() []admin.Tool {
	tools, known := s.listed(), map[string]bool{}
	for _, t := range tools {
		known[t.Name] = true
	}
	for _, name := range s.Only {
		if !known[name] {
			tools = append(tools, admin.Tool{Name: name})
		}
	}
	return tools
}

func (s server) ticks(name string) bool { return s.Only == nil || slices.Contains(s.Only, name) }

func showOffer(v *ui.Visit, s server) error {
	return v.Show(s.page("", nil), offerPage(s, ui.NewForm("offer", "later", ticked(s.Only == nil))))
}

func saveOffer(v *ui.Visit, s server) error {
	form := v.Form("offer")
	only := append([]string{}, form.Values["only"]...) // not nil, which would mean all
	if form.Checked("later") && !slices.ContainsFunc(s.listed(), func(t admin.Tool) bool { return !slices.Contains(only, t.Name) }) {
		only = nil
	}
	edited, err := v.Admin.EditServer(v.Ctx, s.Name, func(spec *config.Server) { spec.Only = only })
	if err == nil {
		return v.Redirect(s.path(), saved(v, edited.Warnings))
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	s.Only = only
	return v.Show(s.page(s.path("offer"), form), offerPage(s, form))
}

func (s server) reworded() []string { return slices.Sorted(maps.Keys(s.Wording)) }

// wordedTool also finds a tool of which only the wording is left, so that this can be removed.
func wordedTool(v *ui.Visit, s server) (admin.Tool, error) {
	t, err := s.tool(v.Request.FormValue("tool"))
	if _, reworded := s.Wording[t.Name]; reworded {
		return t, nil
	}
	return t, err
}

func showWording(v *ui.Visit, s server) error {
	t, err := wordedTool(v, s)
	if err != nil {
		return err
	}
	form := ui.NewForm("wording", "title", s.Wording[t.Name].Title, "description", s.Wording[t.Name].Description)
	return v.Show(s.page("", nil), wordingPage(s, t, form))
}

func saveWording(v *ui.Visit, s server) error {
	t, err := wordedTool(v, s)
	if err != nil {
		return err
	}
	form := v.Form("wording")
	wording := config.Wording{Title: form.Text("title"), Description: form.Text("description")}
	edited, err := v.Admin.EditServer(v.Ctx, s.Name, func(spec *config.Server) {
		if spec.Wording[t.Name] = wording; wording == (config.Wording{}) {
			delete(spec.Wording, t.Name)
		}
	})
	if err == nil {
		return v.Redirect(s.path(), saved(v, edited.Warnings))
	}
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return v.Show(s.page(s.toolPath("wording", t.Name), form), wordingPage(s, t, form))
}
