package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/fault"
)

// An addition is a new server or model, whose key may come by --key-env.
type addition struct {
	// collection is its route, and its key in a document.
	collection, name string
	spec             any
	keyVariable      string
}

// addWithKey adds an object. If --key-env named a variable, it first stores the key as a
// bearer credential of the object's name. A refused object leaves the credentials as they were.
func addWithKey[T any](ctx context.Context, c *client, s *screen, a addition, object T) (T, error) {
	if a.keyVariable == "" {
		return send[T](ctx, c, http.MethodPost, "/"+a.collection, object)
	}
	key := strings.TrimSpace(os.Getenv(a.keyVariable))
	if key == "" { // not quoted, since it may be the key itself
		return object, usagef("--key-env takes the name of an environment variable that holds the key, and this one is not set")
	}
	credential := admin.Credential{ID: a.name, Credential: config.Credential{Type: config.CredentialBearer, Token: &key}}
	path := pathOf("credentials", a.name)
	if stored, err := get[admin.Credential](ctx, c, path); err == nil { // or there is none, or the next request fails likewise
		if err := a.replaceKey(ctx, c, stored, credential); err != nil {
			return object, err
		}
		s.note("The token of the unused credential %s was replaced.", a.name)
		return send[T](ctx, c, http.MethodPost, "/"+a.collection, object)
	}
	if _, err := send[admin.Credential](ctx, c, http.MethodPost, "/credentials", credential); err != nil {
		return object, fmt.Errorf("store the key: %w", err)
	}
	added, err := send[T](ctx, c, http.MethodPost, "/"+a.collection, object)
	if _, refused := errors.AsType[*fault.Problem](err); refused {
		_, undoing := send[admin.Credential](ctx, c, http.MethodDelete, path, nil)
		err = errors.Join(err, undoing)
	}
	return added, err
}

// replaceKey takes the place of a bearer token that nothing uses, as a removed server or
// model leaves one. That cannot be undone, so the object is tried first.
func (a addition) replaceKey(ctx context.Context, c *client, stored, credential admin.Credential) error {
	if len(stored.UsedBy) > 0 || stored.Type != credential.Type {
		return fmt.Errorf("the credential %q exists already; choose another name, or change it in the console or with 'toolgate apply'", a.name)
	}
	if _, err := get[struct{}](ctx, c, pathOf(a.collection, a.name)); err == nil {
		return fmt.Errorf("%q is among the %s already; choose another name, or change it with 'toolgate apply'", a.name, a.collection)
	}
	document := map[string]any{
		"version":     config.Version,
		"credentials": map[string]any{a.name: credential.Credential}, // or its OpenAPI spec would be fetched with the old token
		a.collection:  map[string]any{a.name: a.spec},
	}
	if _, err := send[admin.Applied](ctx, c, http.MethodPost, "/apply?dry_run=true", document); err != nil {
		return err
	}
	if _, err := send[admin.Credential](ctx, c, http.MethodPut, pathOf("credentials", a.name), credential); err != nil {
		return fmt.Errorf("store the key: %w", err)
	}
	return nil
}
