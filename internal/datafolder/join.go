package datafolder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
)

const (
	// lockPatience is far longer than another replica takes to write a key.
	lockPatience = 10 * time.Second
	lockRetry    = 20 * time.Millisecond

	sameKeyAdvice = "give every replica the same " + KeyVariable
)

// join opens PostgreSQL as one of its replicas, which must all have the same key.
func (f *Folder) join(ctx context.Context, variable string) error {
	// A replica that will be refused must not migrate the database of those that run.
	err := store.InspectPostgres(ctx, f.place.Database, func(v *store.View) error {
		secrets, err := v.Secrets()
		if err == nil {
			_, err = f.sharedKey(variable, secrets, v.InUse)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := f.connect(ctx); err != nil {
		return err
	}
	return f.DB.Write(ctx, func(tx *store.Tx) error {
		inUse, err := tx.LockKey()
		if err != nil {
			return err
		}
		secrets, err := tx.Secrets()
		if err != nil {
			return err
		}
		if err := f.settleKey(ctx, variable, secrets, inUse); err != nil {
			return err
		}
		if f.mustRecord(secrets) {
			if err := f.recordKey(tx); err != nil {
				return err
			}
		}
		return f.DB.Attend(ctx)
	})
}

// settleKey locks the folder only to write in it, so that one which has the key may be read-only.
func (f *Folder) settleKey(ctx context.Context, variable string, secrets store.Secrets, inUse bool) (err error) {
	key, err := f.sharedKey(variable, secrets, inUse)
	if err != nil {
		return err
	}
	if f.lock == nil && !f.installed(key) {
		if err := f.awaitHold(ctx); err != nil {
			return fmt.Errorf("%w; a replica needs no folder if its key is in %s", err, KeyVariable)
		}
		defer func() { err = errors.Join(err, f.release()) }()
		if key, err = f.sharedKey(variable, secrets, inUse); err != nil {
			return err
		}
	}
	return f.use(key, secrets)
}

// sharedKey is [FindKey] for a replica. While others run it must have their key,
// even if no secret is stored yet.
func (f *Folder) sharedKey(variable string, secrets store.Secrets, inUse bool) (Key, error) {
	key, err := FindKey(f.place.Folder, variable, secrets)
	wrong, lost := errors.AsType[*KeyError](err)
	differs := err == nil && secrets.Fingerprint != "" && secrets.Fingerprint != key.Fingerprint()
	switch {
	case lost && inUse:
		return Key{}, fmt.Errorf("%s; %s: %s", wrong.Problem, sameKeyAdvice, wanted(secrets))
	case lost:
		wrong.advice += ", and " + sameKeyAdvice
		return Key{}, wrong.OrElse(forgetAdvice)
	case differs && inUse:
		ours := "another" + Fingerprinted(key.Fingerprint())
		if key.New {
			ours = "none"
		}
		return Key{}, fmt.Errorf("another replica is running with a secret key%s, and this one has %s; %s", Fingerprinted(secrets.Fingerprint), ours, sameKeyAdvice)
	}
	return key, err
}

// installed reports whether [Folder.install] has nothing to do.
func (f *Folder) installed(key Key) bool {
	if !key.InFolder {
		return true
	}
	current, _ := readKey(f.file(KeyFile))
	return bytes.Equal(current, key.Key)
}

func (f *Folder) awaitHold(ctx context.Context) error {
	for deadline := time.Now().Add(lockPatience); ; {
		if err := f.hold(); !errors.Is(err, errInUse) || time.Now().After(deadline) {
			return err
		}
		if !clock.Sleep(ctx, lockRetry) {
			return ctx.Err()
		}
	}
}
