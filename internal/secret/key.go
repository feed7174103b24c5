// Package secret encrypts the secrets that the gateway stores, makes and hashes
// tokens, and keeps secrets out of what servers answer.
package secret

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const keySize = 32 // AES-256

// LoadKey returns the key that encrypts stored secrets. It is encoded, the
// value of TOOLGATE_SECRET_KEY, if that is set, and else the one in the file at
// path, which is made on first use.
func LoadKey(encoded, path string) ([]byte, error) {
	if encoded != "" {
		key, ok := decodeKey(encoded)
		if !ok {
			return nil, errors.New("TOOLGATE_SECRET_KEY must be 32 bytes in base64; make one with `openssl rand -base64 32`")
		}
		return key, nil
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createKeyFile(path); err != nil {
			return nil, fmt.Errorf("create the secret key: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the secret key: %w", err)
	}
	key, ok := decodeKey(string(text))
	if !ok {
		return nil, fmt.Errorf("the secret key in %s is not 32 bytes in base64; restore the file from a backup", path)
	}
	return key, nil
}

func decodeKey(encoded string) ([]byte, bool) {
	encoded = strings.Trim(encoded, "\ufeff \t\r\n=")
	key, err := base64.RawStdEncoding.DecodeString(encoded)
	return key, err == nil && len(key) == keySize
}

// createKeyFile makes the file appear whole or not at all. Of two processes
// that start together the first wins, since a link never replaces a file.
func createKeyFile(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".key-*") // with mode 0600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()

	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	_, err = draft.WriteString(base64.StdEncoding.EncodeToString(key) + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w; on a disk without hard links, set TOOLGATE_SECRET_KEY", err)
	}
	return syncDir(dir)
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
