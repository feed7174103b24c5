package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/httptool"
	"toolgate/internal/oauth"
	"toolgate/internal/tool"
)

// fetchTimeout is ample for the largest spec on a slow line.
const fetchTimeout = 30 * time.Second

// fetch gets a document over the link that the endpoint's calls would take.
// It masks the credential, since what is made of the document is stored in plain and shown.
func (g *Gateway) fetch(ctx context.Context, endpoint catalog.Endpoint, path string, limit config.Size) ([]byte, error) {
	endpoint.OAuth = g.accessFor(endpoint)
	client, err := g.newClient(endpoint)
	if err != nil {
		return nil, err
	}
	client.Limits = func() config.Limits { return config.Limits{ResultSize: limit} }
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("it did not arrive within %v", fetchTimeout))
	defer cancel()
	reply, err := client.Do(ctx, httptool.Fixed(http.MethodGet, path))
	// Only the status is told, since a body may echo the credential.
	status := fmt.Sprintf("it answered %d %s", reply.Status, http.StatusText(reply.Status))
	switch {
	case errors.Is(err, tool.ErrBadReply):
		return nil, fmt.Errorf("it is over the limit of %v", limit)
	case err != nil:
		return nil, err
	case reply.OK():
		return []byte(client.Redactor.Text(string(reply.Body))), nil
	case reply.Header.Get("Location") != "":
		return nil, errors.New(status + "; give the address that it leads to")
	case reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden:
		return nil, errors.New(status + "; the server's credential is sent only to the origin of the server's url")
	default:
		return nil, errors.New(status)
	}
}

// accessFor returns the tokens to fetch with, or nil: a server that has no sign-in to lend is asked without.
func (g *Gateway) accessFor(endpoint catalog.Endpoint) *oauth.Access {
	target, ok := endpoint.OAuthTarget()
	if !ok {
		return nil
	}
	if target.MCP = false; target.Credential.TokenURL != "" { // only an API has a spec
		return g.oauth.Open(target)
	}
	server := g.catalog.Snapshot().Connected[endpoint.Server]
	if server == nil || !server.Connection.OAuth.LendsTo(target) {
		return nil
	}
	return server.Connection.OAuth
}
