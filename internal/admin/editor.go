package admin

import (
	"context"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

// credentialHistory is how far back the audit trail is read for who made a credential.
const credentialHistory = 200

// An editorChange is what an AI editor's action has come to. It is judged by the
// configuration before and after, so the road that it took does not matter.
type editorChange struct {
	tx            *store.Tx
	editor        string
	before, after store.Config
	secretsBefore store.Secrets
}

func (c *editorChange) make(edit func(*store.Tx, store.Config) error) (err error) {
	if c.secretsBefore, err = c.tx.Secrets(); err != nil {
		return err
	}
	if err := edit(c.tx, c.before); err != nil {
		return err
	}
	if c.after, err = c.tx.Config(); err != nil {
		return err
	}
	for _, check := range []func() error{c.checkSections, c.checkKeys, c.checkSecrets, c.checkAgents, c.checkCredentials, c.checkServers} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func notForEditors(what string, args ...any) error {
	return fault.New(fault.Forbidden, "An AI editor may not "+what+". A person does that, in the console. Nothing was saved.", args...)
}

func (c *editorChange) checkSections() error {
	rest := c.after
	rest.Servers, rest.Credentials, rest.Keys = c.before.Servers, c.before.Credentials, c.before.Keys
	rest.Agents, rest.Trials = c.before.Agents, c.before.Trials
	if !reflect.DeepEqual(rest, c.before) {
		return notForEditors("change anything but servers, their credentials and agents")
	}
	return nil
}

// checkKeys admits connectors' tokens alone: with an agent's key the editor could make calls.
func (c *editorChange) checkKeys() error {
	if slices.ContainsFunc(c.newKeys(), func(k store.Key) bool { return k.Kind != store.ConnectorKey }) {
		return notForEditors("make or choose a key")
	}
	return nil
}

func (c *editorChange) newKeys() []store.Key {
	old := map[string]bool{}
	for _, key := range c.before.Keys {
		old[key.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(c.after.Keys), func(k store.Key) bool { return old[k.ID] })
}

// checkSecrets finds those that no spec shows, such as a bot's token.
func (c *editorChange) checkSecrets() error {
	kept := map[string]bool{}
	for _, sealed := range c.secretsBefore.Values {
		kept[string(sealed.Value)] = true
	}
	after, err := c.tx.Secrets()
	for _, sealed := range after.Values {
		if !kept[string(sealed.Value)] && sealed.Kind != store.SealedCredential {
			return notForEditors("set the secret of %s", sealed.Label)
		}
	}
	return err
}

// agentFields are those that an editor may change. Any other may open a way to talk to the agent, as a bot does.
var agentFields = []string{"title", "description", "model", "prompt", "hold", "grants", "flow", "knowledge", "voice", "transfers", "asks"}

func (c *editorChange) checkAgents() error {
	rest := func(agent config.Agent) rawjson.Object { return rawjson.Members(encode(agent)).Without(agentFields...) }
	for name, agent := range c.after.Agents {
		if reflect.DeepEqual(agent, c.before.Agents[name]) {
			continue
		}
		before, after := rest(c.before.Agents[name]), rest(agent)
		for _, field := range slices.Concat(before, after) {
			if !slices.Equal(before.Get(field.Name), after.Get(field.Name)) {
				return notForEditors("change the %s of the agent %q; send that as it was read", field.Name, name)
			}
		}
	}
	return nil
}

func (c *editorChange) checkCredentials() error {
	users := credentialUsers(c.before)
	for name, before := range c.before.Credentials {
		if reflect.DeepEqual(before, c.after.Credentials[name]) {
			continue
		}
		// An oauth credential itself says where its secret goes.
		if after := c.after.Credentials[name]; after.Spec.Type == config.CredentialOAuth {
			if err := ownsCredential(c.tx, c.editor, name); err != nil {
				return err
			}
		}
		for _, user := range users[name] {
			if _, isServer := c.before.Servers[user]; !isServer {
				return notForEditors("change the credential %q, which %s uses", name, user)
			}
		}
	}
	return nil
}

func (c *editorChange) checkServers() error {
	newKeys := c.newKeys()
	for name, server := range c.after.Servers {
		if c.before.Servers[name].Spec.Review && !server.Spec.Review {
			return notForEditors("switch off the review of %q, which would accept its tools; send review: true", name)
		}
		newConnector := slices.ContainsFunc(newKeys, func(k store.Key) bool { return k.Owner == name })
		if newConnector || !isSentTo(c.before, name, server.Spec) {
			if err := ownsCredential(c.tx, c.editor, server.Spec.Credential); err != nil {
				return err
			}
		}
	}
	return nil
}

// permitFetch keeps an editor from sending a credential somewhere new for a spec, before anything is saved.
func (s *Service) permitFetch(ctx context.Context, stored store.Config, server NewServer) error {
	if !isEditor(ctx) {
		return nil
	}
	_, isStored := stored.Credentials[server.Spec.Credential]
	redirects := isStored && server.Credential != nil && server.Credential.Type == config.CredentialOAuth
	if !redirects && isSentTo(stored, server.Name, server.Spec) {
		return nil
	}
	_, err := store.Get(ctx, s.DB, func(tx *store.Tx) (struct{}, error) {
		return struct{}{}, ownsCredential(tx, actorOf(ctx), server.Spec.Credential)
	})
	return err
}

// isSentTo reports whether a server's credential already goes where the server is.
func isSentTo(stored store.Config, name string, spec config.Server) bool {
	address, err := url.Parse(spec.URL)
	sends := func(known store.Server) bool {
		if known.Spec.Credential != spec.Credential || known.Spec.Tunnelled() != spec.Tunnelled() {
			return false
		}
		return spec.Tunnelled() || err == nil && sameOrigin(address, known.Spec.URL)
	}
	if own, found := stored.Servers[name]; found && sends(own) {
		return true
	}
	return !spec.Tunnelled() && slices.ContainsFunc(slices.Collect(maps.Values(stored.Servers)), sends)
}

// ownsCredential refuses a credential that anyone else has had a hand in. Sent
// to an address of the editor's choosing, its secret would be as good as shown.
func ownsCredential(tx *store.Tx, editor, name string) error {
	if name == "" {
		return nil
	}
	history, err := tx.Entries(store.EntryFilter{Subject: name}, credentialHistory)
	if err != nil {
		return err
	}
	history = slices.DeleteFunc(history, func(e store.Entry) bool { return !strings.HasPrefix(e.Action, "credential.") })
	for _, entry := range history {
		if entry.Actor != editor {
			break
		}
		if entry.Action == "credential."+Created {
			return nil
		}
	}
	return fault.New(fault.Forbidden, "An AI editor may not send the credential %q, which someone else set, to a new address or connector. "+
		"Add another with a placeholder, for a person to replace in the console. Nothing was saved.", name)
}
