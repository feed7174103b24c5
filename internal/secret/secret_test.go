package secret_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"toolgate/internal/secret"
)

func TestGatewaysThatStartTogetherShareOnePrivateKeyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data", "secret.key")
	keys := make([][]byte, 8)
	var starts sync.WaitGroup
	for i := range keys {
		starts.Go(func() {
			var err error
			if keys[i], err = secret.LoadKey("", path); err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
	for _, key := range keys {
		if len(key) != 32 || !bytes.Equal(key, keys[0]) {
			t.Fatalf("got the keys %x and %x", key, keys[0])
		}
	}
	files, err := os.ReadDir(filepath.Dir(path))
	if err != nil || len(files) != 1 {
		t.Fatalf("the folder holds %v, %v; want the key alone", files, err)
	}
	if info, err := files[0].Info(); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v; want mode 0600", info, err)
	}
}

func TestGivenKeyIsReadOrRefusedAndNeverReplaced(t *testing.T) {
	want := bytes.Repeat([]byte{7}, 32)
	encoded := base64.StdEncoding.EncodeToString(want)
	for text, good := range map[string]bool{
		encoded: true, "\ufeff" + encoded + "\r\n": true, encoded[:20]: false, "not a key!": false,
	} {
		path := filepath.Join(t.TempDir(), "secret.key")
		check := func(variable, source string) {
			key, err := secret.LoadKey(variable, path)
			if good && !bytes.Equal(key, want) {
				t.Errorf("%q in %s: got %x, %v", text, source, key, err)
			}
			if !good && (err == nil || !strings.Contains(err.Error(), source) || strings.Contains(err.Error(), text)) {
				t.Errorf("%q: got %v, want an error that names only %s", text, err, source)
			}
		}
		check(text, "TOOLGATE_SECRET_KEY")
		if _, err := os.Stat(path); err == nil {
			t.Error("a key file was made although the variable is set")
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		check("", path)
	}
}

func newBox(t *testing.T, fill byte) *secret.Box {
	t.Helper()
	box, err := secret.NewBox(bytes.Repeat([]byte{fill}, 32))
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestSealedSecretOpensOnlyWholeAndWithItsKeyAndLabel(t *testing.T) {
	box, plain := newBox(t, 1), []byte("the clinic's password")
	sealed := box.Seal(plain, "crm")
	if bytes.Contains(sealed, plain) || bytes.Equal(sealed, box.Seal(plain, "crm")) {
		t.Error("sealing shows the secret, or that two are equal")
	}
	if got, err := newBox(t, 1).Open(sealed, "crm"); !bytes.Equal(got, plain) {
		t.Errorf("opened %q, %v", got, err)
	}
	if _, err := newBox(t, 2).Open(sealed, "crm"); err == nil || !strings.Contains(err.Error(), "secret key") {
		t.Errorf("another key: got %v", err)
	}
	if _, err := box.Open(sealed, "shop"); err == nil {
		t.Error("it opened under another label")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		for _, damaged := range [][]byte{changed, sealed[:i]} {
			if _, err := box.Open(damaged, "crm"); err == nil {
				t.Errorf("it opened although damaged at byte %d", i)
			}
		}
	}
	if _, err := secret.NewBox(make([]byte, 16)); err == nil {
		t.Error("a short key was accepted")
	}
}

func TestTokensAreLongDistinctAndHashedWithSHA256(t *testing.T) {
	token := secret.NewToken("tg_")
	if !regexp.MustCompile(`^tg_[a-z2-7]{26,}$`).MatchString(token) || token == secret.NewToken("tg_") {
		t.Errorf("got the token %q", token)
	}
	if got := secret.Hash("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got the hash %s", got)
	}
}
