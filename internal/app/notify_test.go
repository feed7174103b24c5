package app_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/rawjson"
)

const hookKey, hookPath = "0123456789-hook-signing-key-0123", "/T000/private-path"

// receiveHooks returns a webhook's url, and a way to await its next body. It
// takes only what the specification's own library finds signed with hookKey.
func receiveHooks(t *testing.T) (url string, next func() rawjson.Object) {
	verifier, err := webhooks.NewWebhookRaw([]byte(hookKey))
	must(t, err)
	bodies := make(chan []byte, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		bodies <- body
	}))
	t.Cleanup(receiver.Close)
	return receiver.URL + hookPath, func() rawjson.Object {
		t.Helper()
		select {
		case body := <-bodies:
			return rawjson.Members(body)
		case <-time.After(mcptest.Patience):
			t.Fatal("no notice came")
			return nil
		}
	}
}

func TestAWaitingCallAndAnOutageReachASignedWebhook(t *testing.T) {
	t.Parallel()
	url, next := receiveHooks(t)
	crm := offering(t, echoes("cancel")...)
	g := startWith(t, "probe_online: 50ms", servers{"crm": crm})
	g.apply("agents: {reception: {title: Desk, hold: 0s, grants: {crm/cancel: confirm}}}\nnotify: {webhooks: [{url: %q, secret: %q}]}",
		url, "whsec_"+base64.StdEncoding.EncodeToString([]byte(hookKey)))

	g.call("crm__cancel", `{"patient":"confidential"}`).want(t, "pending")
	id, notice := g.logged("")[0].ID, next()
	equal(t, "the type", notice.Text("type"), "call.pending")
	contains(t, string(notice.Get("data")), `"id":"`+id, `"agent_title":"Desk"`, `"tool":"cancel"`, `"expires_at":"2`, `"link":"https://gate.example.com/approvals/`+id)
	lacks(t, string(notice.JSON()), "confidential")

	crm.Close()
	contains(t, string(next().JSON()), `"type":"server.offline"`, `"reason":"`, `"agent":"reception"`, `"tools":1`)
}

func TestAWebhooksSecretsAreKeptAndNeverShown(t *testing.T) {
	t.Parallel()
	url, next := receiveHooks(t)
	g := start(t)
	g.apply("notify: {webhooks: [{url: %q, secret: wrong}]}", url)
	failed := g.manage("POST /notify/test", "").Body
	contains(t, failed, `"ok":false`, "HTTP 401", "127.0.0.1:")

	put := g.manage("PUT /notify", fmt.Sprintf(`{"webhooks":[{"url":%q,"secret":%q}]}`, url, hookKey)).Body
	exported := g.manage("GET /export", "").Body
	contains(t, g.manage("POST /apply?prune=true", exported).Body, `"kind":"notify","name":"","action":"unchanged"`)
	g.restart()
	contains(t, g.manage("POST /notify/test", "").Body, `"ok":true`)
	equal(t, "the type", next().Text("type"), "notify.test")
	refused(t, g.rest(adminKey, "PUT /notify", fmt.Sprintf(`{"webhooks":[{"url":%q}]}`, url+"2")).Reply, http.StatusUnprocessableEntity, "none is stored for this url")

	lacks(t, put+exported+g.manage("GET /notify", "").Body, hookKey)
	audit := g.manage("GET /audit", "").Body
	contains(t, audit, "notify.created", "notify.updated", "Its secret was set")
	lacks(t, failed+audit+g.logs.String(), hookKey, hookPath)
	g.stop()
	stored, err := os.ReadFile(filepath.Join(g.data, "toolgate.db"))
	must(t, err)
	lacks(t, string(stored), hookKey, hookPath)
}

func TestNoticesKeepOffPrivateAddressesWhenServersDo(t *testing.T) {
	t.Parallel()
	url, _ := receiveHooks(t)
	g := start(t)
	own := g.url[len("http://"):]
	g.apply("settings: {refuse_private_addresses: true}\nnotify: {webhooks: [{url: %q, secret: s}], email: {smtp: %q, from: a@b.test, to: [c@b.test]}}", url, own)
	results, err := g.Admin.TestNotify(admin.As(t.Context(), "tester"), struct{}{})
	must(t, err)
	equal(t, "the results", len(results.Results), 2)
	for _, result := range results.Results {
		contains(t, result.Error, "is a private address")
		lacks(t, result.Error, hookPath)
	}
}

func TestEmailHoldsOnToItsCredential(t *testing.T) {
	t.Parallel()
	const email = `"notify":{"email":{"smtp":"smtp.test:587","credential":"mail","from":"gate@clinic.test"}}`
	g := start(t)
	g.manage("POST /apply", `{"version":1,"credentials":{"mail":{"type":"basic","username":"u","password":"p"}},`+email+`}`)
	contains(t, g.manage("GET /credentials/mail", "").Body, `"used_by":["notify.email"]`)
	contains(t, g.manage("POST /notify/test", "").Body, "nobody to write to")

	refused(t, g.rest(adminKey, "DELETE /credentials/mail", "").Reply, http.StatusConflict, "notify.email")
	refused(t, g.rest(adminKey, "PUT /credentials/mail", `{"type":"bearer","token":"t"}`).Reply, http.StatusUnprocessableEntity, "must stay basic")
	refused(t, g.rest(adminKey, "POST /apply?prune=true", `{"version":1,`+email+`}`).Reply, http.StatusUnprocessableEntity, "no credential")

	contains(t, g.manage("POST /apply?prune=true", `{"version":1}`).Body, `"kind":"notify","name":"","action":"deleted"`)
	lacks(t, g.manage("GET /export", "").Body, "mail")
}
