package app_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/datafolder"
	"toolgate/internal/mcptest"
	"toolgate/internal/oauth"
	"toolgate/internal/oauthtest"
	"toolgate/internal/store"
)

const signInConfig = "credentials: {crm: {type: oauth}}\nservers: {crm: {url: %q, credential: crm}}\nagents: {reception: {key: " + agentKey + ", grants: {crm/*: allow}}}"

// protected returns a server whose tool "whoami" repeats the token, and whose tool "book" takes a scope of its own.
func protected(t *testing.T, provider *oauthtest.Provider, turnedAway func(*mcptest.Exchange)) *mcptest.Server {
	whoami := mcptest.Tool{Name: "whoami", Run: func(x *mcptest.Exchange) { x.Text(x.HTTP.Header.Get("Authorization")) }}
	return mcptest.NewServer(t, mcptest.Options{Tools: append(echoes("book"), whoami), Intercept: func(x *mcptest.Exchange) bool {
		scope := "read"
		if x.Arguments() == `{"slot":1}` {
			scope = "write"
		}
		answered := provider.Guard(x.Writer, x.HTTP, scope)
		if answered && turnedAway != nil {
			turnedAway(x)
		}
		return answered
	}})
}

// leaveFor presses the button on the card of crm, and returns the address that the provider sends the browser back to.
func (b *browser) leaveFor(provider *oauthtest.Provider) string {
	b.g.t.Helper()
	page := b.post("/tools/crm/sign-in").want(http.StatusOK, provider.URL)
	link := regexp.MustCompile(`id="depart"[^>]* href="([^"]+)"`).FindStringSubmatch(page.html)[1]
	return oauth.CallbackPath + "?" + provider.Agree(html.UnescapeString(link)).Encode()
}

func TestASignInLastsUntilItIsRevokedAndIsNeverShown(t *testing.T) {
	t.Parallel()
	g, provider := start(t), oauthtest.New(t)
	crm := protected(t, provider, nil)
	b := g.signIn(store.Admin)
	b.post("/tools", "title", "CRM", "transport", "http", "url", crm.URL, "credential", "+", "type", "oauth").want(http.StatusOK, "once someone has signed in")
	g.apply(signInConfig, crm.URL)
	equal(t, "requests before a sign-in", len(crm.Received("")), 0)

	callback := b.leaveFor(provider)
	g.signIn(store.Owner).get(callback).want(http.StatusConflict, "begun by someone else")
	b.get(callback).want(http.StatusOK, "is signed in to", "whoami")
	g.call("crm__whoami", `{}`).want(t, "ok", "Bearer [secret]")

	// A step up keeps the scopes that it had.
	g.call("crm__book", `{"slot":1}`).want(t, "unavailable")
	b.get("/tools/crm").want(http.StatusOK, "more access", "Sign in again")
	b.get(b.leaveFor(provider)).want(http.StatusOK, "is signed in to")
	g.call("crm__book", `{"slot":1}`).want(t, "ok")

	elsewhere := protected(t, provider, nil)
	g.apply(signInConfig, elsewhere.URL)
	g.call("crm__whoami", `{}`).want(t, "unavailable")
	equal(t, "requests to an edited url", len(elsewhere.Received("")), 0)
	g.apply(signInConfig, crm.URL)
	g.call("crm__whoami", `{}`).want(t, "ok")

	provider.Revoke()
	g.call("crm__whoami", `{}`).want(t, "unavailable", "did not run")
	view := g.awaitStatus("crm", admin.Offline)
	equal(t, "the standing", view.SignIn, oauth.Again)
	contains(t, view.Reason, "sign in again")
	b.get("/tools").want(http.StatusOK, "was revoked", "Sign in again")
	b.get(b.leaveFor(provider)).want(http.StatusOK, "is signed in to")
	g.call("crm__whoami", `{}`).want(t, "ok")

	shown := g.logs.String()
	for _, route := range []string{"/export", "/servers/crm", "/credentials", "/audit", "/calls"} {
		shown += g.manage("GET "+route, "").Body
	}
	files, _ := filepath.Glob(filepath.Join(g.data, datafolder.DatabaseFile+"*"))
	for _, file := range files {
		stored, _ := os.ReadFile(file)
		shown += string(stored)
	}
	contains(t, shown, "credential.signed_in", "SQLite format")
	lacks(t, shown, provider.Secrets()...)

	b.post("/tools/crm/sign-out").want(http.StatusOK, "has signed out", "nobody has signed in")
	g.call("crm__whoami", `{}`).want(t, "unavailable")
	contains(t, g.stranger().get(oauth.DocumentPath).want(http.StatusOK).html, `"client_id":"https://gate.example.com/client-metadata.json"`)
}

func TestASignInOutlastsARotationAndARestoreButNotALostKey(t *testing.T) {
	t.Parallel()
	g, provider := start(t), oauthtest.New(t)
	crm := protected(t, provider, nil)
	g.apply(signInConfig, crm.URL)
	b := g.signIn(store.Admin)
	b.get(b.leaveFor(provider)).want(http.StatusOK, "is signed in to")
	stored, err := store.Get(t.Context(), g.Admin.DB, (*store.Tx).Servers)
	must(t, err)
	equal(t, "online for the next start", stored["crm"].Health.Online, true)
	// A refresh takes all that is sealed: the refresh token, and the registered client's secret.
	reopenAndRefresh := func() {
		t.Helper()
		provider.Expire()
		g.open()
		g.call("crm__whoami", `{}`).want(t, "ok", "Bearer [secret]")
		g.stop()
	}

	g.stop()
	rotation, err := datafolder.Place{Folder: g.data}.Rotate(t.Context(), "", "")
	must(t, err)
	must(t, os.Remove(rotation.OldKeyFile))
	reopenAndRefresh()
	g.restore(g.backUp())
	reopenAndRefresh()
	equal(t, "refreshes", len(provider.Asked("refresh_token")), 2)

	must(t, os.Remove(filepath.Join(g.data, datafolder.KeyFile)))
	loss, err := datafolder.Place{Folder: g.data}.Forget(t.Context(), "", true)
	must(t, err)
	equal(t, "the sign-ins lost", loss.SignIns, []string{store.SignInLabel("crm")})
	g.open()
	g.call("crm__whoami", `{}`).want(t, "unavailable")
	equal(t, "the standing", g.server("crm").SignIn, oauth.Needed)
}

func TestTenCallsWithAnExpiredTokenShareOneRefreshAndKeepTheirSession(t *testing.T) {
	t.Parallel()
	g, provider := start(t), oauthtest.New(t)
	var expired atomic.Bool
	var turnedAway atomic.Int32
	allTurnedAway := make(chan struct{})
	crm := protected(t, provider, func(x *mcptest.Exchange) {
		if x.Method == "tools/call" && turnedAway.Add(1) == 10 {
			close(allTurnedAway)
		}
		if expired.Load() { // a probe's refusal too, or it would fetch the token ahead of some calls
			x.Hold(allTurnedAway)
		}
	})
	g.apply(signInConfig, crm.URL)
	b := g.signIn(store.Admin)
	b.get(b.leaveFor(provider))
	client := g.connect(legacy)
	equal(t, "the first call", client.Call("crm__book", `{}`).Outcome(), "ok")

	expired.Store(true)
	provider.Expire()
	together(10, func(i int) {
		equal(t, "a racing call", client.Call("crm__book", fmt.Sprintf(`{"n":%d}`, i)).Outcome(), "ok")
	})
	equal(t, "refreshes", len(provider.Asked("refresh_token")), 1)
	calls := crm.Calls()
	equal(t, "requests: the first, and ten that were turned away and resent", len(calls), 21)
	equal(t, "the session", calls[20].Session(), calls[0].Session())
}

func TestAClientGetsItsOwnTokensAndResendsOnlyOnce(t *testing.T) {
	t.Parallel()
	g, provider := start(t), oauthtest.New(t)
	var bookings, refusals atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case provider.Guard(w, r, "book"):
		case r.URL.Path == "/book":
			bookings.Add(1)
		case r.URL.Path == "/shut":
			refusals.Add(1)
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		}
	}))
	t.Cleanup(api.Close)
	g.apply(`credentials: {desk: {type: oauth, client_id: %s, client_secret: %q, token_url: %s/token, scopes: [book]}}
servers:
  desk:
    {kind: api, url: %q, credential: desk, health: /health, tools: {book: {description: Book., method: POST, path: /book}, shut: {description: Shut., method: POST, path: /shut}}}
agents: {reception: {key: %s, grants: {desk/*: allow}}}`, oauthtest.ClientID, oauthtest.ClientSecret, provider.URL, api.URL, agentKey)
	g.call("desk__book", `{}`).want(t, "ok")
	provider.Expire()
	g.call("desk__book", `{}`).want(t, "ok")
	equal(t, "bookings", bookings.Load(), 2)
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {"book"}}
	equal(t, "token requests", provider.Asked("client_credentials"), []url.Values{form, form})

	for range 2 {
		g.call("desk__shut", `{}`).want(t, "error", "401", "Bearer [secret]")
	}
	equal(t, "refused requests: one resent, and then none", refusals.Load(), 3)

	b, fields := g.signIn(store.Admin), []string{"type", "oauth", "client_id", oauthtest.ClientID, "token_url", provider.URL + "/token", "scopes", "book cancel"}
	b.post("/settings/credentials/desk", fields...).want(http.StatusOK)
	g.call("desk__book", `{}`).want(t, "ok") // the secret was kept
	contains(t, b.get("/settings/credentials/desk").html, `value="book cancel"`)
	b.post("/settings/credentials/desk", append(fields, "secret", "a wrong secret")...).want(http.StatusOK)
	contains(t, g.manage("POST /servers/desk/check", "").Body, "check its credential", "invalid_client")
}

func TestAnOAuthCredentialIsRefusedWhereItCannotWork(t *testing.T) {
	t.Parallel()
	g := start(t)
	g.apply("credentials: {crm: {type: oauth}, key: {type: bearer, token: a token of some length}}\n"+
		"models: {small: {provider: openai, url: %s/no-model, model: small, credential: key}}", g.url)
	for document, want := range map[string]string{
		`"credentials":{"c":{"type":"oauth","client_secret":"s"}}`:                                               "is needed with a client_secret",
		`"credentials":{"key":{"type":"oauth","client_id":"c","token_url":"http://localhost/token"}}`:            "none is stored for this client_id",
		`"credentials":{"c":{"type":"oauth","scopes":["read write"]}}`:                                           "list each by itself",
		`"credentials":{"c":{"type":"oauth","issuer":"http://id.example.com"}}`:                                  "must start with https://",
		`"credentials":{"c":{"type":"oauth","token":"t"}}`:                                                       "does not belong to an oauth credential",
		`"credentials":{"key":{"type":"oauth"}}`:                                                                 "while the model small uses it",
		`"servers":{"s":{"transport":"tunnel","credential":"crm"}}`:                                              "needs an issuer or a token_url",
		`"models":{"m":{"provider":"openai","url":"` + g.url + `/no-model","model":"small","credential":"crm"}}`: "only servers take",
	} {
		refused(t, g.rest(adminKey, "POST /apply?dry_run=true", `{"version":1,`+document+`}`).Reply, http.StatusUnprocessableEntity, want)
	}
}

func TestAnEditorNeitherSignsInNorRedirectsAnOAuthSecret(t *testing.T) {
	t.Parallel()
	g, provider := start(t), oauthtest.New(t)
	key := g.limitedKey("editor")
	e := g.editor(key)
	g.apply("credentials: {desk: {type: oauth, client_id: desk, client_secret: a secret of some length, token_url: %s/token}}", provider.URL)
	refused(t, g.rest(key, "PUT /credentials/desk", `{"type":"oauth","client_id":"desk","token_url":"`+provider.URL+`/other"}`).Reply, http.StatusForbidden, "AI editor")

	// Its own credential stops being its own once a person has signed in with it.
	e.does("create_credential", `{"id":"crm","type":"oauth","issuer":"`+provider.URL+`"}`)
	e.does("create_server", `{"name":"crm","transport":"tunnel","credential":"crm"}`)
	refused(t, g.rest(key, "POST /servers/crm/sign-in", "").Reply, http.StatusForbidden, "AI editor")
	b := g.signIn(store.Admin)
	b.get(b.leaveFor(provider)).want(http.StatusOK, "is signed in to")
	e.fails("put_server", `{"server":"crm","transport":"tunnel","credential":"crm","token":"a-token-of-the-editor-0123456789"}`, "someone else set")
	e.fails("put_server", `{"server":"crm","url":"`+provider.URL+`/mcp","credential":"crm"}`, "someone else set")
	refused(t, g.rest(key, "DELETE /servers/crm/sign-in", "").Reply, http.StatusForbidden, "AI editor")
}
