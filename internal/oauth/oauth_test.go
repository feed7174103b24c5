package oauth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/oauthtest"
	"toolgate/internal/outbound"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const person = "admin@example.com"

// A rig is a server that a provider protects. It fails the test on a token that is not stored yet.
type rig struct {
	*Access
	t         *testing.T
	provider  *oauthtest.Provider
	transport *http.Transport
	named     atomic.Pointer[oauthtest.Provider] // the one that the server names now
}

func each(t *testing.T, credential config.Credential, test func(*testing.T, *rig)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		r := &rig{t: t, provider: oauthtest.New(t), transport: &http.Transport{DisableKeepAlives: true}}
		r.named.Store(r.provider)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if !r.named.Load().Guard(w, request, "read") && request.Header.Get("Authorization") != "Bearer "+r.stored().Grant.Tokens.Access {
				t.Error("a token was used before it was stored")
			}
		}))
		t.Cleanup(server.Close)
		box, err := secret.NewBox(secret.NewKey())
		must(t, err)
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.PutCredential(store.Credential{Name: "key", Sealed: box.Seal(nil, "key")}), tx.PutServer("crm", config.Server{Credential: "key"}))
		})
		keeper := &Keeper{DB: db, Box: box, Transport: r.transport, Logger: slog.New(slog.DiscardHandler)}
		t.Cleanup(keeper.Close)
		r.Access = keeper.Open(Target{Server: "crm", URL: server.URL + "/mcp", MCP: true, Credential: credential})
		test(t, r)
	})
}

func unregistered() config.Credential {
	return config.Credential{Type: config.CredentialOAuth, ClientSecret: new("")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func (r *rig) stored() record {
	stored, err := store.Get(context.Background(), r.keeper.DB, r.read)
	if err != nil {
		r.t.Error(err)
	}
	return stored
}

func (r *rig) begin() (Departure, error) {
	return r.Begin(r.t.Context(), Start{Person: person, PublicURL: "http://localhost:8080"})
}

// agreed returns the query of a callback that has not arrived yet.
func (r *rig) agreed() url.Values {
	r.t.Helper()
	departure, err := r.begin()
	must(r.t, err)
	return r.named.Load().Agree(departure.URL)
}

func (r *rig) finish(who string, answer url.Values) error {
	return r.Finish(r.t.Context(), who, answer, func(*store.Tx, string) error { return nil })
}

// signInExpired leaves a token that the gateway knows to have run out.
func (r *rig) signInExpired() {
	r.t.Helper()
	r.provider.SetLifetime(-1)
	must(r.t, r.finish(person, r.agreed()))
	r.provider.SetLifetime(3600)
}

func (r *rig) call(ctx context.Context, access *Access) error {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.target.URL, strings.NewReader("{}"))
	response, err := link{outbound.Direct{Transport: r.transport}, access}.RoundTrip(request)
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

func (r *rig) wantRefreshes(want int) {
	r.t.Helper()
	if got := len(r.provider.Asked("refresh_token")); got != want {
		r.t.Errorf("got %d refreshes, want %d", got, want)
	}
}

func TestRacingCallsShareOneRefreshThatIsSavedBeforeUse(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		r.signInExpired()
		// Half of the calls are from before an edit of the server.
		accesses := []*Access{r.Access, r.keeper.Open(r.target)}
		var begun, calls sync.WaitGroup
		begun.Add(10)
		r.provider.Before(func(url.Values) int { begun.Wait(); return 0 })
		for i := range 10 {
			calls.Go(func() {
				begun.Done()
				if err := r.call(t.Context(), accesses[i%2]); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		r.wantRefreshes(1)
	})
}

func TestARefreshOutlivesTheCallerWhoBeganIt(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		r.signInExpired()
		ctx, hangUp := context.WithCancel(t.Context())
		left := make(chan struct{})
		r.provider.Before(func(url.Values) int { hangUp(); <-left; return 0 })
		if err := r.call(ctx, r.Access); !errors.Is(err, tool.ErrNotSent) {
			t.Errorf("got %v, want a call that was not sent", err)
		}
		close(left)
		must(t, r.call(t.Context(), r.Access))
		r.wantRefreshes(1)
	})
}

func TestAProviderThatIsDownRevokesNothing(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		r.signInExpired()
		for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests, http.StatusNotFound} {
			r.provider.Before(func(url.Values) int { return status })
			access := r.keeper.Open(r.target)
			err := r.call(t.Context(), access)
			if !errors.Is(err, tool.ErrNotSent) || access.Standing() != SignedIn || strings.Contains(err.Error(), r.stored().Grant.Tokens.Refresh) {
				t.Errorf("after HTTP %d it stands as %q, with the error %v", status, access.Standing(), err)
			}
		}
		r.provider.Before(nil)
		must(t, r.call(t.Context(), r.Access))

		r.provider.Revoke()
		for range 2 {
			fails(t, r.call(t.Context(), r.Access), "sign in again")
		}
		fails(t, r.call(t.Context(), r.keeper.Open(r.target)), "sign in again")
		r.wantRefreshes(5) // a revoked token is tried once
	})
}

func TestARefusalInAProvidersOwnWordsAsksForASignInAndKeepsTheTokens(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		r.signInExpired()
		for code, want := range map[string]Standing{"bad_refresh_token": Again, "temporarily_unavailable": SignedIn} {
			r.provider.Refuse(code)
			access := r.keeper.Open(r.target)
			err := r.call(t.Context(), access)
			if fails(t, err, code); access.Standing() != want || errors.Is(err, tool.ErrRefused) != (want == Again) {
				t.Errorf("after %s it stands as %q, with the error %v; want %q", code, access.Standing(), err, want)
			}
		}
		r.provider.Refuse("")
		must(t, r.call(t.Context(), r.Access))
	})
}

func TestACallbackCountsOnceAndOnlyAsItWasBegun(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		answer := r.agreed()
		fails(t, r.finish("other@example.com", answer), ErrNoAttempt.Error())
		fails(t, r.finish(person, url.Values{"state": {"guess.crm"}, "code": answer["code"], "iss": answer["iss"]}), ErrNoAttempt.Error())
		must(t, r.finish(person, answer))
		fails(t, r.finish(person, answer), ErrNoAttempt.Error())

		for _, issuer := range [][]string{nil, {r.provider.URL + "/"}} {
			answer = r.agreed()
			answer["iss"] = issuer
			fails(t, r.finish(person, answer), "as its issuer")
		}

		answer = r.agreed()
		must(t, r.update(t.Context(), func(_ *store.Tx, stored *record) error {
			stored.Attempt.Expiry = stored.Attempt.Expiry.Add(-attemptLife - time.Second)
			return nil
		}))
		fails(t, r.finish(person, answer), ErrNoAttempt.Error())
		if redeemed := len(r.provider.Asked("authorization_code")); redeemed != 1 {
			t.Errorf("%d codes were sent to the provider, want 1", redeemed)
		}
		must(t, r.call(t.Context(), r.Access))

		_, err := r.Begin(t.Context(), Start{Person: person, PublicURL: "http://gate.example.com"})
		fails(t, err, "HTTPS or localhost")
	})
}

func TestAClientsSecretStaysWithItsProvider(t *testing.T) {
	credential := config.Credential{Type: config.CredentialOAuth, ClientID: oauthtest.ClientID, ClientSecret: new(oauthtest.ClientSecret)}
	each(t, credential, func(t *testing.T, r *rig) {
		must(t, r.finish(person, r.agreed()))
		r.named.Store(oauthtest.New(t))
		_, err := r.begin()
		fails(t, err, "its client belongs to "+r.provider.URL)
	})
}

func TestASignInGoesWithItsKeyOrItsServer(t *testing.T) {
	each(t, unregistered(), func(t *testing.T, r *rig) {
		db := r.keeper.DB
		for what, lose := range map[string]func(*store.Tx) error{
			"key": func(tx *store.Tx) error {
				return tx.PutSecrets(store.Secrets{Values: []store.Sealed{{Kind: store.SealedSignIn, Label: store.SignInLabel("crm")}}})
			},
			"server": func(tx *store.Tx) error {
				return errors.Join(tx.DeleteServers("crm"), tx.PutServer("crm", config.Server{Credential: "key"}))
			},
		} {
			must(t, r.finish(person, r.agreed()))
			before := len(storetest.Get(t, db, (*store.Tx).Secrets).Values)
			storetest.Write(t, db, lose)
			if after := len(storetest.Get(t, db, (*store.Tx).Secrets).Values); before != 2 || after != 1 {
				t.Errorf("the loss of its %s left %d of %d secrets, want 1 of 2", what, after, before)
			}
		}
	})
}
