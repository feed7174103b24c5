package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// A dataFolder is the database and the key to its secrets, held by this process alone.
type dataFolder struct {
	lock *flock.Flock
	db   *store.DB
	box  *secret.Box
}

func openData(ctx context.Context, folder, secretKey string) (*dataFolder, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder, or name another with --data: %w", err)
	}
	d := &dataFolder{lock: flock.New(filepath.Join(folder, "toolgate.lock"))}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another gateway is using %s; stop it, or name another folder with --data", folder)
	}
	if err := d.open(ctx, folder, secretKey); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *dataFolder) open(ctx context.Context, folder, secretKey string) error {
	// SQLite gives its other files the mode of this one, and the log is private.
	database := filepath.Join(folder, "toolgate.db")
	file, err := os.OpenFile(database, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if d.db, err = store.OpenSQLite(ctx, database); err != nil {
		return err
	}
	key, err := secret.LoadKey(secretKey, filepath.Join(folder, "secret.key"))
	if err != nil {
		return err
	}
	d.box, err = secret.NewBox(key)
	return err
}

func (d *dataFolder) close() (err error) {
	if d.db != nil {
		err = d.db.Close()
	}
	return errors.Join(err, d.lock.Unlock())
}
