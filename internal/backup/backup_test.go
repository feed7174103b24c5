package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/datafolder"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

const token, certificate = "the token of the crm", "acme/gate.example.com"

// fill makes a closed folder with a credential and a certificate.
func fill(t *testing.T, variable string) string {
	t.Helper()
	path := t.TempDir()
	f, err := datafolder.Open(t.Context(), datafolder.Place{Folder: path}, variable)
	must(t, err)
	storetest.Write(t, f.DB, func(tx *store.Tx) error {
		return tx.PutCredential(store.Credential{Name: "crm", Spec: config.Credential{Type: "bearer"}, Sealed: f.Box.Seal([]byte(token), "crm")})
	})
	must(t, errors.Join(f.Close(), extract(filepath.Join(path, certificate), strings.NewReader("issued for "+path))))
	return path
}

func take(t *testing.T, s Source) ([]byte, Taken) {
	t.Helper()
	var file bytes.Buffer
	taken, err := s.Write(t.Context(), &file)
	must(t, err)
	return file.Bytes(), taken
}

func wantToken(t *testing.T, path, variable, want string) {
	t.Helper()
	f, err := datafolder.Open(t.Context(), datafolder.Place{Folder: path}, variable)
	must(t, err)
	defer f.Close()
	plain, err := f.Box.Open(storetest.Get(t, f.DB, (*store.Tx).Config).Credentials["crm"].Sealed, "crm")
	if err != nil || string(plain) != want {
		t.Errorf("the credential is %q, %v; want %q", plain, err, want)
	}
}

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

// An entry is a file in an archive.
type entry struct{ name, data string }

func entriesOf(t *testing.T, file []byte) (entries []entry) {
	t.Helper()
	stream, err := gzip.NewReader(bytes.NewReader(file))
	must(t, err)
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		must(t, err)
		data, err := io.ReadAll(archive)
		must(t, err)
		entries = append(entries, entry{header.Name, string(data)})
	}
}

func archiveOf(t *testing.T, entries ...entry) []byte {
	t.Helper()
	var file bytes.Buffer
	stream := gzip.NewWriter(&file)
	archive := writer{Writer: tar.NewWriter(stream)}
	for _, e := range entries {
		must(t, archive.add(e.name, []byte(e.data)))
	}
	must(t, errors.Join(archive.Close(), stream.Close()))
	return file.Bytes()
}

func TestABackupSaysWhetherItHoldsTheKey(t *testing.T) {
	t.Parallel()
	variable := string(secret.NewKey().Encode())
	inFolder, inVariable := fill(t, ""), fill(t, variable)
	for name, c := range map[string]struct {
		source       Source
		holds, warns bool
	}{
		"in the folder":   {Source{Folder: inFolder}, true, false},
		"left out":        {Source{Folder: inFolder, WithoutKey: true}, false, false},
		"in the variable": {Source{Folder: inVariable, KeyVariable: variable}, false, false},
		"not at hand":     {Source{Folder: inVariable}, false, true},
	} {
		file, taken := take(t, c.source)
		var names []string
		for _, e := range entriesOf(t, file) {
			names = append(names, e.name)
		}
		want := []string{manifestFile, "toolgate.db"}
		if c.holds {
			want = slices.Insert(want, 1, certificate, "secret.key")
		}
		if !slices.Equal(names, want) || taken.HoldsKey != c.holds || len(taken.Warnings) > 0 != c.warns || taken.Fingerprint == "" || taken.Bytes != int64(len(file)) {
			t.Errorf("%s: got %v and %+v", name, names, taken)
		}
	}
}

func TestABackupMakesUpNoKey(t *testing.T) {
	t.Parallel()
	path := fill(t, string(secret.NewKey().Encode()))
	storetest.Exec(t, filepath.Join(path, "toolgate.db"), `DELETE FROM credentials`)
	if file, taken := take(t, Source{Folder: path}); taken.HoldsKey || len(entriesOf(t, file)) != 2 {
		t.Errorf("got %+v, want neither a key nor a certificate", taken)
	}
}

func TestABackupHoldsNoDeletedCall(t *testing.T) {
	t.Parallel()
	const private, calls = "a patient's name ", 600
	path, start := fill(t, ""), time.Now().Add(-time.Hour)
	f, err := datafolder.Open(t.Context(), datafolder.Place{Folder: path}, "")
	must(t, err)
	defer f.Close()
	storetest.Write(t, f.DB, func(tx *store.Tx) error {
		for i := range calls {
			at, body := start.Add(time.Duration(i)*time.Second), store.Body{Text: "recent"}
			if i < calls*2/3 {
				body.Text = strings.Repeat(private, 1+i*i%240) // some fit in a page, and some overflow
			}
			call := store.Call{ID: store.NewCallID(at), Status: tool.Running, Arguments: body, StartedAt: at}
			must(t, tx.SaveCalls(call))
			call.Status, call.Result, call.FinishedAt = tool.OK, body, at
			must(t, tx.SaveCalls(call))
		}
		return nil
	})
	must(t, f.DB.Chore(t.Context(), store.DeletingCalls(start.Add(calls*2/3*time.Second))))

	file, taken := take(t, Source{Folder: path, WithoutKey: true})
	if traces := strings.Count(entriesOf(t, file)[1].data, private); traces > 0 || taken.Rows["calls"] != calls/3 {
		t.Errorf("the backup holds %d calls, and %d traces of the deleted ones", taken.Rows["calls"], traces)
	}
}

func TestABackupIsOfOneMomentWhileCallsAreLogged(t *testing.T) {
	t.Parallel()
	path := fill(t, "")
	f, err := datafolder.Open(t.Context(), datafolder.Place{Folder: path}, "")
	must(t, err)
	defer f.Close()
	logCalls := func(n int) {
		storetest.Write(t, f.DB, func(tx *store.Tx) (err error) {
			for now := time.Now(); n > 0 && err == nil; n-- {
				err = tx.SaveCalls(store.Call{ID: store.NewCallID(now), Status: tool.OK, Reason: secret.NewToken(strings.Repeat("x", 4000)), StartedAt: now, FinishedAt: now})
			}
			return err
		})
	}
	logCalls(20)
	var file bytes.Buffer
	must(t, store.Inspect(t.Context(), filepath.Join(path, "toolgate.db"), func(s *store.Snapshot) error {
		logCalls(20) // which would fail if it had to wait for the backup
		return s.Copy(&file)
	}))
	copied := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(copied, file.Bytes(), 0o600))
	must(t, store.InspectAtRest(t.Context(), copied, (*store.Snapshot).CheckIntegrity))
	if calls := len(storetest.Dump(t, copied)["calls"]); calls != 20 {
		t.Errorf("the copy holds %d calls, want the first 20", calls)
	}
}

// firstRelease makes a folder with the first schema and one agent.
func firstRelease(t *testing.T) string {
	t.Helper()
	path := t.TempDir()
	first, err := os.ReadFile("../store/migrations/0001_gateway.sql")
	must(t, err)
	storetest.Exec(t, filepath.Join(path, "toolgate.db"), string(first)+`; PRAGMA journal_mode = WAL;
		CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY, version_id INTEGER, is_applied INTEGER, tstamp TIMESTAMP DEFAULT (datetime('now')));
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, 1), (1, 1);
		INSERT INTO agents VALUES ('reception', '{}')`)
	return path
}

func TestABackupNeitherMigratesNorWritesAndARestoreMigrates(t *testing.T) {
	t.Parallel()
	path := firstRelease(t)
	before := storetest.Files(t, path)
	file, taken := take(t, Source{Folder: path, WithoutKey: true})
	if after := storetest.Files(t, path); after["toolgate.db"] != before["toolgate.db"] || after["toolgate.db-wal"] != "" || taken.Schema != 1 {
		t.Errorf("the database has changed, or its schema is not 1: %+v", taken)
	}

	target := Target{Folder: t.TempDir()}
	_, err := target.Restore(t.Context(), bytes.NewReader(file))
	must(t, err)
	if tables := storetest.Dump(t, filepath.Join(target.Folder, "toolgate.db")); len(tables["agents"]) != 1 || len(tables["audit"]) != 1 {
		t.Errorf("restored %v", tables)
	}
}

func TestSaveReplacesOnlyABackupAndOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	source, folder := Source{Folder: fill(t, "")}, t.TempDir()
	file := filepath.Join(folder, "копия 1.tar.gz")
	for _, c := range []struct {
		source  Source
		file    string
		replace bool
		want    string
	}{
		{Source{Folder: t.TempDir()}, file, false, "there is no database in"},
		{source, file, false, ""},
		{source, file, false, "add --replace"},
		{source, file, true, ""},
		{Source{Folder: t.TempDir()}, file, true, "there is no database in"},
		{source, folder, true, "not a plain file"},
		{source, filepath.Join(folder, "none", "file"), false, "there is no folder"},
		{source, filepath.Join(source.Folder, "secret.key"), true, "not a Toolgate backup"},
	} {
		if _, err := c.source.Save(t.Context(), c.file, c.replace); c.want == "" {
			must(t, err)
		} else {
			refused(t, err, c.want)
		}
	}
	files := storetest.Files(t, folder)
	if len(files) != 1 || len(entriesOf(t, []byte(files[filepath.Base(file)]))) != 4 {
		t.Errorf("the folder holds %v, want one whole backup", slices.Collect(maps.Keys(files)))
	}
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v; want mode 0600", info, err)
	}
}

func TestPromiseABadBackupIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	source, target := fill(t, ""), Target{Folder: fill(t, ""), Replace: true}
	good, _ := take(t, Source{Folder: source})
	keyless, _ := take(t, Source{Folder: source, WithoutKey: true})
	all := entriesOf(t, good)
	manifest, key, database := all[0], all[2], all[3]
	flipped := func(at int) []byte {
		file := bytes.Clone(good)
		file[at] ^= 1
		return file
	}
	storetest.Exec(t, filepath.Join(source, "toolgate.db"), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
	newer := entry{database.name, storetest.Files(t, source)[database.name]}
	const page = 4096
	torn := entry{database.name, database.data[:12*page] + strings.Repeat("\x00", page) + database.data[13*page:]}

	before := storetest.Files(t, target.Folder)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":            {nil, "not a Toolgate backup"},
		"a bare database":  {[]byte(database.data), "not a Toolgate backup"},
		"another archive":  {archiveOf(t, entry{"notes.txt", "hello"}), "not a Toolgate backup"},
		"half":             {good[:len(good)/2], "cut short"},
		"a byte short":     {good[:len(good)-1], "cut short"},
		"a bit in it":      {flipped(len(good) / 2), "the backup is"},
		"a wrong checksum": {flipped(len(good) - 6), "invalid checksum"},
		"a torn page":      {archiveOf(t, manifest, key, torn), "damaged"},
		"no database":      {archiveOf(t, manifest, key), "holds no database"},
		"a path outside":   {archiveOf(t, manifest, entry{"acme/../../secret.key", ""}), "does not belong"},
		"a newer format":   {archiveOf(t, entry{manifestFile, `{"format":2,"rows":"other"}`}), "a newer Toolgate"},
		"a newer schema":   {archiveOf(t, manifest, key, newer), "a newer Toolgate"},
		"another's key":    {keyless, "is the wrong secret key"},
	} {
		_, err := target.Restore(t.Context(), bytes.NewReader(c.file))
		if refused(t, err, c.want); !maps.Equal(before, storetest.Files(t, target.Folder)) {
			t.Fatalf("%s: the folder has changed", name)
		}
	}
}

func TestARestoreKeepsWhatItReplaces(t *testing.T) {
	t.Parallel()
	source, target := fill(t, ""), Target{Folder: fill(t, "")}
	file, _ := take(t, Source{Folder: source})
	old := storetest.Files(t, target.Folder)
	_, err := target.Restore(t.Context(), bytes.NewReader(file))
	refused(t, err, "already holds a database", "--replace")

	target.Replace = true
	restored, err := target.Restore(t.Context(), bytes.NewReader(file))
	must(t, err)
	if delete(old, "toolgate.lock"); !maps.Equal(old, storetest.Files(t, restored.Aside)) {
		t.Errorf("%s is not the old folder", restored.Aside)
	}
	if got := storetest.Files(t, target.Folder)[certificate]; got != "issued for "+source {
		t.Errorf("the certificate is %q", got)
	}
	wantToken(t, target.Folder, "", token)
}

func TestABackupWithoutItsKeyFindsItOrSaysSo(t *testing.T) {
	t.Parallel()
	source := fill(t, "")
	key := storetest.Files(t, source)["secret.key"]
	file, taken := take(t, Source{Folder: source, WithoutKey: true})
	_, err := Target{Folder: t.TempDir()}.Restore(t.Context(), bytes.NewReader(file))
	refused(t, err, "does not hold its key", "is missing", taken.Fingerprint, "--forget-secrets")

	prepared := t.TempDir()
	must(t, os.WriteFile(filepath.Join(prepared, "secret.key"), []byte("\ufeff"+key), 0o600))
	_, err = datafolder.Place{Folder: source}.Rotate(t.Context(), "", "")
	must(t, err)
	for target, want := range map[Target]string{
		{Folder: t.TempDir(), KeyVariable: key}:              token,
		{Folder: prepared}:                                   token,
		{Folder: source, Replace: true, ForgetSecrets: true}: token, // by the retired key
		{Folder: t.TempDir(), ForgetSecrets: true}:           "",
	} {
		restored, err := target.Restore(t.Context(), bytes.NewReader(file))
		if must(t, err); (restored.Forgotten != nil) != (want == "") || (restored.Aside != "") != target.Replace {
			t.Errorf("%+v: got %+v", target, restored)
		}
		wantToken(t, target.Folder, target.KeyVariable, want)
	}
}
