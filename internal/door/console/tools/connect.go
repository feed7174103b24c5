package tools

import (
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/paste"
)

const (
	installCommand = "go install ./cmd/toolgate"
	exampleTool    = `import { defineTool } from "toolgate";

export const freeSlots = defineTool({
  name: "free_slots",
  description: "Free times on one day.",
  input: { date: "string" },
  readOnly: true,
  async run({ date }) {
    return { date, slots: ["10:00", "11:30"] };
  },
});`
	// makeCredential is the choice of a new credential. No credential can have it as its name.
	makeCredential = "+"
)

// A command starts a connector.
type command struct {
	paste.Command
	hasToken, loopback, exposed bool
}

func commandFor(v *ui.Visit, token string) command {
	gateway, err := url.Parse(v.Admin.PublicURL)
	if err != nil { // serve has refused such an address
		gateway = new(url.URL)
	}
	c := command{hasToken: token != "", loopback: paste.Loopback(gateway), exposed: paste.Exposed(gateway)}
	if !c.hasToken {
		token = "TOKEN"
	}
	c.Command = paste.Connector(gateway, token)
	return c
}

func addServer(v *ui.Visit) error {
	if v.Request.PostFormValue("transport") == config.TransportTunnel {
		return addLocal(v)
	}
	return addRemote(v)
}

// addLocal answers with the page itself, so that the token is in no address and no cookie.
func addLocal(v *ui.Visit) error {
	form := v.Form("local")
	added, err := v.Admin.AddServer(v.Ctx, admin.NewServer{
		Name: form.Text("name"), Spec: config.Server{Title: form.Text("title"), Transport: config.TransportTunnel},
	})
	if err := form.Absorb(v.Ctx, err); err != nil {
		return err
	}
	o := newOverview(v, url.Values{"new": {added.Name}})
	o.local, o.command = form, commandFor(v, added.Token)
	return o.show(v)
}

func addRemote(v *ui.Visit) error {
	form := v.Form("remote")
	in := admin.NewServer{Name: form.Text("name"), Spec: config.Server{
		Title: form.Text("title"), Description: form.Text("description"), URL: form.Text("url"), Credential: form.Text("credential"),
	}}
	if in.Spec.Credential == makeCredential {
		// A password may be empty elsewhere, but here it is likelier lost with a refused form.
		if form.Values.Get("secret") == "" {
			form.Fail("secret", words.T(v.Ctx, "tools.remote.secret_needed"))
			return showRemote(v, form)
		}
		in.Credential = new(typedCredential(form))
	}
	added, err := v.Admin.AddServer(v.Ctx, in)
	if err == nil {
		return v.Redirect(server{added}.path("offer"), words.T(v.Ctx, "tools.remote.added"))
	}
	if err := form.Absorb(v.Ctx, atCredentialFields(err)); err != nil {
		return err
	}
	return showRemote(v, form)
}

func showRemote(v *ui.Visit, form *ui.Form) error {
	o := newOverview(v, nil)
	o.remote = form
	return o.show(v)
}

func typedCredential(form *ui.Form) config.Credential {
	credential, secret := config.Credential{Type: form.Text("type")}, form.Text("secret")
	switch credential.Type {
	case config.CredentialBasic:
		credential.Username, secret = form.Text("username"), form.Values.Get("secret")
	case config.CredentialHeader, config.CredentialQuery:
		credential.Name = form.Text("carrier")
	}
	return credential.WithSecret(&secret)
}

// atCredentialFields moves an error's details from a credential's keys to the form's fields.
func atCredentialFields(err error) error {
	if !fault.Is(err, fault.Invalid) {
		return err
	}
	fields := map[string]string{"token": "secret", "password": "secret", "value": "secret", "name": "carrier"}
	moved := *fault.From(err)
	moved.Details = slices.Clone(moved.Details)
	for i, detail := range moved.Details {
		if path := detail.Path; len(path) == 3 && path[0] == "credentials" && fields[path[2]] != "" {
			moved.Details[i].Path = []string{fields[path[2]]}
		}
	}
	return &moved
}

func readCredentials(v *ui.Visit) ([]ui.Option, error) {
	page, err := v.Admin.Credentials(v.Ctx, ui.Everything())
	options := []ui.Option{{Label: words.T(v.Ctx, "tools.field.no_credential")}}
	for _, credential := range page.Items {
		options = append(options, ui.Option{Value: credential.ID, Label: credential.ID})
	}
	return options, err
}
