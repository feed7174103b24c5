package approvals

import (
	"net/url"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/tool"
)

func draftFor(v *ui.Visit) (admin.Draft, error) {
	return v.Admin.DraftRule(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")})
}

func showDraft(v *ui.Visit) error {
	draft, err := draftFor(v)
	if err != nil {
		return err
	}
	return showDraftWith(v, draft, ui.NewForm("always").Edits(draft.When))
}

func showDraftWith(v *ui.Visit, draft admin.Draft, form *ui.Form) error {
	if draft.When == "" {
		return v.Redirect(editorPath(draft), words.T(v.Ctx, "approvals.no_draft"))
	}
	proposed := admin.ProposedRule{Tool: draft.Tool.String(), When: draft.When}
	trial, err := v.Admin.TryRule(v.Ctx, admin.Put[admin.ProposedRule]{Name: draft.Agent, Body: proposed})
	if err != nil {
		return err
	}
	id := v.Request.PathValue("id")
	page := ui.Page{Title: words.T(v.Ctx, "approvals.always"), Section: home, Source: pathOf(id, "always"), Status: form.Status()}
	return v.Show(page, draftPage(id, draft, trial, form))
}

// saveDraft drafts the rule again, and saves it if it is still the one that was shown.
func saveDraft(v *ui.Visit) error {
	draft, err := draftFor(v)
	if err != nil {
		return err
	}
	form := v.Form("always")
	if form.CheckEdition(v.Ctx, draft.When); draft.When != "" && !form.Failed() {
		_, err := v.Admin.SaveDraft(v.Ctx, draft)
		if err == nil {
			return v.Redirect(pathOf(v.Request.PathValue("id")), words.T(v.Ctx, "approvals.draft.saved"))
		}
		if err := form.Absorb(v.Ctx, err); err != nil {
			return err
		}
	}
	return showDraftWith(v, draft, form)
}

// editorPath opens the agent's grant with the rule filled in.
func editorPath(draft admin.Draft) string {
	query := url.Values{"tool": {draft.Tool.String()}, "when": {draft.When}, "then": {string(tool.Allow)}}
	return ui.Path("agents", draft.Agent, "grant") + "?" + query.Encode()
}
