package oauth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"toolgate/internal/inbound"
)

// The gateway's addresses, below its public URL.
const (
	CallbackPath = "/oauth/callback"
	DocumentPath = "/client-metadata.json"
)

// A ClientKind says how an authorization server knows the gateway.
type ClientKind string

// The kinds of client, in the order in which they are preferred.
const (
	Preregistered ClientKind = "preregistered"
	ByDocument    ClientKind = "document"
	Registered    ClientKind = "registered"
)

// How a client proves itself at a token endpoint.
const (
	methodBasic = "client_secret_basic"
	methodPost  = "client_secret_post"
	methodNone  = "none"
)

type client struct {
	Kind   ClientKind `json:"kind"`
	ID     string     `json:"id"`
	Method string     `json:"method"`
	// Callback is where the sign-in came back to.
	Callback string `json:"callback"`
	// Only a registered client keeps its secret here.
	Secret string    `json:"secret,omitzero"`
	Expiry time.Time `json:"expiry,omitzero"`
}

// style is left to trial only for client credentials: a code or a refresh token must not be sent twice.
func (c client) style() oauth2.AuthStyle {
	switch c.Method {
	case "":
		return oauth2.AuthStyleAutoDetect
	case methodBasic:
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

// method returns the first that the provider takes. With no list, RFC 8414 has it take Basic.
func (p provider) method() string {
	for _, method := range []string{methodBasic, methodPost, methodNone} {
		if slices.Contains(p.TokenEndpointAuthMethodsSupported, method) {
			return method
		}
	}
	return methodBasic
}

// A Document describes the gateway to an authorization server, which fetches it by its ID.
type Document struct {
	ID            string   `json:"client_id"`
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
	Method        string   `json:"token_endpoint_auth_method"`
}

// DocumentAt returns the document of a gateway, and whether its public URL can have one.
func DocumentAt(publicURL string) (Document, bool) {
	return Document{
		ID: publicURL + DocumentPath, Name: "Toolgate", RedirectURIs: []string{publicURL + CallbackPath},
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Method: methodNone,
	}, strings.HasPrefix(publicURL, "https://")
}

// chooseClient never shows one authorization server the client of another.
func (a *Access) chooseClient(ctx context.Context, p provider, last record, start Start) (client, error) {
	c, known := a.target.Credential, cmp.Or(last.Grant, new(grant))
	document, public := DocumentAt(start.PublicURL)
	chosen := client{Callback: start.PublicURL + CallbackPath, Method: methodNone}
	switch {
	case c.ClientID != "" && c.Issuer == "" && known.Client.ID == c.ClientID && known.Issuer != p.Issuer:
		return chosen, fmt.Errorf("it now names the authorization server %s, and its client belongs to %s; if the client is known there too, give that as the credential's issuer", p.Issuer, known.Issuer)
	case c.ClientID != "":
		chosen.Kind, chosen.ID = Preregistered, c.ClientID
		if a.target.secret() != "" {
			chosen.Method = p.method()
		}
		return chosen, nil
	// After an attempt that never came back, the provider may have forgotten the client.
	case known.Client.Kind == Registered && known.Issuer == p.Issuer && known.Client.Callback == chosen.Callback && !passed(known.Client.Expiry) && last.Attempt == nil:
		return known.Client, nil
	case public && p.ClientIDMetadataDocumentSupported && !start.Register:
		chosen.Kind, chosen.ID = ByDocument, document.ID
		return chosen, nil
	case p.RegistrationEndpoint == "":
		return chosen, fmt.Errorf("its authorization server %s lets no client register itself; register one there with the redirect address %s, and give the credential its client_id", p.Issuer, chosen.Callback)
	}
	return a.register(ctx, p, document)
}

func (a *Access) register(ctx context.Context, p provider, document Document) (client, error) {
	callback, application := document.RedirectURIs[0], "web"
	if inbound.IsLocal(callback) {
		application = "native"
	}
	answer, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: document.Name, RedirectURIs: document.RedirectURIs, GrantTypes: document.GrantTypes, ResponseTypes: document.ResponseTypes,
		TokenEndpointAuthMethod: p.method(), ApplicationType: application,
	}, a.keeper.unredirected())
	if err != nil {
		// The SDK puts a body that it cannot read in brackets, and that may hold a secret.
		cause, _, _ := strings.Cut(err.Error(), " ({")
		return client{}, fmt.Errorf("its authorization server %s did not register the gateway: %s", p.Issuer, cause)
	}
	registered := client{
		Kind: Registered, ID: answer.ClientID, Method: cmp.Or(answer.TokenEndpointAuthMethod, p.method()),
		Callback: callback, Secret: answer.ClientSecret, Expiry: answer.ClientSecretExpiresAt,
	}
	if registered.Secret == "" || registered.Method == methodNone {
		registered.Method, registered.Secret = methodNone, ""
	}
	return registered, nil
}
