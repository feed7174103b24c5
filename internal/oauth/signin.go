package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"toolgate/internal/inbound"
	"toolgate/internal/store"
)

const (
	// attemptLife is ample for a password and a second factor.
	attemptLife = 10 * time.Minute
	// offlineScope asks an OpenID provider for a refresh token.
	offlineScope = "offline_access"
)

// ErrNoAttempt refuses a callback that belongs to no sign-in of this person's.
var ErrNoAttempt = errors.New("this sign-in was begun by someone else, has been used, or has run out; begin it again")

// An attempt is a sign-in whose person is away at the authorization server. A server has one at a time.
type attempt struct {
	Grant    grant     `json:"grant"`
	Person   string    `json:"person"`
	State    string    `json:"state"`
	Verifier string    `json:"verifier"`
	Expiry   time.Time `json:"expiry"`
	// NamesIssuer says that the provider has promised an iss in its answer.
	NamesIssuer bool `json:"names_issuer"`
}

// A Start is a person's wish to sign in.
type Start struct {
	// Person alone can finish it.
	Person    string
	PublicURL string
	// Register passes over the document, for a provider that cannot reach the gateway.
	Register bool
}

// A Departure is where to send the person.
type Departure struct {
	URL    string     `json:"url" doc:"To open within 10 minutes, in a browser where the same person is signed in to the console."`
	Issuer string     `json:"issuer"`
	Scopes []string   `json:"scopes"`
	Client ClientKind `json:"client" enum:"preregistered,document,registered"`
}

// Begin finds the authorization server and the client. Tokens that work go on working meanwhile.
func (a *Access) Begin(ctx context.Context, start Start) (Departure, error) {
	if !strings.HasPrefix(start.PublicURL, "https://") && !inbound.IsLocal(start.PublicURL) {
		return Departure{}, fmt.Errorf("a sign-in comes back only to HTTPS or localhost, and the gateway's public URL is %s; start it with another --public-url", start.PublicURL)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	last, err := store.Get(ctx, a.keeper.DB, a.read)
	if err != nil {
		return Departure{}, err
	}
	p, err := a.discover(ctx)
	if err != nil {
		return Departure{}, err
	}
	g := grant{Binding: a.target.binding(), Issuer: p.Issuer, TokenURL: p.TokenEndpoint, Resource: p.resource, Scopes: a.chooseScopes(p, last.Grant)}
	if g.Client, err = a.chooseClient(ctx, p, last, start); err != nil {
		return Departure{}, err
	}
	next := attempt{
		Grant: g, Person: start.Person, State: rand.Text() + "." + a.target.Server, Verifier: oauth2.GenerateVerifier(),
		Expiry: time.Now().Add(attemptLife), NamesIssuer: p.AuthorizationResponseIssParameterSupported,
	}
	err = a.update(ctx, func(_ *store.Tx, r *record) error {
		r.Attempt = &next
		return nil
	})
	return Departure{URL: next.address(p), Issuer: g.Issuer, Scopes: g.Scopes, Client: g.Client.Kind}, err
}

// chooseScopes adds to what was asked for before, so that a step up loses nothing.
func (a *Access) chooseScopes(p provider, last *grant) []string {
	scopes := p.scopes
	if last != nil && last.Binding == a.target.binding() && last.Issuer == p.Issuer {
		scopes = union(last.Scopes, scopes)
	}
	a.mu.Lock()
	scopes = union(scopes, a.lacking)
	a.mu.Unlock()
	if slices.Contains(p.ScopesSupported, offlineScope) {
		return union(scopes, []string{offlineScope})
	}
	return scopes
}

func (at attempt) address(p provider) string {
	g := at.Grant
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(at.Verifier)}
	if g.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", g.Resource))
	}
	request := oauth2.Config{ClientID: g.Client.ID, RedirectURL: g.Client.Callback, Scopes: g.Scopes, Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizationEndpoint}}
	return request.AuthCodeURL(at.State, options...)
}

// ServerOf returns the server that a callback's query claims to be for.
func ServerOf(answer url.Values) string {
	_, server, _ := strings.Cut(answer.Get("state"), ".")
	return server
}

// Finish takes the query that a person has come back with, once. audit is run in
// the transaction that stores the tokens.
func (a *Access) Finish(ctx context.Context, person string, answer url.Values, audit func(tx *store.Tx, issuer string) error) error {
	ctx = context.WithoutCancel(ctx) // the code is spent whether or not the browser waits
	at, err := a.takeAttempt(ctx, person, answer.Get("state"))
	if err != nil {
		return err
	}
	g := at.Grant
	switch {
	case (at.NamesIssuer || answer.Has("iss")) && answer.Get("iss") != g.Issuer:
		return fmt.Errorf("the answer does not name %s as its issuer, so it was not used", g.Issuer)
	case answer.Has("error") || answer.Get("code") == "":
		return errors.New("its authorization server answered " + cmp.Or(strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")), "with no code"))
	}
	a.conceal(g.Client.Secret)
	g.Tokens, err = a.ask(ctx, g, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {at.Verifier}, "redirect_uri": {g.Client.Callback},
	})
	if err != nil {
		return err
	}
	defer a.Reread()
	return a.update(ctx, func(tx *store.Tx, r *record) error {
		r.Grant = &g
		return audit(tx, g.Issuer)
	})
}

func (a *Access) takeAttempt(ctx context.Context, person, state string) (at *attempt, err error) {
	err = a.update(ctx, func(_ *store.Tx, r *record) error {
		at, r.Attempt = r.Attempt, nil
		if at == nil || subtle.ConstantTimeCompare([]byte(at.State), []byte(state)) != 1 ||
			at.Person != person || passed(at.Expiry) || at.Grant.Binding != a.target.binding() {
			return ErrNoAttempt
		}
		return nil
	})
	return at, err
}
