package tools

import (
	"cmp"
	"strconv"

	"toolgate/internal/config"
	"toolgate/internal/door/console/toolform"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

func ticked(on bool) string {
	if on {
		return "on"
	}
	return ""
}

func showSettings(v *ui.Visit, s server) error {
	form := ui.NewForm("server", "title", s.Title, "description", s.Description, "transport", s.Transport,
		"url", s.URL, "credential", s.Credential, "review", ticked(s.Review), "log", s.Log,
		"headers", config.FormatHeaders(s.Headers), "health", s.Health, "sampling", ticked(s.Sampling))
	if s.CallsInFlight > 0 {
		form.Values.Set("calls_in_flight", strconv.Itoa(s.CallsInFlight))
	}
	if s.Prefix != nil {
		form.Values.Set("prefix", *s.Prefix)
		form.Values.Set("no_prefix", ticked(*s.Prefix == ""))
	}
	if s.Timeout > 0 {
		form.Values.Set("timeout", s.Timeout.String())
	}
	return showSettingsForm(v, s, form.Edits(settingsOf(s.spec())))
}

func showSettingsForm(v *ui.Visit, s server, form *ui.Form) error {
	credentials, err := v.Credentials()
	if err != nil {
		return err
	}
	return v.Show(s.page(s.path("edit"), form), settingsPage(s, form, credentials))
}

func saveSettings(v *ui.Visit, s server) error {
	form := v.Form("server")
	headers, problem := toolform.Headers(form.Values.Get("headers"))
	if problem != nil {
		form.Fail("headers", problem.Explain(v.Ctx))
	}
	inFlight, err := strconv.Atoi(cmp.Or(form.Text("calls_in_flight"), "0"))
	if err != nil || inFlight < 0 {
		form.Fail("calls_in_flight", words.T(v.Ctx, "kinds.problem.not_count"))
	}
	var timeout config.Duration
	if form.Parse(v.Ctx, "timeout", &timeout); form.Failed() {
		return showSettingsForm(v, s, form)
	}
	edited, err := s.edit(v, form, settingsOf, func(spec *config.Server) {
		spec.Timeout, spec.Headers, spec.CallsInFlight = timeout, headers, inFlight
		readSettings(form, spec)
	})
	switch {
	case err != nil:
		return err
	case form.Failed():
		return showSettingsForm(v, s, form)
	case edited.Token != "":
		return showToken(v, edited, "")
	}
	return v.Redirect(s.path(), saved(v, edited.Warnings))
}

// settingsOf leaves out what has a form of its own.
func settingsOf(spec config.Server) any {
	spec.Only, spec.Wording, spec.Tools = nil, nil, nil
	return spec
}

func readSettings(form *ui.Form, spec *config.Server) {
	spec.Title, spec.Description = form.Text("title"), form.Text("description")
	spec.Credential, spec.Review, spec.Health = form.Text("credential"), form.Checked("review"), form.Text("health")
	spec.Sampling = form.Checked("sampling")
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
