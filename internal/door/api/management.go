package api

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json"

	"toolgate/internal/admin"
	"toolgate/internal/door"
	"toolgate/internal/fault"
	"toolgate/internal/inbound"
	"toolgate/internal/openapi"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

// newManagement returns the API on which admin registers its actions.
func (d *Door) newManagement() huma.API {
	format := huma.Format{
		Marshal:   func(w io.Writer, value any) error { return json.MarshalWrite(w, value, encoding) },
		Unmarshal: decode,
	}
	return humago.New(adminMux{d}, huma.Config{
		OpenAPI:       newDescription(d.admin.PublicURL),
		Formats:       map[string]huma.Format{"application/json": format, "json": format},
		DefaultFormat: "application/json",
		Transformers:  []huma.Transformer{asProblem},
	})
}

const checkRoute = "POST /api/v1/servers/{name}/check"

// bringsSpec lists the routes that may carry a whole OpenAPI spec, or all its tools.
var bringsSpec = []string{"POST /api/v1/apply", "POST /api/v1/openapi", "POST /api/v1/servers", "PUT /api/v1/servers/{name}"}

// An adminMux puts every route that it is given behind an admin key. One also takes a sync key.
type adminMux struct{ *Door }

func (m adminMux) HandleFunc(pattern string, serve func(http.ResponseWriter, *http.Request)) {
	authenticate := m.adminKey
	if pattern == checkRoute {
		authenticate = m.syncOrAdminKey
	}
	m.mux.Handle(pattern, m.keyed(authenticate, func(w http.ResponseWriter, r *http.Request, key store.Key) error {
		w.Header().Set(inbound.PublicURLHeader, m.admin.PublicURL)
		limits := m.Catalog.Limits()
		if slices.Contains(bringsSpec, pattern) {
			limits.RequestSize = max(limits.RequestSize, 2*openapi.MaxSize) // a spec grows when it is quoted
		}
		body, err := door.ReadBody(w, r, limits.RequestSize)
		if err != nil {
			return err
		}
		if _, err := rawjson.ParseStrictObject(body, limits.JSONDepth); err != nil && len(body) > 0 {
			return fault.New(fault.Malformed, "The body must be one JSON object: %v.", err)
		}
		r = r.WithContext(admin.AsKey(r.Context(), key))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Set("Content-Type", "application/json") // curl -d calls it a form
		serve(w, r)
		return nil
	}))
}

// asProblem gives the framework's own errors our shape, and drops the input
// that they quote, which may hold a secret.
func asProblem(_ huma.Context, _ string, value any) (any, error) {
	theirs, ok := value.(*huma.ErrorModel)
	if !ok {
		return value, nil
	}
	var causes []string
	for _, e := range theirs.Errors {
		causes = append(causes, strings.TrimPrefix(e.Location+": "+e.Message, "body: "))
	}
	detail := cmp.Or(strings.Join(causes, "\n"), theirs.Detail)
	return &fault.Problem{Title: theirs.Title, Status: theirs.Status, Code: fault.CodeOf(theirs.Status), Detail: detail}, nil
}
