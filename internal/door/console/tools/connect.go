package tools

import (
	"net/url"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/paste"
)

const exampleTool = `import { defineTool } from "toolgate";

export const freeSlots = defineTool({
  name: "free_slots",
  description: "Lists the free times on one day.",
  input: { date: { type: "string", description: "YYYY-MM-DD" } },
  readOnly: true,
  async run({ date }) {
    return { date, slots: ["10:00", "11:30"] };
  },
});`

// A command starts a connector.
type command struct {
	paste.Command
	hasToken, loopback, exposed bool
}

// commandFor returns the command that serves a tools.ts.
func commandFor(v *ui.Visit, token string) command { return commandOf(v, token, paste.Connector) }

// command returns the command of the server's connector, with an example if the target is empty.
func (s server) command(v *ui.Visit, target string) command {
	return commandOf(v, s.Token, func(gateway *url.URL, token string) paste.Command {
		if target == "" {
			return paste.ConnectorOf(s.Kind, gateway, token)
		}
		return paste.Tunnel(gateway, token, target)
	})
}

func commandOf(v *ui.Visit, token string, write func(gateway *url.URL, token string) paste.Command) command {
	gateway := v.Gateway()
	c := command{hasToken: token != "", loopback: paste.Loopback(gateway), exposed: paste.Exposed(gateway)}
	if !c.hasToken {
		token = "TOKEN"
	}
	c.Command = write(gateway, token)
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
	query := v.Request.URL.Query()
	query.Set("new", added.Name)
	o := newOverview(v, query)
	o.local, o.command = form, commandFor(v, added.Token)
	return o.show(v)
}

func addRemote(v *ui.Visit) error {
	form := v.Form("remote")
	in := admin.NewServer{Name: form.Text("name"), Spec: config.Server{
		Title: form.Text("title"), Description: form.Text("description"), URL: form.Text("url"), Credential: form.Text("credential"),
	}}
	if in.Credential = form.NewCredential(v.Ctx); form.Failed() {
		return showRemote(v, form)
	}
	added, err := v.Admin.AddServer(v.Ctx, in)
	if err == nil {
		return v.Redirect(server{added}.path("offer"), words.T(v.Ctx, "tools.remote.added"))
	}
	if err := form.Absorb(v.Ctx, ui.AtCredentialFields(err)); err != nil {
		return err
	}
	return showRemote(v, form)
}

func showRemote(v *ui.Visit, form *ui.Form) error {
	o := newOverview(v, v.Request.URL.Query())
	o.remote = form
	return o.show(v)
}
