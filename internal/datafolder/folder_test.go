package datafolder

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"toolgate/internal/config"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
)

const token = "the token of the crm"

// fill makes a closed folder with one server and its credential.
func fill(t *testing.T, variable string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	f, err := Open(t.Context(), Place{Folder: path}, variable)
	must(t, err)
	storetest.Write(t, f.DB, func(tx *store.Tx) error {
		return errors.Join(putCredential(tx, f.Box, "crm"), tx.PutServer("crm", config.Server{Credential: "crm"}))
	})
	must(t, f.Close())
	return path
}

func putCredential(tx *store.Tx, box *secret.Box, name string) error {
	return tx.PutCredential(store.Credential{Name: name, Spec: config.Credential{Type: "bearer"}, Sealed: box.Seal([]byte(token), name)})
}

func wantToken(t *testing.T, path, variable, want string) {
	t.Helper()
	f, err := Open(t.Context(), Place{Folder: path}, variable)
	must(t, err)
	defer func() { must(t, f.Close()) }()
	plain, err := f.Box.Open(storetest.Get(t, f.DB, (*store.Tx).Config).Credentials["crm"].Sealed, "crm")
	if err != nil || string(plain) != want {
		t.Errorf("the credential is %q, %v; want %q", plain, err, want)
	}
}

func newVariable() string { return strings.TrimSpace(string(secret.NewKey().Encode())) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func unchanged(t *testing.T, path string, before map[string]string) {
	t.Helper()
	if after := storetest.Files(t, path); !maps.Equal(before, after) {
		t.Errorf("the folder has changed; it held %v, and holds %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
	}
}

func TestANewFolderIsPrivateAndAKeyInTheVariableStaysOutOfIt(t *testing.T) {
	t.Parallel()
	for variable, want := range map[string][]string{"": {KeyFile, DatabaseFile, lockFile}, newVariable(): {DatabaseFile, lockFile}} {
		path := fill(t, variable)
		if got := slices.Sorted(maps.Keys(storetest.Files(t, path))); !slices.Equal(got, want) {
			t.Errorf("the folder holds %v, want %v", got, want)
		}
		for _, name := range append(want, ".") {
			if info, err := os.Stat(filepath.Join(path, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is %v, %v; want it private", name, info, err)
			}
		}
		wantToken(t, path, variable, token)
	}
}

func TestPromiseARefusedFolderIsUntouched(t *testing.T) {
	t.Parallel()
	type change func(t *testing.T, path string)
	sql := func(statement string) change {
		return func(t *testing.T, path string) { storetest.Exec(t, filepath.Join(path, DatabaseFile), statement) }
	}
	put := func(name, text string) change {
		return func(t *testing.T, path string) { must(t, os.WriteFile(filepath.Join(path, name), []byte(text), 0o600)) }
	}
	loseKey := func(t *testing.T, path string) { must(t, os.Remove(filepath.Join(path, KeyFile))) }
	wrong := newVariable()
	wrongFile, older := put(KeyFile, wrong), sql(`DELETE FROM properties`)
	for name, c := range map[string]struct {
		changes  []change
		variable string
		want     string
	}{
		"a newer release":            {[]change{sql(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`), loseKey}, "", "a newer Toolgate wrote it"},
		"no database":                {[]change{put(DatabaseFile, strings.Repeat("text", 999))}, "", "not a database"},
		"a wrong file":               {[]change{wrongFile}, "", "secret.key is the wrong secret key"},
		"a wrong file, older":        {[]change{wrongFile, older}, "", "secret.key is the wrong secret key"},
		"a wrong variable":           {[]change{loseKey}, wrong, "TOOLGATE_SECRET_KEY is the wrong secret key"},
		"a variable beside the file": {nil, wrong, "unset the variable"},
		"no key":                     {[]change{loseKey}, "", "the secret key is missing"},
		"no key, older":              {[]change{loseKey, older}, "", "toolgate secret forget"},
		"half a file":                {[]change{put(KeyFile, wrong[:20])}, "", "secret.key is not 32 bytes"},
		"half a variable":            {nil, wrong[:20], "TOOLGATE_SECRET_KEY is not 32 bytes"},
		"half a restore":             {[]change{put(unfinishedFile, "")}, "", "was interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := fill(t, "")
			for _, change := range c.changes {
				change(t, path)
			}
			before := storetest.Files(t, path)
			_, err := Open(t.Context(), Place{Folder: path}, c.variable)
			if refused(t, err, c.want); err != nil && strings.Contains(err.Error(), wrong[:20]) {
				t.Errorf("the key is shown: %v", err)
			}
			unchanged(t, path, before)
		})
	}
}

func TestANewerReleaseThatWasKilledIsRefusedToo(t *testing.T) {
	t.Parallel()
	path, killed := fill(t, ""), t.TempDir()
	f, err := Open(t.Context(), Place{Folder: path}, "")
	must(t, err)
	storetest.Exec(t, f.file(DatabaseFile), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	for _, name := range []string{DatabaseFile, DatabaseFile + "-wal", KeyFile} {
		data, err := os.ReadFile(f.file(name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(killed, name), data, 0o600))
	}
	must(t, f.Close())

	before := storetest.Files(t, killed)
	_, err = Open(t.Context(), Place{Folder: killed}, "")
	refused(t, err, "a newer Toolgate")
	must(t, os.Remove(filepath.Join(killed, DatabaseFile+"-shm"))) // an index of the log, which any reader builds anew
	must(t, os.Remove(filepath.Join(killed, lockFile)))
	unchanged(t, killed, before)
}

func TestAnOlderDatabaseLearnsItsKey(t *testing.T) {
	t.Parallel()
	variable := newVariable()
	path := fill(t, variable)
	storetest.Exec(t, filepath.Join(path, DatabaseFile), `DELETE FROM properties`)
	wantToken(t, path, variable, token)
	_, err := Open(t.Context(), Place{Folder: path}, newVariable())
	refused(t, err, "wrong secret key", "the database's key (fingerprint")
}

// leaveAsOlder writes what a release without fingerprints did when it ran with another key.
func leaveAsOlder(t *testing.T, path, variable string, credentials ...string) {
	t.Helper()
	key, err := secret.ParseKey(variable)
	must(t, err)
	box, err := secret.NewBox(key)
	must(t, err)
	db, err := store.OpenSQLite(t.Context(), filepath.Join(path, DatabaseFile))
	must(t, err)
	storetest.Write(t, db, func(tx *store.Tx) error {
		digest := store.Sealed{Kind: store.SealedDigest, Value: box.Seal([]byte("digest"), "applied_config")}
		for _, name := range credentials {
			must(t, putCredential(tx, box, name))
		}
		return tx.PutSecrets(store.Secrets{Values: []store.Sealed{digest}})
	})
	must(t, db.Close())
}

func wantUnopened(t *testing.T, path, variable string, want ...string) {
	t.Helper()
	f, err := Open(t.Context(), Place{Folder: path}, variable)
	if must(t, err); !slices.Equal(f.Unopened, want) {
		t.Errorf("%v do not open, want %v", f.Unopened, want)
	}
	must(t, f.Close())
}

func TestAFolderWithoutSecretsOpensWithAnyKey(t *testing.T) {
	t.Parallel()
	path := t.TempDir()
	leaveAsOlder(t, path, newVariable())
	for _, variable := range []string{"", newVariable(), "", newVariable()} {
		wantUnopened(t, path, variable)
	}
	must(t, os.Remove(filepath.Join(path, KeyFile)))
	_, err := Place{Folder: path}.Rotate(t.Context(), "", "")
	must(t, err)
}

func TestAnOlderFolderWithTwoKeysOpensAsItDid(t *testing.T) {
	t.Parallel()
	path, other := fill(t, ""), newVariable()
	leaveAsOlder(t, path, other, "spare")
	_, err := Open(t.Context(), Place{Folder: path}, other)
	refused(t, err, "wrong secret key")
	wantUnopened(t, path, "", "spare")
	_, err = Place{Folder: path}.Rotate(t.Context(), "", "")
	refused(t, err, "spare does not open")

	storetest.Exec(t, filepath.Join(path, DatabaseFile), `DELETE FROM servers`)
	wantUnopened(t, path, other, "crm")
	wantUnopened(t, path, "", "spare")
}

func TestAFolderInUseIsRefusedToAll(t *testing.T) {
	t.Parallel()
	path := fill(t, "")
	f, err := Open(t.Context(), Place{Folder: path}, "")
	must(t, err)
	defer f.Close()
	_, err = Open(t.Context(), Place{Folder: path}, "")
	refused(t, err, "another gateway is using "+path)
	_, err = Place{Folder: path}.Rotate(t.Context(), "", "")
	refused(t, err, "stop it first")
	_, err = Place{Folder: path}.Forget(t.Context(), "", true)
	refused(t, err, "stop it first")
	_, err = Replace(path, true, nil)
	refused(t, err, "stop it first")
}

func TestRotationInTheVariable(t *testing.T) {
	t.Parallel()
	first, second := newVariable(), newVariable()
	path := fill(t, "")
	r, err := Place{Folder: path}.Rotate(t.Context(), "", first)
	if must(t, err); exists(filepath.Join(path, KeyFile)) || !exists(r.OldKeyFile) || r.KeyFile != "" {
		t.Errorf("got %+v, want the folder's key retired", r)
	}
	for next, want := range map[string]string{"": "put the next one in", first: "the key in use", "short": "not 32 bytes"} {
		_, err = Place{Folder: path}.Rotate(t.Context(), first, next)
		refused(t, err, NewKeyVariable, want)
	}
	_, err = Place{Folder: path}.Rotate(t.Context(), first, second)
	must(t, err)
	_, err = Open(t.Context(), Place{Folder: path}, first)
	refused(t, err, "wrong secret key")
	wantToken(t, path, second, token)
	for name, data := range storetest.Files(t, path) {
		if strings.Contains(data, first) || strings.Contains(data, second) {
			t.Errorf("%s holds a key of the variable", name)
		}
	}
}

func TestARotationMayDieAtAnyStep(t *testing.T) {
	t.Parallel()
	for done := range 4 {
		path, next := fill(t, ""), newKey()
		f, err := Open(t.Context(), Place{Folder: path}, "")
		must(t, err)
		for _, step := range []func() error{
			func() error { return f.write(spareFile(next.Fingerprint()), next.Encode()) },
			func() error { _, err := f.reseal(t.Context(), next); return err },
			func() error { _, err := f.retireKey(); return err },
			func() error { return f.install(next) },
		}[:done+1] {
			must(t, step())
		}
		must(t, f.Close())

		wantToken(t, path, "", token)
		if key, err := readKey(f.file(KeyFile)); err != nil || bytes.Equal(key, next.Key) != (done > 0) {
			t.Errorf("after step %d, %s has the wrong one of the two keys, or %v", done, KeyFile, err)
		}
	}
}

func TestOnlyALostKeyIsForgottenAndOnlyWhenSure(t *testing.T) {
	t.Parallel()
	path := fill(t, "")
	_, err := Place{Folder: path}.Forget(t.Context(), "", true)
	refused(t, err, "is not lost")
	_, err = Place{Folder: path}.Forget(t.Context(), newVariable(), true)
	refused(t, err, "unset the variable")

	must(t, os.Remove(filepath.Join(path, KeyFile)))
	before := storetest.Files(t, path)
	loss, err := Place{Folder: path}.Forget(t.Context(), "", false)
	if must(t, err); !slices.Equal(loss.Credentials, []string{"crm"}) {
		t.Errorf("the loss is %v", loss)
	}
	unchanged(t, path, before)
	_, err = Place{Folder: path}.Forget(t.Context(), "", true)
	must(t, err)
	wantToken(t, path, "", "")
}
