// Package oauth gets the tokens of oauth credentials, by the client's own secret
// or by an admin's sign-in, keeps them fresh, and puts them on a server's requests.
package oauth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/replica"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// patience bounds each exchange with an authorization server.
const patience = 15 * time.Second

// A Keeper is what all of a gateway's [Access] values share.
type Keeper struct {
	DB       *store.DB
	Box      *secret.Box
	Replicas *replica.Set
	// Transport is what authorization servers are reached by, also for a server behind a connector.
	Transport http.RoundTripper
	Logger    *slog.Logger

	// turns has a *sync.Mutex for each server, held while its refresh token is
	// spent: calls from before an edit of the server still run on the older Access.
	turns sync.Map

	mu       sync.Mutex
	closed   bool
	renewals sync.WaitGroup
}

// Close waits for the renewals under way, so that no new refresh token is lost.
func (k *Keeper) Close() {
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	k.renewals.Wait()
}

func (k *Keeper) isClosed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.closed
}

func (k *Keeper) start(renewal func()) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return errors.New("the gateway is stopping")
	}
	k.renewals.Go(renewal)
	return nil
}

// A Target is a server with an oauth credential.
type Target struct {
	Server string
	// URL is empty behind a connector.
	URL string
	MCP bool
	// Credential holds its secret.
	Credential     config.Credential
	CredentialName string
}

// binding is all that a sign-in was given for. If any of it changes, its tokens
// are not sent. The client's secret may change: the client is still the same.
func (t Target) binding() string {
	c := t.Credential
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", t.URL, t.CredentialName, c.ClientID, c.Issuer, c.Resource, c.Scopes)))
}

// An Access is the gateway's standing at one target. It is safe for concurrent use.
type Access struct {
	// Redactor removes the client's secret and the latest tokens from what the server says.
	Redactor *secret.Redactor

	keeper  *Keeper
	target  Target
	held    atomic.Pointer[held]
	refused atomic.Pointer[time.Time] // when the server last turned down a token that could not be bettered
	unsaved *unsaved                  // guarded by the server's turn

	mu      sync.Mutex
	renewal *renewal // the one under way
	lacking []string // the scopes that the server has asked for since the sign-in
	secrets []string // the latest that Redactor was given
}

// Open returns the access to a target. It reads and sends nothing until a request needs a token.
func (k *Keeper) Open(target Target) *Access {
	a := &Access{Redactor: new(secret.Redactor), keeper: k, target: target}
	a.conceal()
	return a
}

// BySignIn reports whether its tokens come from a person's sign-in. It is false of nil.
func (a *Access) BySignIn() bool { return a != nil && a.target.Credential.TokenURL == "" }

// A Standing says whether someone has to sign in.
type Standing string

// The standings of an [Access] whose tokens come by sign-in.
const (
	SignedIn Standing = "signed_in"
	// Needed: nobody has signed in for this target.
	Needed Standing = "needed"
	// Again: the sign-in was revoked, has run out, or is no longer taken.
	Again Standing = "again"
	// MoreScopes: the server wants more than the sign-in gave.
	MoreScopes Standing = "more_scopes"
)

var (
	errNeeded = refusal("nobody has signed in to it yet; sign in from its card in the console")
	errAgain  = refusal("its sign-in was revoked or has run out; sign in again from its card in the console")
)

func refusal(text string) error { return tool.Mark(errors.New(text), tool.ErrNotSent, tool.ErrRefused) }

// Standing is empty unless tokens come by sign-in and one has been looked for. It never waits.
func (a *Access) Standing() Standing {
	if !a.BySignIn() {
		return ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch h := a.held.Load(); {
	case h == nil:
		return ""
	case errors.Is(h.err, errNeeded):
		return Needed
	case errors.Is(h.err, errAgain), a.refused.Load() != nil:
		return Again
	case len(a.lacking) > 0:
		return MoreScopes
	}
	return SignedIn
}

// LendsTo reports whether its sign-in may serve another target, which takes the
// same credential and the same origin. It is false of nil.
func (a *Access) LendsTo(other Target) bool {
	if a.Standing() != SignedIn || a.target.CredentialName != other.CredentialName || !reflect.DeepEqual(a.target.Credential, other.Credential) {
		return false
	}
	own, ownErr := url.Parse(a.target.URL)
	theirs, theirErr := url.Parse(other.URL)
	return ownErr == nil && theirErr == nil && originOf(own) == originOf(theirs)
}

// Reread drops what is held in memory, after the stored sign-in has changed.
func (a *Access) Reread() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.renewal, a.lacking = nil, nil
	a.held.Store(nil)
	a.refused.Store(nil)
}
