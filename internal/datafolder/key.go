package datafolder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// The variables that may hold a key.
const (
	KeyVariable    = "TOOLGATE_SECRET_KEY"
	NewKeyVariable = "TOOLGATE_NEW_SECRET_KEY"
)

// A Key is the secret key, and where it is kept.
type Key struct {
	secret.Key
	// InFolder is false for the key in [KeyVariable], which is never written down.
	InFolder bool
	// New is true if there was none to find.
	New bool
}

func newKey() Key { return Key{Key: secret.NewKey(), InFolder: true, New: true} }

// A KeyError says that the key to a database's secrets is not at hand.
type KeyError struct{ Problem, advice string }

func (e *KeyError) Error() string { return e.Problem + "; " + e.advice }

// OrElse adds the way out for someone who has lost the key.
func (e *KeyError) OrElse(wayOut string) error {
	return fmt.Errorf("%w. If it is lost for good, %s", e, wayOut)
}

// FindKey returns the key that opens the secrets: the one in variable if that
// is set, and else one of the folder's. It is a new one only if the database
// can do without the old. It writes nothing.
func FindKey(path, variable string, secrets store.Secrets) (Key, error) {
	if variable == "" {
		return findInFolder(path, secrets)
	}
	key, err := parseVariable(KeyVariable, variable)
	if err != nil || opens(key, secrets) {
		return Key{Key: key}, err
	}
	if _, err := findInFolder(path, secrets); err == nil {
		return Key{}, fmt.Errorf("%s is the wrong secret key, and the right one came with the database; unset the variable", KeyVariable)
	}
	return Key{}, wrongKey(KeyVariable, key, secrets)
}

func findInFolder(path string, secrets store.Secrets) (Key, error) {
	file := filepath.Join(path, KeyFile)
	key, err := readKey(file)
	if err != nil {
		return Key{}, err
	}
	spare, _ := readKey(filepath.Join(path, spareFile(secrets.Fingerprint)))
	switch fresh := newKey(); {
	case key != nil && opens(key, secrets):
		return Key{Key: key, InFolder: true}, nil
	case spare != nil && opens(spare, secrets):
		return Key{Key: spare, InFolder: true}, nil
	case key != nil:
		return Key{}, wrongKey(file, key, secrets)
	case opens(fresh.Key, secrets):
		return fresh, nil
	}
	return Key{}, &KeyError{
		Problem: fmt.Sprintf("the secret key is missing: there is no %s, and %s is not set", file, KeyVariable),
		advice:  "put " + wanted(secrets) + " in either",
	}
}

func wrongKey(place string, key secret.Key, secrets store.Secrets) error {
	return &KeyError{
		Problem: place + " is the wrong secret key" + Fingerprinted(key.Fingerprint()),
		advice:  fmt.Sprintf("put %s in %s or in the data folder's %s", wanted(secrets), KeyVariable, KeyFile),
	}
}

func wanted(secrets store.Secrets) string {
	return "the database's key" + Fingerprinted(secrets.Fingerprint)
}

// Fingerprinted returns what follows the mention of a key, which is nothing if its fingerprint is not known.
func Fingerprinted(fingerprint string) string {
	if fingerprint == "" {
		return ""
	}
	return " (fingerprint " + fingerprint + ")"
}

// opens reports whether a gateway may start with the key. Any will do for a
// database without secrets. One from before fingerprints may hold secrets under
// several keys, and starts as it always has: if its servers' credentials open.
func opens(key secret.Key, secrets store.Secrets) bool {
	shut := unopened(key, secrets)
	if secrets.Fingerprint != "" {
		return len(shut) == 0 || key.Fingerprint() == secrets.Fingerprint
	}
	return !slices.ContainsFunc(shut, func(s store.Sealed) bool { return s.Vital })
}

// unopened returns the secrets that were not sealed with the key.
func unopened(key secret.Key, secrets store.Secrets) (shut []store.Sealed) {
	box, err := secret.NewBox(key)
	if err != nil {
		return secrets.Values
	}
	for _, s := range secrets.Values {
		if _, err := box.Open(s.Value, s.Label); err != nil && s.Kind != store.SealedDigest {
			shut = append(shut, s)
		}
	}
	return shut
}

func parseVariable(name, value string) (secret.Key, error) {
	key, err := secret.ParseKey(value)
	if err != nil {
		return nil, fmt.Errorf("%s is %w; make a key with `openssl rand -base64 32`", name, err)
	}
	return key, nil
}

// readKey returns nil if there is no such file.
func readKey(file string) (secret.Key, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	key, err := secret.ParseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("the secret key in %s is %w; put back a good copy of the file, or move it away", file, err)
	}
	return key, nil
}

// spareFile holds a key that is not in use: a retired one, or the next one
// during a rotation.
func spareFile(fingerprint string) string { return KeyFile + "." + fingerprint }

// install makes key the one in [KeyFile], if it belongs there. A key that was
// there is retired, and never destroyed.
func (f *Folder) install(key Key) error {
	if !key.InFolder {
		return nil
	}
	if current, err := readKey(f.file(KeyFile)); err != nil || bytes.Equal(current, key.Key) {
		return err
	}
	if _, err := f.retireKey(); err != nil {
		return err
	}
	if err := f.write(KeyFile, key.Encode()); err != nil {
		return fmt.Errorf("save the secret key: %w", err)
	}
	_ = os.Remove(f.file(spareFile(key.Fingerprint()))) // there is one only after a rotation
	return nil
}

// retireKey returns the new name of [KeyFile], or "" if there was none.
func (f *Folder) retireKey() (string, error) {
	current, err := readKey(f.file(KeyFile))
	if current == nil {
		return "", err
	}
	spare := f.file(spareFile(current.Fingerprint()))
	return spare, move(f.file(KeyFile), spare)
}
