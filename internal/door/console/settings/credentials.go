package settings

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

// carrierField is named as its key is, so that a refusal finds it.
const carrierField = "name"

func credentialPath(name string) string { return credentialsPath + ui.Path(name) }

func showCredentials(v *ui.Visit, form *ui.Form) error {
	all, err := v.Admin.Credentials(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	return showTab(v, credentialsPath, form.Status(), credentials(all.Items, form))
}

func addCredential(v *ui.Visit) error {
	form := v.Form("credential")
	wanted := admin.Credential{ID: form.Text("id"), Credential: credentialIn(form)}
	if wanted.Type == config.CredentialBasic && wanted.Secret() == nil {
		wanted.Password = new("") // some servers take a key as the user, and no password
	}
	_, err := v.Admin.CreateCredential(v.Ctx, admin.Post[admin.Credential]{Body: wanted})
	if err == nil {
		return v.Redirect(credentialsPath, words.T(v.Ctx, "settings.saved"))
	}
	if err := refuseCredential(v, form, err); err != nil {
		return err
	}
	return showCredentials(v, form)
}

func editCredential(v *ui.Visit) error {
	stored, err := v.Admin.Credential(v.Ctx, admin.Named{Name: v.Request.PathValue("name")})
	if err != nil {
		return err
	}
	form := ui.NewForm("credential", ui.CredentialValues(stored.Credential, carrierField)...)
	if v.Request.Method == http.MethodPost {
		form = v.Form("credential")
		_, err := v.Admin.PutCredential(v.Ctx, admin.Put[admin.Credential]{Name: stored.ID, Body: admin.Credential{Credential: credentialIn(form)}})
		if err == nil {
			return v.Redirect(credentialsPath, words.T(v.Ctx, "settings.saved"))
		}
		if err := refuseCredential(v, form, err); err != nil {
			return err
		}
	}
	return v.Show(ui.Page{Title: stored.ID, Section: generalPath, Source: credentialPath(stored.ID), Status: form.Status()}, credentialPage(stored, form))
}

func askToDeleteCredential(v *ui.Visit) error {
	stored, err := v.Admin.Credential(v.Ctx, admin.Named{Name: v.Request.PathValue("name")})
	if err != nil {
		return err
	}
	return ask(v, words.T(v.Ctx, "settings.credentials.ask", "Name", stored.ID), words.T(v.Ctx, "settings.credentials.ask_hint"),
		words.T(v.Ctx, "settings.credentials.delete"), credentialsPath)
}

func deleteCredential(v *ui.Visit) error {
	if _, err := v.Admin.DeleteCredential(v.Ctx, admin.Named{Name: v.Request.PathValue("name")}); err != nil {
		return err
	}
	return v.Redirect(credentialsPath, words.T(v.Ctx, "settings.credentials.deleted"))
}

func credentialIn(form *ui.Form) config.Credential {
	return form.TypedCredential(carrierField).WithSecret(secretIn(form))
}

func refuseCredential(v *ui.Visit, form *ui.Form, err error) error {
	if fault.Is(err, fault.Conflict) {
		form.Fail("id", words.T(v.Ctx, "settings.credentials.taken"))
		return nil
	}
	return absorb(v, form, err, func(detail fault.Detail) string { // credentials.NAME.KEY
		switch key := keyAt(detail, 2); {
		case slices.Contains([]string{"type", "username", "name", "client_id", "token_url", "scopes", "issuer", "resource"}, key):
			return key
		case key == "" && !strings.HasPrefix(detail.Message, "its secret"):
			return "id"
		}
		return "secret"
	})
}

func usersOf(ctx context.Context, credential admin.Credential) string {
	if len(credential.UsedBy) == 0 {
		return words.T(ctx, "settings.credentials.unused")
	}
	var users []string
	for _, user := range credential.UsedBy {
		if model, ok := strings.CutPrefix(user, admin.ModelUser); ok {
			user = words.T(ctx, "settings.credentials.model", "Name", model)
		} else if user == admin.EmailUser {
			user = words.T(ctx, "settings.credentials.email")
		} else if user == admin.ProxyUser {
			user = words.T(ctx, "settings.telegram.proxy_user")
		}
		users = append(users, user)
	}
	return words.T(ctx, "settings.credentials.used_by", "Users", strings.Join(users, ", "))
}
