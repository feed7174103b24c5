package agents

import (
	"net/http"
	"net/url"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/store"
)

// A keyring is the Keys tab.
type keyring struct {
	keys        []admin.Key
	create, own *ui.Form
	// made is the key that this one answer shows, for the gateway at that address.
	made    string
	gateway *url.URL
}

func newKeyring() keyring { return keyring{create: ui.NewForm("new"), own: ui.NewForm("own")} }

// ownKeys returns the agent's keys, newest first.
func (v visit) ownKeys() ([]admin.Key, error) {
	all, err := v.Admin.Keys(v.Ctx, ui.Everything())
	keys := slices.DeleteFunc(all.Items, func(k admin.Key) bool { return k.Kind != store.AgentKey || k.Owner != v.agent.Handle })
	slices.SortStableFunc(keys, func(a, b admin.Key) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return keys, err
}

func (v visit) keys() error { return v.showKeys(newKeyring()) }

func (v visit) showKeys(ring keyring) (err error) {
	if ring.keys, err = v.ownKeys(); err != nil {
		return err
	}
	return v.show(v.path("keys"), max(ring.create.Status(), ring.own.Status()), keysTab(v, ring))
}

// createKey answers with the page itself: a redirect would have to keep the key somewhere.
func (v visit) createKey() error {
	ring, form := newKeyring(), v.Form("new")
	ring.gateway = v.Gateway()
	key, err := v.Admin.CreateKey(v.Ctx, admin.Post[admin.NewKey]{Body: admin.NewKey{Agent: v.agent.Handle, Name: form.Text("name")}})
	switch {
	case fault.Is(err, fault.Invalid):
		form.Fail("name", words.Explain(v.Ctx, fault.From(err).Message))
		ring.create = form
	case err != nil:
		return err
	}
	ring.made = key.Key
	return v.showKeys(ring)
}

func (v visit) chooseKey() error {
	ring := newKeyring()
	ring.own = v.Form("own")
	_, err := v.Admin.ChooseAgentKey(v.Ctx, admin.Put[string]{Name: v.agent.Handle, Body: ring.own.Text("key")})
	if err == nil {
		return v.Redirect(v.path("keys"), words.T(v.Ctx, "agents.keys.chosen"))
	}
	if err := ring.own.Absorb(v.Ctx, err); err != nil {
		return err
	}
	return v.showKeys(ring)
}

// key returns the key in the address, if it is this agent's.
func (v visit) key() (admin.Key, error) {
	key, err := v.Admin.Key(v.Ctx, admin.Identified{ID: v.Request.PathValue("id")})
	if err == nil && (key.Kind != store.AgentKey || key.Owner != v.agent.Handle) {
		err = &fault.Error{Code: fault.NotFound}
	}
	return key, err
}

func (v visit) askToRevokeKey() error {
	key, err := v.key()
	if err != nil {
		return err
	}
	return v.show("", http.StatusOK, revokeQuestion(v, key))
}

func (v visit) revokeKey() error {
	key, err := v.key()
	if err != nil {
		return err
	}
	if _, err := v.Admin.RevokeKey(v.Ctx, admin.Identified{ID: key.ID}); err != nil {
		return err
	}
	return v.Redirect(v.path("keys"), words.T(v.Ctx, "agents.keys.was_revoked"))
}
