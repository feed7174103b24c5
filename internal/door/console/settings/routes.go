// Package settings is the screen for what holds for the whole gateway: its
// limits, models, notices, credentials, people and keys, and the audit trail.
package settings

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/models"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

// The tabs.
const (
	generalPath     = "/settings"
	noticesPath     = "/settings/notices"
	credentialsPath = "/settings/credentials" //nolint:gosec // an address
	peoplePath      = "/settings/people"
	keysPath        = "/settings/keys"
	auditPath       = "/settings/audit"
)

// Routes returns the screen's pages and forms.
func Routes() []ui.Route {
	return []ui.Route{
		{Pattern: "GET " + generalPath, Serve: showGeneral},
		{Pattern: "POST " + generalPath, Serve: saveGeneral},

		{Pattern: "GET " + models.Path, Serve: showModels},

		{Pattern: "GET " + noticesPath, Serve: func(v *ui.Visit) error { return showNotices(v, noticesTab{}) }},
		{Pattern: "POST " + noticesPath + "/email", Serve: saveEmail},
		{Pattern: "POST " + noticesPath + "/email/remove", Serve: removeEmail},
		{Pattern: "POST " + noticesPath + "/telegram", Serve: saveBot},
		{Pattern: "POST " + noticesPath + "/telegram/remove", Serve: removeBot},
		{Pattern: "POST " + noticesPath + "/telegram/unlink", Serve: unlinkApprover},
		{Pattern: "POST " + noticesPath + "/webhooks", Serve: saveWebhook},
		{Pattern: "POST " + noticesPath + "/webhooks/remove", Serve: removeWebhook},
		{Pattern: "POST " + noticesPath + "/test", Serve: testNotices},

		{Pattern: "GET " + credentialsPath, Serve: func(v *ui.Visit) error { return showCredentials(v, ui.NewForm("credential")) }},
		{Pattern: "POST " + credentialsPath, Serve: addCredential},
		{Pattern: "GET " + credentialsPath + "/{name}", Serve: editCredential},
		{Pattern: "POST " + credentialsPath + "/{name}", Serve: editCredential},
		{Pattern: "GET " + credentialsPath + "/{name}/delete", Serve: askToDeleteCredential},
		{Pattern: "POST " + credentialsPath + "/{name}/delete", Serve: deleteCredential},

		{Pattern: "GET " + peoplePath, Serve: func(v *ui.Visit) error { return showPeople(v, peopleTab{}) }},
		{Pattern: "POST " + peoplePath, Serve: invite},
		{Pattern: "GET " + peoplePath + "/{id}", Serve: editPerson},
		{Pattern: "POST " + peoplePath + "/{id}", Serve: editPerson},
		{Pattern: "POST " + peoplePath + "/{id}/reset", Serve: makeResetLink},
		{Pattern: "GET " + peoplePath + "/{id}/remove", Serve: askToRemovePerson},
		{Pattern: "POST " + peoplePath + "/{id}/remove", Serve: removePerson},
		{Pattern: "POST /settings/invitations/{id}/cancel", Serve: cancelInvitation},

		{Pattern: "GET " + keysPath, Serve: func(v *ui.Visit) error { return showKeys(v, ui.NewForm("key"), admin.Key{}) }},
		{Pattern: "POST " + keysPath, Serve: makeKey},
		{Pattern: "GET " + keysPath + "/{id}/rotate", Serve: askToRotateKey},
		{Pattern: "POST " + keysPath + "/{id}/rotate", Serve: rotateKey},
		{Pattern: "GET " + keysPath + "/{id}/revoke", Serve: askToRevokeKey},
		{Pattern: "POST " + keysPath + "/{id}/revoke", Serve: revokeKey},

		{Pattern: "GET " + auditPath, Serve: showAudit},
	}
}

// showTab answers with a tab of the screen.
func showTab(v *ui.Visit, path string, status int, content templ.Component) error {
	tabs := []ui.Link{
		{Label: words.T(v.Ctx, "settings.tab.general"), Path: generalPath},
		{Label: words.T(v.Ctx, "models.title"), Path: models.Path},
		{Label: words.T(v.Ctx, "settings.tab.notices"), Path: noticesPath},
		{Label: words.T(v.Ctx, "settings.tab.credentials"), Path: credentialsPath},
		{Label: words.T(v.Ctx, "settings.tab.people"), Path: peoplePath},
		{Label: words.T(v.Ctx, "settings.tab.keys"), Path: keysPath},
		{Label: words.T(v.Ctx, "settings.tab.audit"), Path: auditPath},
	}
	current := tabs[slices.IndexFunc(tabs, func(tab ui.Link) bool { return tab.Path == path })]
	page := ui.Page{Title: current.Label, Section: generalPath, Status: status}
	if v.Request.Method == http.MethodPost {
		page.Source = ui.NewListing(path, v.Request.URL.Query()).Address()
	}
	return v.Show(page, templ.Join(heading(path, tabs), content))
}

// ask answers with a page that asks before something is lost. It posts to its own address.
func ask(v *ui.Visit, question, consequence, label, back string) error {
	return v.Show(ui.Page{Title: question, Section: generalPath}, confirmation(question, consequence, label, v.Request.URL.RequestURI(), back))
}

// absorb is [ui.Form.Absorb] for a form whose fields are not named by their
// keys. fieldAt names the field for a place in the document.
func absorb(v *ui.Visit, form *ui.Form, err error, fieldAt func(fault.Detail) string) error {
	details := fault.From(err).Details
	if len(details) == 0 {
		return form.Absorb(v.Ctx, err)
	}
	for _, detail := range details {
		form.Fail(fieldAt(detail), words.Explain(v.Ctx, detail.Message))
	}
	return nil
}

// keyAt returns "" past the end of the detail's path.
func keyAt(detail fault.Detail, depth int) string {
	if depth >= len(detail.Path) {
		return ""
	}
	return detail.Path[depth]
}

// secretIn returns the form's secret as it was typed, or nil, which keeps the stored one.
func secretIn(form *ui.Form) *string {
	if secret := form.Values.Get("secret"); secret != "" {
		return &secret
	}
	return nil
}
