package app_test

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate/internal/admin"
	"toolgate/internal/backup"
	"toolgate/internal/config"
	"toolgate/internal/datafolder"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
)

const sealedToken = "the-token-of-the-crm"

// startSealed returns a desk with one sealed value of each kind, and the file that gave it them.
func startSealed(t *testing.T) (*desk, config.Document) {
	t.Helper()
	d := startDesk(t, "", "confirm", echoes("find")...)
	d.permit("0s", "crm/book: confirm, crm/find: allow")
	hook := offering(t) // it need only be there
	file, err := config.Parse("test.yaml", []byte("version: 1\ncredentials: {crm: {type: bearer, token: "+sealedToken+"}}\n"+
		"servers: {crm: {url: '"+d.crm.URL+"', credential: crm}}\n"+
		"notify: {webhooks: [{url: '"+hook.URL+"', secret: whsec_"+base64.StdEncoding.EncodeToString(make([]byte, 32))+"}]}"), nil)
	must(t, err)
	_, err = d.Admin.ApplyIfChanged(admin.As(t.Context(), "tester"), file.Document)
	must(t, err)
	return d, file.Document
}

func (g *gateway) backUp() *bytes.Buffer {
	g.t.Helper()
	var file bytes.Buffer
	_, err := backup.Source{Folder: g.data}.Write(g.t.Context(), &file)
	must(g.t, err)
	return &file
}

// restore stops the gateway and gives it a new folder.
func (g *gateway) restore(file *bytes.Buffer) backup.Restored {
	g.t.Helper()
	g.stop()
	g.data = filepath.Join(g.data, "restored")
	restored, err := backup.Target{Folder: g.data}.Restore(g.t.Context(), file)
	must(g.t, err)
	return restored
}

func (g *gateway) tables() map[string][]string {
	return storetest.Dump(g.t, filepath.Join(g.data, datafolder.DatabaseFile))
}

func (d *desk) wantCredential(want string) {
	d.t.Helper()
	d.awaitStatus("crm", "online")
	d.call("crm__find", "{}").want(d.t, "ok")
	calls := d.crm.Calls()
	equal(d.t, "the credential", calls[len(calls)-1].HTTP.Header.Get("Authorization"), strings.TrimSpace("Bearer "+want))
}

func TestPromiseARestoredBackupEqualsItsSource(t *testing.T) {
	d, _ := startSealed(t)
	d.signIn(store.Owner)
	d.call("crm__find", `{"n":7300000000000000123}`, "Idempotency-Key", "one", inChat, "chat").want(t, "ok")
	const arguments = `{"time":"10:00","order":7300000000000000123}`
	id := d.ask(arguments)
	live := d.backUp()
	d.stop() // or its own background work could change it between the backup and the comparison
	source, stopped := d.tables(), d.backUp()

	equal(t, "the calls that wait", d.restore(stopped).Pending, []string{id})
	restored := d.tables()
	// A restore adds its own entry, and a warning as the reason of each waiting call.
	restored["audit"] = slices.DeleteFunc(restored["audit"], func(row string) bool { return strings.Contains(row, "backup.restored") })
	for i, row := range restored["calls"] {
		if before, rest, found := strings.Cut(row, "This call came back"); found && strings.HasPrefix(row, id) {
			_, after, _ := strings.Cut(rest, "running it again.")
			restored["calls"][i] = before + after
		}
	}
	equal(t, "the tables", restored, source)
	for _, table := range []string{"credentials", "approvals", "users", "sessions", "keys", "calls", "idempotency_keys", "conversations"} {
		if len(source[table]) == 0 {
			t.Errorf("%s is empty, so its equality says nothing", table)
		}
	}

	d.restore(live)
	d.open()
	d.stranger().post("/login", "email", "owner@example.com", "password", password).want(http.StatusOK, "owner@example.com")
	d.signIn(store.Admin).get("/settings/audit?action=backup.restored").want(http.StatusOK, "Backup restored")
	d.wantCredential(sealedToken)
	equal(t, "a repeat", d.ask(arguments), id)
	d.approveCall(id).want(t, "ok")
	equal(t, "a second approval", d.approveCall(id).Status, http.StatusConflict)
	d.ran(`{"n":7300000000000000123}`, "{}", arguments)
}

func TestPromiseARestoreRunsNoCallUnseen(t *testing.T) {
	d := startDesk(t, "", "confirm")
	approved, pending, late := d.ask(`{"time":"1"}`), d.ask(`{"time":"2"}`), d.ask(`{"time":"3"}`)
	equal(t, "restored, before any restore", d.nextWaiting().Restored, false)
	d.setDown(true)
	d.approveCall(approved).want(t, "approved")
	d.stop()
	storetest.Exec(t, filepath.Join(d.data, datafolder.DatabaseFile), `UPDATE approvals SET expires_at = 1 WHERE call_id = '`+late+`'`)
	file := d.backUp()
	d.open()
	d.setDown(false)
	d.outcomeOf(approved).want(t, "ok")

	restored := d.restore(file)
	equal(t, "the report", [][]string{restored.Reopened, restored.Pending, restored.Unknown}, [][]string{{approved}, {pending}, {late}})
	d.open()
	d.setDown(false)
	waiting := itemsOf[admin.Approval](d.gateway, "GET /approvals")
	equal(t, "the calls that wait for a person", len(waiting), 2)
	for _, a := range waiting {
		equal(t, "restored", a.Restored, true)
		contains(t, strings.Join(a.Warnings, " "), "came back from a backup", "may have run")
	}
	d.signIn(store.Operator).get("/approvals").want(http.StatusOK, "came back from a backup")
	d.outcomeOf(late).want(t, "unknown", "may have run")
	equal(t, "the calls to look into", d.manage("GET /attention", "").fields.Get("needs_look").String(), "1")
	d.approveCall(pending).want(t, "ok")
	d.manage("POST /approvals/"+approved+"/reject", "")
	d.outcomeOf(approved).want(t, "rejected", "may have run", "A person rejected")
	d.ran(`{"time":"1"}`, `{"time":"2"}`)
}

func TestRotationResealsEverySecretAndErasesTheOld(t *testing.T) {
	d, file := startSealed(t)
	old := storetest.Get(t, d.Admin.DB, (*store.Tx).Secrets).Values
	storetest.Write(t, d.Admin.DB, func(tx *store.Tx) error {
		return tx.PutCredential(store.Credential{Name: "gone", Sealed: bytes.Repeat([]byte("removed secret "), 2000)})
	})
	d.stop()
	// An older release left the bytes of a removed credential in the file.
	storetest.Exec(t, filepath.Join(d.data, datafolder.DatabaseFile), `DELETE FROM credentials WHERE name = 'gone'`)

	rotation, err := datafolder.Place{Folder: d.data}.Rotate(t.Context(), "", "")
	must(t, err)
	equal(t, "values resealed", rotation.Resealed, 3)
	equal(t, "warnings", rotation.Warnings, nil)
	must(t, os.Remove(rotation.OldKeyFile))
	for name, data := range storetest.Files(t, d.data) {
		for _, s := range append(old, store.Sealed{Label: "gone", Value: []byte("removed secret")}) {
			if strings.Contains(data, string(s.Value)) || strings.Contains(data, base64.StdEncoding.EncodeToString(s.Value)) {
				t.Errorf("%s still holds %s under the old key", name, s.Label)
			}
		}
	}

	d.open()
	d.wantCredential(sealedToken)
	contains(t, d.manage("GET /export", "").Body, "webhooks")
	applied, err := d.Admin.ApplyIfChanged(admin.As(t.Context(), "tester"), file)
	must(t, err)
	equal(t, "servers of a file that has not changed", len(applied.Servers), 0)
	contains(t, d.manage("GET /audit", "").Body, "secret_key.rotated", rotation.New)
	d.signIn(store.Admin).get("/settings/audit").want(http.StatusOK, "Secret key rotated")
}

func TestAGatewayWhoseKeyIsLostKeepsAllButItsSecrets(t *testing.T) {
	d, file := startSealed(t)
	id := d.ask("{}")
	d.stop()
	must(t, os.Remove(filepath.Join(d.data, datafolder.KeyFile)))
	loss, err := datafolder.Place{Folder: d.data}.Forget(t.Context(), "", true)
	must(t, err)
	equal(t, "the loss", loss, datafolder.Loss{Credentials: []string{"crm"}, Webhooks: true})

	d.open()
	equal(t, "the call that waits", d.nextWaiting().ID, id)
	d.signIn(store.Admin).get("/settings/audit").want(http.StatusOK, "Lost secret key given up", "crm, notify.webhooks")
	d.wantCredential("")
	lacks(t, d.manage("GET /export", "").Body, "webhooks")
	_, err = d.Admin.ApplyIfChanged(admin.As(t.Context(), "tester"), file)
	must(t, err)
	d.wantCredential(sealedToken)
}
