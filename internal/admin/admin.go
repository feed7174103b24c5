// Package admin has every management action, once. Each is a method of
// [Service], and the table in actions.go offers them all to the doors.
package admin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"toolgate/internal/account"
	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/chat"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/notify"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tunnel"
)

// A Service manages one gateway.
type Service struct {
	DB       *store.DB
	Box      *secret.Box
	Catalog  *catalog.Catalog
	Gate     *gate.Gate
	Host     *chat.Host
	Log      *call.Log
	Accounts *account.Accounts
	Hub      *tunnel.Hub
	Notifier *notify.Notifier
	Pollers  Pollers
	Logger   *slog.Logger
	// Fetch gets a document at a path below an endpoint. Its errors are safe to show.
	Fetch func(ctx context.Context, endpoint catalog.Endpoint, path string, limit config.Size) ([]byte, error)
	// Lapse says why this replica's snapshot, and its secret key, may be out of date.
	Lapse func() error
	// PublicURL is where people reach the gateway, with no slash at its end.
	PublicURL string

	changing sync.Mutex // one change at a time, from its commit to its snapshot
	linter   linter
}

// change commits an edit of the configuration, and returns once every new call, on any replica, sees it.
func (s *Service) change(ctx context.Context, edit func(*store.Tx, store.Config) error) error {
	if err := Permit(ctx, store.Admin); err != nil {
		return err
	}
	if err := s.Lapse(); err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	ctx = context.WithoutCancel(ctx) // a commit that seemed to fail would never be published
	err := s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := errors.Join(tx.LockConfig(), tx.Revise()); err != nil {
			return err
		}
		stored, err := tx.Config()
		if err != nil {
			return err
		}
		return withinReach(ctx, tx, stored, edit)
	})
	if err != nil {
		return err
	}
	if err := s.Catalog.Publish(ctx); err != nil {
		return err
	}
	return s.Gate.DenyOrphans(ctx)
}

// Named asks for one object.
type Named struct {
	Name string `path:"name"`
}

// Identified asks for one object that has an id and no name.
type Identified struct {
	ID string `path:"id" json:"id"`
}

// A Put replaces one object whole, or creates it. What is read-only in the
// body is ignored, so that an object can be read, edited and written back.
type Put[T any] struct {
	Name string `path:"name"`
	Body T
}

// A Post brings one object.
type Post[T any] struct {
	Body T
}

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// A Page is a part of a list.
type Page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next" doc:"The cursor of the next page; null on the last."`
}

// pageOf returns a page of objects in the order of their names.
func pageOf[Stored, View any](objects map[string]Stored, paging Paging, view func(Stored) (View, error)) (page Page[View], _ error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(name string) bool { return name <= paging.Cursor })
	if len(names) > paging.Limit {
		names = names[:paging.Limit]
		page.Next = &names[paging.Limit-1]
	}
	for _, name := range names {
		item, err := view(objects[name])
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, item)
	}
	return page, nil
}

// pageFrom returns a page of rows that were read with a limit one too high.
func pageFrom[Row, View any](rows []Row, paging Paging, view func(Row) (cursor string, _ View)) (page Page[View]) {
	for i, row := range rows[:min(len(rows), paging.Limit)] {
		cursor, item := view(row)
		page.Items = append(page.Items, item)
		if i == paging.Limit-1 && len(rows) > paging.Limit {
			page.Next = &cursor
		}
	}
	return page
}

// find returns the named object, or an error that offers the nearest name.
func find[T any](kind string, objects map[string]T, name string) (T, error) {
	object, ok := objects[name]
	if !ok {
		return object, fault.New(fault.NotFound, "There is %s", noSuch(kind, name, objects))
	}
	return object, nil
}

func noSuch[T any](kind, name string, objects map[string]T) string {
	if nearest, ok := config.Nearest(name, slices.Collect(maps.Keys(objects))); ok {
		return fmt.Sprintf("no %s %q; did you mean %q?", kind, name, nearest)
	}
	return fmt.Sprintf("no %s %q.", kind, name)
}

// absent refuses to create what exists.
func absent[T any](mustBeNew bool, kind string, objects map[string]T, name string) error {
	if _, exists := objects[name]; exists && mustBeNew {
		return fault.New(fault.Conflict, "The %s %q exists already. Choose another name, or change it with `toolgate apply`.", kind, name)
	}
	return nil
}

// optional makes the zero time null.
func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
