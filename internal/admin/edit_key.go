package admin

import (
	"fmt"
	"time"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

func (e *edit) readKeys() error {
	keys, err := e.tx.Keys()
	e.keyByHash, e.keysByOwner = make(map[string]store.Key, len(keys)), map[string][]store.Key{}
	for _, key := range keys {
		e.keyByHash[key.Hash], e.keysByOwner[key.Owner] = key, append(e.keysByOwner[key.Owner], key)
	}
	return err
}

// declareKey makes token the key that its owner's spec stands for, in place of
// the one before. It reports whether that changed anything.
func (e *edit) declareKey(kind store.KeyKind, owner, token string, path ...string) (bool, error) {
	if token == "" {
		return false, nil
	}
	if known, found := e.keyByHash[secret.Hash(token)]; found {
		switch {
		case known.Lapsed():
			e.warn("it was rotated, and no longer works; put the new one here", path...)
		case !known.Live():
			e.warn("it was revoked, and stays so; choose a new one", path...)
		case known.Kind != kind || known.Owner != owner:
			e.refuse(fmt.Sprintf("it is in use as the key %s; choose another", known.ID), path...)
		case known.Rotated():
			e.warn("it was rotated, and still ends at "+known.EndsAt.UTC().Format(time.RFC3339)+"; put the new one here", path...)
		}
		return false, nil
	}
	if key, err := e.service.Catalog.Snapshot().Authenticate(token); err == nil && key.Kind == store.AdminKey {
		e.refuse("it is the gateway's admin key; choose another", path...)
		return false, nil
	}
	for _, k := range e.keysByOwner[owner] {
		if k.Declared && k.Kind == kind {
			if err := e.tx.RevokeKey(k.ID, time.Now()); err != nil {
				return false, err
			}
		}
	}
	key := newKey(kind, owner, token)
	key.Declared = true
	return true, e.tx.AddKey(key)
}
