package admin

import (
	"maps"
	"strings"

	"toolgate/internal/config"
)

// These stand for the email channel and Telegram's proxy among a credential's
// users. Each is its place in a document, and so cannot be a server's name.
const (
	EmailUser = "notify.email"
	ProxyUser = "settings.telegram"
)

func (e *edit) checkMailCredential(document config.Document, prune bool) {
	email, inherited := e.stored.Notify.Email, document.Notify == nil
	if !inherited {
		email = document.Notify.Email
	}
	if email != nil {
		e.checkBasic(document, prune, EmailUser, email.Credential, inherited)
	}
}

func (e *edit) checkProxyCredential(document config.Document, prune bool) {
	access, inherited := e.stored.Settings.Telegram, document.Settings == nil
	if !inherited {
		access = document.Settings.Telegram
	}
	e.checkBasic(document, prune, ProxyUser, access.Credential, inherited)
}

// checkBasic makes sure that a user is left with a credential that it can sign in
// with. An inherited user is stored, and not in the document.
func (e *edit) checkBasic(document config.Document, prune bool, user, name string, inherited bool) {
	if name == "" || inherited && prune {
		return
	}
	credentials := map[string]config.Credential{}
	if !prune {
		for name, stored := range e.stored.Credentials {
			credentials[name] = stored.Spec
		}
	}
	maps.Copy(credentials, document.Credentials)
	at := strings.Split(user+".credential", ".")
	switch credential, ok := credentials[name]; {
	case !ok:
		e.refuse("there is "+noSuch("credential", name, credentials), at...)
	case credential.Type == config.CredentialBasic:
	case inherited:
		e.refuse("must stay basic while "+user+" signs in with it", "credentials", name, "type")
	default:
		e.refuse("must name a basic credential, with a username and a password", at...)
	}
}
