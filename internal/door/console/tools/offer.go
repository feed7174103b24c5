package tools

import (
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
)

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

// offerOf is no bare list, in which all tools and none would look alike.
func offerOf(spec config.Server) any { return config.Server{Only: spec.Only} }

func showOffer(v *ui.Visit, s server) error {
	return v.Show(s.page("", nil), offerPage(s, ui.NewForm("offer", "later", ticked(s.Only == nil)).Edits(offerOf(s.spec()))))
}

func saveOffer(v *ui.Visit, s server) error {
	form := v.Form("offer")
	only := append([]string{}, form.Values["only"]...) // not nil, which would mean all
	if form.Checked("later") && !slices.ContainsFunc(s.listed(), func(t admin.Tool) bool { return !slices.Contains(only, t.Name) }) {
		only = nil
	}
	edited, err := s.edit(v, form, offerOf, func(spec *config.Server) { spec.Only = only })
	if err != nil {
		return err
	}
	if !form.Failed() {
		return v.Redirect(s.path(), saved(v, edited.Warnings))
	}
	s.Only = only
	return v.Show(s.page(s.path("offer"), form), offerPage(s, form))
}
