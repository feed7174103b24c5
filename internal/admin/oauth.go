package admin

import (
	"maps"
	"slices"

	"toolgate/internal/config"
)

// keepsSecret reports whether a secret that is left out of spec is the stored one. A
// client's secret is that client's alone, and no other type's is taken for it.
func keepsSecret(stored, spec config.Credential) bool {
	return stored.Type == spec.Type && stored.ClientID == spec.ClientID
}

// secretToStore returns nil to keep what is stored.
func secretToStore(stored, spec config.Credential) *string {
	if spec.Secret() == nil && !keepsSecret(stored, spec) {
		return new("") // only a client that signs in may have none
	}
	return spec.Secret()
}

func (e *edit) checkSecretIsKnown(name string, spec config.Credential) {
	switch {
	case spec.Secret() != nil || keepsSecret(e.stored.Credentials[name].Spec, spec):
	case spec.Type != config.CredentialOAuth:
		e.refuse("its secret is left out, and none of this type is stored; add its token, password or value", "credentials", name)
	case spec.TokenURL != "":
		e.refuse("is needed with a token_url, and none is stored for this client_id", "credentials", name, "client_secret")
	}
}

// checkOAuthUsers holds the servers and models that there will be to what an oauth credential can do.
func (e *edit) checkOAuthUsers(document config.Document, prune bool) {
	credential := func(name string) config.Credential {
		if spec, listed := document.Credentials[name]; listed {
			return spec
		}
		return e.stored.Credentials[name].Spec
	}
	for _, name := range slices.Sorted(maps.Keys(namesAfter(document.Models, e.stored.Models, prune))) {
		model, listed := document.Models[name]
		switch {
		case listed && credential(model.Credential).Type == config.CredentialOAuth:
			e.refuse("names an oauth credential, which only servers take; give the model a bearer or header one", "models", name, "credential")
		case !listed && credential(e.stored.Models[name].Spec.Credential).Type == config.CredentialOAuth:
			e.refuse("cannot be oauth while the model "+name+" uses it, since only servers take that", "credentials", e.stored.Models[name].Spec.Credential, "type")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(document.Servers)) {
		server := document.Servers[name]
		if c := credential(server.Credential); server.Tunnelled() && c.Type == config.CredentialOAuth && c.TokenURL == "" && c.Issuer == "" {
			e.refuse("needs an issuer or a token_url, since the gateway cannot discover them behind a connector", "servers", name, "credential")
		}
	}
}
