package store_test

import (
	"errors"
	"testing"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
)

func TestSessionsEndWithTheirTimeTheirNumberAndTheirUser(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		want := func(hash string, at time.Time, live bool) {
			t.Helper()
			if user := storetest.Get(t, db, func(tx *store.Tx) (*store.User, error) { return tx.SessionUser(hash, at) }); (user != nil) != live {
				t.Errorf("the session %q is of %v, want it live: %t", hash, user, live)
			}
		}
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(
				tx.PutUser(store.User{ID: "a", Email: "a@example.com", Role: store.Owner, CreatedAt: now}),
				tx.PutUser(store.User{ID: "b", Email: "b@example.com", Role: store.Admin, CreatedAt: now}),
				tx.AddSession("of b", "b", now, now.Add(time.Minute), 2),
				tx.AddSession("first", "a", now, now.Add(1*time.Hour), 2),
				tx.AddSession("second", "a", now, now.Add(2*time.Hour), 2),
				tx.AddSession("third", "a", now, now.Add(3*time.Hour), 2),
			)
		})
		want("first", now, false)
		want("second", now, true)
		want("second", now.Add(2*time.Hour), false)
		storetest.Write(t, db, func(tx *store.Tx) error { return tx.DeleteUser("a") })
		want("third", now, false)
		want("of b", now, true)
	})
}

func TestAPersonHasOneLinkWhichGoesWithItsMaker(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		link := func(id, email, maker string) store.Link {
			return store.Link{ID: id, Hash: id, Purpose: store.Invitation, Email: email, Role: store.Admin, Maker: maker, ExpiresAt: now.Add(time.Hour)}
		}
		want := func(hash string, at time.Time, valid bool) {
			t.Helper()
			if found := storetest.Get(t, db, func(tx *store.Tx) (*store.Link, error) { return tx.Link(hash, at) }); (found != nil) != valid {
				t.Errorf("the link %q is %v, want it valid: %t", hash, found, valid)
			}
		}
		storetest.Write(t, db, func(tx *store.Tx) error {
			return errors.Join(tx.PutLink(link("old", "a", "boss"), now), tx.PutLink(link("new", "a", "boss"), now), tx.PutLink(link("other", "b", ""), now))
		})
		want("old", now, false)
		want("new", now, true)
		want("new", now.Add(time.Hour), false)
		storetest.Write(t, db, func(tx *store.Tx) error { return tx.DeleteLinksOf("boss") })
		want("new", now, false)
		want("other", now, true)
	})
}
