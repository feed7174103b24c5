package models

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/toolform"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

const formID = "model"

// formOf leaves a preset's usual address out, so that choosing another preset moves the model.
func formOf(spec config.Model) *ui.Form {
	preset := presetOf(spec)
	form := ui.NewForm(formID, "preset", preset.id, "model", spec.Model, "title", spec.Title,
		"kind", spec.Kind, "voice", spec.Voice, "language", spec.Language,
		"credential", spec.Credential, "headers", config.FormatHeaders(spec.Headers), "ca", spec.CA)
	if spec.URL != preset.url {
		form.Values.Set("url", spec.URL)
	}
	if spec.ToolCalling != nil {
		form.Values.Set("tool_calling", strconv.FormatBool(*spec.ToolCalling))
	}
	if spec.ReplyTokens != 0 {
		form.Values.Set("reply_tokens", strconv.Itoa(spec.ReplyTokens))
	}
	if spec.HistorySize != 0 {
		form.Values.Set("history_size", spec.HistorySize.String())
	}
	return form.Edits(spec)
}

// typed returns the model of a form, and fails the fields that cannot be read.
func typed(ctx context.Context, form *ui.Form) admin.ModelEdit {
	preset, known := findPreset(func(p preset) bool { return p.id == form.Text("preset") })
	spec := config.Model{
		Title: form.Text("title"), Provider: preset.provider, URL: cmp.Or(form.Text("url"), preset.url),
		Model: form.Text("model"), Credential: form.Text("credential"),
		Kind: form.Text("kind"), Voice: form.Text("voice"), Language: form.Text("language"),
	}
	if !known {
		form.Fail("preset", words.T(ctx, "models.field.preset_needed"))
	} else if preset.id == otherPreset && spec.URL == "" { // or its key would go to OpenAI
		form.Fail("url", words.T(ctx, "models.field.url_needed"))
	}
	if ca := form.Text("ca"); ca != "" {
		spec.CA = ca + "\n" // as a file ends, so that saving it again changes nothing
	}
	if stated, err := strconv.ParseBool(form.Text("tool_calling")); err == nil {
		spec.ToolCalling = &stated
	}
	var problem *toolform.Problem
	if spec.Headers, problem = toolform.Headers(form.Values.Get("headers")); problem != nil {
		form.Fail("headers", problem.Explain(ctx))
	}
	var err error
	if spec.ReplyTokens, err = strconv.Atoi(cmp.Or(form.Text("reply_tokens"), "0")); err != nil {
		form.Fail("reply_tokens", words.T(ctx, "models.field.number_needed"))
	}
	form.Parse(ctx, "history_size", &spec.HistorySize)
	return admin.ModelEdit{Name: form.Text("name"), Spec: ofItsKind(spec), Credential: form.NewCredential(ctx)}
}

// ofItsKind drops what is left in the fields of other kinds, which the form hides.
func ofItsKind(spec config.Model) config.Model {
	if !spec.Chats() {
		spec.ToolCalling, spec.ReplyTokens, spec.HistorySize = nil, 0, 0
	}
	if spec.Kind != config.ModelSpeech {
		spec.Voice = ""
	}
	if spec.Kind != config.ModelTranscription {
		spec.Language = ""
	}
	return spec
}

func kindOptions(ctx context.Context) []ui.Option {
	return []ui.Option{
		{Label: words.T(ctx, "models.kind.chat")},
		{Value: config.ModelTranscription, Label: words.T(ctx, "models.kind.transcription")},
		{Value: config.ModelSpeech, Label: words.T(ctx, "models.kind.speech")},
	}
}

// absorb is [ui.Form.Absorb], with what is wrong with any header put on their one field.
func absorb(ctx context.Context, form *ui.Form, err error) error {
	if !fault.Is(err, fault.Invalid) {
		return form.Absorb(ctx, err)
	}
	rest := *fault.From(ui.AtCredentialFields(err))
	rest.Details = slices.DeleteFunc(rest.Details, func(detail fault.Detail) bool {
		ofHeader := len(detail.Path) == 4 && detail.Path[2] == "headers"
		if ofHeader {
			form.Fail("headers", detail.Path[3]+" — "+words.Explain(ctx, detail.Message))
		}
		return ofHeader
	})
	if len(rest.Details) == 0 && form.Failed() {
		return nil
	}
	return form.Absorb(ctx, &rest)
}

// refusedBelow reports whether a field that is folded away needs mending.
func refusedBelow(form *ui.Form) bool {
	folded := []string{"name", "tool_calling", "reply_tokens", "history_size", "headers", "ca"}
	return slices.ContainsFunc(folded, func(name string) bool { return form.Error(name) != "" })
}
