package ui

import (
	"context"
	"slices"
	"strings"

	"toolgate/internal/config"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

// makeCredential is the choice of a new credential. No credential can have it as its name.
const makeCredential = "+"

// A CredentialForm is what differs between the places that show [Form.CredentialFields].
type CredentialForm struct {
	// Carrier names the field of the header or the parameter.
	Carrier                 string
	SecretLabel, SecretHint string
	// OAuth offers the type that only servers take.
	OAuth bool
}

func (c CredentialForm) types(ctx context.Context) (options []Option) {
	types := []string{config.CredentialBearer, config.CredentialBasic, config.CredentialHeader, config.CredentialQuery}
	if c.OAuth {
		types = append(types, config.CredentialOAuth)
	}
	for _, name := range types {
		options = append(options, Option{Value: name, Label: CredentialType(ctx, name)})
	}
	return options
}

// CredentialType words the type of a credential.
func CredentialType(ctx context.Context, name string) string {
	return words.T(ctx, "credential.types."+name)
}

// CredentialValues returns what [Form.TypedCredential] reads back, in pairs of a name and a value.
func CredentialValues(c config.Credential, carrier string) []string {
	return []string{
		"type", c.Type, "username", c.Username, carrier, c.Name,
		"client_id", c.ClientID, "token_url", c.TokenURL, "scopes", strings.Join(c.Scopes, " "), "issuer", c.Issuer, "resource", c.Resource,
	}
}

// Credentials returns the choices of a credential: none, and each stored one.
func (v *Visit) Credentials() ([]Option, error) {
	page, err := v.Admin.Credentials(v.Ctx, Everything())
	options := []Option{{Label: words.T(v.Ctx, "credential.none")}}
	for _, credential := range page.Items {
		options = append(options, Option{Value: credential.ID, Label: credential.ID})
	}
	return options, err
}

// AskCredential has [Form.Credential] open with the fields of a new one of a type.
func (f *Form) AskCredential(credentialType string) {
	f.Values.Set("credential", makeCredential)
	f.Values.Set("type", credentialType)
}

// NewCredential returns what was typed into [Form.Credential], or nil if a
// stored one was picked. It fails the form if the secret is missing.
func (f *Form) NewCredential(ctx context.Context) *config.Credential {
	if f.Text("credential") != makeCredential {
		return nil
	}
	credential, secret := f.TypedCredential("carrier"), f.Text("secret")
	// A password may be empty elsewhere, but here it is likelier lost with a refused form.
	if f.Values.Get("secret") == "" && credential.Type != config.CredentialOAuth {
		f.Fail("secret", words.T(ctx, "credential.secret_needed"))
	}
	if credential.Type == config.CredentialBasic {
		secret = f.Values.Get("secret")
	}
	return new(credential.WithSecret(&secret))
}

// TypedCredential reads all but the secret. It takes only the fields of the chosen
// type, as the others are hidden. carrier is the field of the header or the parameter.
func (f *Form) TypedCredential(carrier string) config.Credential {
	credential := config.Credential{Type: f.Text("type")}
	switch credential.Type {
	case config.CredentialBasic:
		credential.Username = f.Text("username")
	case config.CredentialHeader, config.CredentialQuery:
		credential.Name = f.Text(carrier)
	case config.CredentialOAuth:
		credential.ClientID, credential.TokenURL = f.Text("client_id"), f.Text("token_url")
		credential.Issuer, credential.Resource = f.Text("issuer"), f.Text("resource")
		if scopes := f.Text("scopes"); scopes != "" {
			credential.Scopes = strings.Fields(scopes)
		}
	}
	return credential
}

// AtCredentialFields moves an error's details from a credential's keys to the fields of [Form.Credential].
func AtCredentialFields(err error) error {
	if !fault.Is(err, fault.Invalid) {
		return err
	}
	fields := map[string]string{"token": "secret", "password": "secret", "value": "secret", "client_secret": "secret", "name": "carrier"}
	moved := *fault.From(err)
	moved.Details = slices.Clone(moved.Details)
	for i, detail := range moved.Details {
		if path := detail.Path; len(path) == 3 && path[0] == "credentials" && fields[path[2]] != "" {
			moved.Details[i].Path = []string{fields[path[2]]}
		}
	}
	return &moved
}
