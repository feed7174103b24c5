package app_test

import (
	"net/http"
	"regexp"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/fault"
	"toolgate/internal/store"
)

const (
	linkPattern     = `/join/\w+`
	adminKeyPattern = `tg_admin_\w+`
)

// match returns the first part of the page that fits.
func (p page) match(pattern string) string {
	p.t.Helper()
	found := regexp.MustCompile(pattern).FindString(p.html)
	if found == "" {
		p.t.Fatalf("%s has no %s: %s", p.path, pattern, p.text())
	}
	return found
}

func (b *browser) wantSignedOut() {
	b.g.t.Helper()
	contains(b.g.t, b.get("/password").path, "/login")
}

func (b *browser) newAdminKey() string {
	b.g.t.Helper()
	return b.post("/settings/keys", "name", "deploy").want(http.StatusOK, "only this once").match(adminKeyPattern)
}

func TestTheSessionCookieIsSafeAndNextStaysOnTheSite(t *testing.T) {
	t.Parallel()
	g := start(t)
	g.signIn(store.Owner)
	b := g.stranger()
	b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	b.header.Set("X-Forwarded-Proto", "https")
	contains(t, b.post("/login", "email", "owner@example.com", "password", password).header.Get("Set-Cookie"), "HttpOnly", "Secure", "SameSite=Lax")

	for next, want := range map[string]string{
		"/settings?a=b": "/settings?a=b", "//other.invalid": "/", "https://other.invalid": "/", `/\other.invalid`: "/",
		"/\t/other.invalid": "/", "/.//other.invalid": "/other.invalid", "javascript:1": "/",
	} {
		equal(t, "where "+next+" leads", b.post("/language", "language", "en", "next", next).header.Get("Location"), want)
	}
	equal(t, "where a sign-in leads", b.post("/login", "email", "owner@example.com", "password", password, "next", "//other.invalid").header.Get("Location"), "/")
}

func TestFormsFromAnotherSiteAreRefused(t *testing.T) {
	t.Parallel()
	g := start(t)
	b := g.signIn(store.Owner)
	for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://other.invalid"} {
		b.header = http.Header{name: {value}}
		b.post("/settings/people", "email", "new@example.com", "role", "owner").want(http.StatusForbidden)
		b.post("/login", "email", "owner@example.com", "password", password).want(http.StatusForbidden)
	}
	lacks(t, g.manage("GET /invitations", "").Body, "new@example.com")
}

func TestSigningOutEndsTheSessionForEveryCopyOfIt(t *testing.T) {
	t.Parallel()
	g := start(t)
	g.signIn(store.Owner)
	session, err := g.Admin.Accounts.SignIn(t.Context(), "owner@example.com", password, "")
	must(t, err)
	b := g.stranger()
	b.header.Set("Cookie", "toolgate_session="+session)
	b.get("/settings").want(http.StatusOK, "Time zone")
	b.post("/logout")
	b.wantSignedOut()

	for range 5 {
		b.post("/login", "email", "owner@example.com", "password", "a wrong guess").want(http.StatusUnauthorized, "is wrong")
	}
	lacks(t, b.post("/login", "email", "owner@example.com", "password", password).want(http.StatusTooManyRequests, "Wait a minute").html, password)
}

func TestInvitationsAndResetLinksAreShownOnceAndWorkOnce(t *testing.T) {
	t.Parallel()
	g := start(t)
	owner, desk := g.signIn(store.Owner), g.stranger()
	contains(t, owner.post("/settings/people", "email", "desk", "role", "operator").want(http.StatusUnprocessableEntity, "Email: must be").html, `value="desk"`)
	cancelled := owner.post("/settings/people", "email", "desk@example.com", "role", "admin")
	owner.post(cancelled.match(`/settings/invitations/\w+/cancel`)).want(http.StatusOK, "no longer works")
	desk.get(cancelled.match(linkPattern)).want(http.StatusNotFound)

	link := owner.post("/settings/people", "email", "desk@example.com", "role", "operator").match(linkPattern)
	lacks(t, owner.get("/settings/people").want(http.StatusOK, "desk@example.com Invited").html+owner.get("/settings/audit").html, link)
	desk.get(link).want(http.StatusOK, "You are invited")
	desk.post(link, "password", password, "email", "other@example.com", "role", "owner")
	desk.get("/password").want(http.StatusOK, "desk@example.com Operator")
	g.stranger().post(link, "password", password).want(http.StatusNotFound)

	reset := owner.post("/settings/people/desk@example.com/reset").match(linkPattern)
	g.stranger().post(reset, "password", "a new long password")
	desk.wantSignedOut()
	desk.post(reset, "password", password).want(http.StatusNotFound)
}

func TestALostRoleTakesItsKeysAndLinksAtOnce(t *testing.T) {
	t.Parallel()
	for route, form := range map[string][]string{"": {"role", "operator"}, "/remove": nil} {
		g := start(t)
		owner, leaver := g.signIn(store.Owner), g.signIn(store.Admin)
		key, kept := leaver.newAdminKey(), owner.newAdminKey()
		child := g.rest(key, "POST /keys", `{"admin": true}`).fields.Text("key")
		refused(t, g.rest(child, "GET /users", "").Reply, http.StatusOK)
		link := g.rest(child, "POST /invitations", `{"email": "friend@example.com", "role": "admin"}`).fields.Text("url")

		owner.get("/settings/people/admin@example.com/remove").want(http.StatusOK, "Remove admin@example.com?")
		leaver.get("/settings").want(http.StatusOK, "Time zone")
		owner.post("/settings/people/admin@example.com"+route, form...).want(http.StatusOK)

		lacks(t, leaver.get("/settings").text(), "Time zone")
		refused(t, g.rest(key, "GET /users", "").Reply, http.StatusUnauthorized)
		refused(t, g.rest(child, "GET /users", "").Reply, http.StatusUnauthorized)
		refused(t, g.rest(kept, "GET /users", "").Reply, http.StatusOK)
		g.stranger().get(regexp.MustCompile(linkPattern).FindString(link)).want(http.StatusNotFound)

		begunBefore := admin.AsUser(t.Context(), store.User{Email: "admin@example.com", Role: store.Admin})
		_, err := g.Admin.CreateKey(begunBefore, admin.Post[admin.NewKey]{Body: admin.NewKey{Admin: true}})
		equal(t, "a request that began before is forbidden", fault.Is(err, fault.Forbidden), true)
	}
}

func TestAnAdminNeitherBecomesNorControlsAnOwner(t *testing.T) {
	t.Parallel()
	g := start(t)
	owner, b := g.signIn(store.Owner), g.signIn(store.Admin)
	invitation := g.manage("POST /invitations", `{"email": "heir@example.com", "role": "owner"}`).fields.Text("id")
	ownersKey := g.manage("POST /keys", `{"admin": true}`).fields.Text("id")
	key := g.rest(b.newAdminKey(), "POST /keys", `{"admin": true}`).fields.Text("key")
	for _, request := range [][2]string{
		{"PUT /users/admin@example.com", `{"role": "owner"}`},
		{"PUT /users/owner@example.com", `{"role": "operator"}`},
		{"PUT /users/owner@example.com", `{"password": "one that the admin knows"}`},
		{"POST /users/owner@example.com/reset"},
		{"DELETE /users/owner@example.com"},
		{"POST /users", `{"email": "new@example.com", "role": "owner", "password": "one that the admin knows"}`},
		{"POST /users", `{"email": "heir@example.com", "role": "admin", "password": "one that the admin knows"}`},
		{"POST /invitations", `{"email": "new@example.com", "role": "owner"}`},
		{"POST /invitations", `{"email": "heir@example.com", "role": "operator"}`},
		{"DELETE /invitations/" + invitation},
		{"DELETE /keys/" + ownersKey},
	} {
		refused(t, g.rest(key, request[0], request[1]).Reply, http.StatusForbidden)
	}
	b.get("/settings/people/owner@example.com").want(http.StatusForbidden)
	b.post("/settings/people/admin@example.com", "role", "owner").want(http.StatusForbidden)
	b.post("/settings/keys", "name", "owner@example.com").want(http.StatusUnprocessableEntity, "new key: must have no @")

	// A reset link made for a lesser role is no way into a greater one.
	g.signIn(store.Operator)
	reset := b.post("/settings/people/operator@example.com/reset").match(linkPattern)
	owner.post("/settings/people/operator@example.com", "role", "owner").want(http.StatusOK)
	g.stranger().post(reset, "password", password).want(http.StatusNotFound)
}

func TestTheLastOwnerStays(t *testing.T) {
	t.Parallel()
	g := start(t)
	b := g.signIn(store.Owner)
	key := b.newAdminKey()
	b.post("/settings/people/owner@example.com", "role", "admin").want(http.StatusUnprocessableEntity, "only owner")
	b.post("/settings/people/owner@example.com/remove").want(http.StatusConflict, "only owner")
	refused(t, g.rest(key, "GET /users", "").Reply, http.StatusOK)

	g.manage("POST /users", `{"email": "second@example.com", "role": "owner", "password": "`+password+`"}`)
	var statuses [2]int
	together(2, func(i int) {
		statuses[i] = g.rest(adminKey, "DELETE /users/"+[]string{"owner", "second"}[i]+"@example.com", "").Status
	})
	equal(t, "the sum of the statuses", statuses[0]+statuses[1], http.StatusOK+http.StatusConflict)
}
