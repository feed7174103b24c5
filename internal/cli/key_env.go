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

// addWithKey adds an object to a collection. If --key-env named a variable, it first stores
// the key as the object's bearer credential, and takes that back if the object is refused.
func addWithKey[T any](ctx context.Context, c *client, collection string, object T, credentialName, keyVariable string) (T, error) {
	if keyVariable == "" {
		return send[T](ctx, c, http.MethodPost, collection, object)
	}
	key := strings.TrimSpace(os.Getenv(keyVariable))
	if key == "" { // not quoted, since it may be the key itself
		return object, usagef("--key-env takes the name of an environment variable that holds the key, and this one is not set")
	}
	credential := admin.Credential{ID: credentialName, Credential: config.Credential{Type: config.CredentialBearer, Token: &key}}
	if err := storeKey(ctx, c, credential); err != nil {
		return object, fmt.Errorf("store the key: %w", err)
	}
	added, err := send[T](ctx, c, http.MethodPost, collection, object)
	if _, refused := errors.AsType[*fault.Problem](err); refused {
		_, undoing := send[admin.Credential](ctx, c, http.MethodDelete, pathOf("credentials", credential.ID), nil)
		err = errors.Join(err, undoing)
	}
	return added, err
}

// storeKey takes the place of a bearer token that nothing uses, as a removed server or model leaves one.
func storeKey(ctx context.Context, c *client, credential admin.Credential) error {
	method, path := http.MethodPut, pathOf("credentials", credential.ID)
	switch stored, err := send[admin.Credential](ctx, c, http.MethodGet, path, nil); {
	case err != nil: // there is none, or the next request fails likewise
		method, path = http.MethodPost, "/credentials"
	case len(stored.UsedBy) > 0 || stored.Type != credential.Type:
		return fmt.Errorf("the credential %q exists already; choose another name, or change it in the console or with 'toolgate apply'", stored.ID)
	}
	_, err := send[admin.Credential](ctx, c, method, path, credential)
	return err
}
