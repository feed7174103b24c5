package datafolder

import (
	"context"
	"errors"
	"fmt"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// A Rotation is a change of the secret key that has been made.
type Rotation struct {
	Old      string `json:"old_fingerprint"`
	New      string `json:"new_fingerprint"`
	Resealed int    `json:"resealed"`
	// KeyFile is empty if the new key is to be in [KeyVariable], and OldKeyFile if the old one was.
	KeyFile    string `json:"key_file,omitzero"`
	OldKeyFile string `json:"old_key_file,omitzero"`
	// Warnings say what is left to do.
	Warnings []string `json:"warnings,omitempty"`
}

// Rotate seals every secret anew: with the key in newVariable, or else with a
// new one that it keeps in the folder.
//
// One commit decides which key counts. The new key is on disk before it, as a
// spare, and [Open] takes whichever the database names, so a crash at any
// moment leaves a folder that opens.
func (p Place) Rotate(ctx context.Context, variable, newVariable string) (r Rotation, err error) {
	next, err := nextKey(variable, newVariable)
	if err != nil {
		return r, err
	}
	f, _, err := p.holdExisting(ctx, variable)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := f.open(ctx, variable); err != nil {
		return r, err
	}
	if r.Old, r.New = f.key.Fingerprint(), next.Fingerprint(); r.Old == r.New {
		return r, fmt.Errorf("%s is the key in use; make another with `openssl rand -base64 32`", NewKeyVariable)
	}
	if r.Resealed, err = f.reseal(ctx, next); err != nil {
		return r, fmt.Errorf("rotate the secret key: %w", err)
	}

	if next.InFolder {
		r.KeyFile = f.file(KeyFile)
	}
	if r.OldKeyFile, err = f.retireKey(); err == nil {
		err = f.install(next)
	}
	if err != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the new key is in use, but the key files could not be renamed: %v", err))
	}
	if p.Database != "" {
		r.Warnings = append(r.Warnings, "PostgreSQL may still hold secrets under the old key: in old row versions, its write-ahead log, its standbys and its own backups; "+
			"if that key has leaked, change the credentials themselves")
	} else if err := f.DB.Scrub(ctx); err != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the database's files may still hold secrets under the old key (%v); rotate again to erase them", err))
	}
	return r, nil
}

func nextKey(variable, newVariable string) (Key, error) {
	switch {
	case newVariable != "":
		key, err := parseVariable(NewKeyVariable, newVariable)
		return Key{Key: key}, err
	case variable != "":
		return Key{}, fmt.Errorf("the key is in %s, so put the next one in %s; make it with `openssl rand -base64 32`", KeyVariable, NewKeyVariable)
	}
	return newKey(), nil
}

// reseal returns how many values there were.
func (f *Folder) reseal(ctx context.Context, next Key) (count int, _ error) {
	box, err := secret.NewBox(next.Key)
	if err == nil && next.InFolder {
		err = f.write(spareFile(next.Fingerprint()), next.Encode())
	}
	if err != nil {
		return 0, err
	}
	err = f.writeAlone(ctx, func(tx *store.Tx, secrets store.Secrets) error {
		for i, s := range secrets.Values {
			if plain, err := f.Box.Open(s.Value, s.Label); err == nil {
				secrets.Values[i].Value = box.Seal(plain, s.Label)
			} else if s.Kind == store.SealedDigest {
				secrets.Values[i].Value = nil
			} else {
				return fmt.Errorf("%s does not open with the key in use; set it again or remove it first", s.Label)
			}
		}
		count, secrets.Fingerprint = len(secrets.Values), next.Fingerprint()
		detail := f.key.Fingerprint() + " → " + secrets.Fingerprint
		return errors.Join(tx.PutSecrets(secrets), tx.Audit("toolgate secret rotate", "secret_key.rotated", "", detail))
	})
	return count, err
}
