package tools

import (
	"maps"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
)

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
	return v.Show(s.page("", nil), wordingPage(s, t, form.Edits(s.Wording[t.Name])))
}

func saveWording(v *ui.Visit, s server) error {
	t, err := wordedTool(v, s)
	if err != nil {
		return err
	}
	form := v.Form("wording")
	wording := config.Wording{Title: form.Text("title"), Description: form.Text("description")}
	wordingOf := func(spec config.Server) any { return spec.Wording[t.Name] }
	edited, err := s.edit(v, form, wordingOf, func(spec *config.Server) {
		if spec.Wording[t.Name] = wording; wording == (config.Wording{}) {
			delete(spec.Wording, t.Name)
		}
	})
	if err != nil {
		return err
	}
	if !form.Failed() {
		return v.Redirect(s.path(), saved(v, edited.Warnings))
	}
	return v.Show(s.page(s.toolPath("wording", t.Name), form), wordingPage(s, t, form))
}
