package mcp

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// requestWithRemedy is [line.request], with a remedy for each JSON-RPC error that proves
// the request unread. Any other error may be a tool's own, and is left as it is.
func (l *line) requestWithRemedy(ctx context.Context, r request) (jsontext.Value, error) {
	result, err := l.request(ctx, r)
	if err == nil {
		return result, nil
	}
	switch refusal, refused := errors.AsType[*mcpwire.Error](err); {
	case !refused:
	case errors.Is(err, httpStatus(http.StatusBadRequest)):
		if r.method == mcpwire.MethodDiscover && invitesNewest(refusal) ||
			r.method == mcpwire.MethodCallTool && refusal.Code == mcpwire.CodeHeaderMismatch && l.relearnMirrors(ctx, r) {
			return l.request(ctx, r)
		}
	case l.blamesSession(err) && l.refusesAll(ctx, refusal.Code):
		err = tool.Mark(err, tool.ErrNotSent, errExpired)
	}
	return nil, err
}

// invitesNewest reports whether a refusal of our revision lists it as supported,
// as one may while a server's replicas are being upgraded.
func invitesNewest(refusal *mcpwire.Error) bool {
	return refusal.Code == mcpwire.CodeUnsupportedVersion &&
		rawjson.Any(rawjson.Members(refusal.Data).Get("supported"), func(revision jsontext.Value) bool {
			return rawjson.Unquote(revision) == string(mcpwire.Newest)
		})
}

// relearnMirrors gives a call its tool's present schema, and reports whether
// that changes its headers. The arguments stay those that the gate passed.
func (l *line) relearnMirrors(ctx context.Context, r request) bool {
	definitions, _ := l.source.List(ctx) // without them the refusal stands
	i := slices.IndexFunc(definitions, func(d tool.Definition) bool { return d.Name == r.call.Name })
	if i < 0 || !l.revision.Modern() {
		return false
	}
	schema := rawjson.Members(definitions[i].JSON).Get("inputSchema")
	if _, err := mcpwire.Mirrors(schema); err != nil {
		return false
	}
	sent := modernHeader(r)
	r.call.InputSchema = schema
	return !maps.EqualFunc(sent, modernHeader(r), slices.Equal)
}

// blamesSession reports whether err is a JSON-RPC error about a session, under a
// status of success. Some servers say so that they have lost ours.
func (l *line) blamesSession(err error) bool {
	refusal, refused := errors.AsType[*mcpwire.Error](err)
	_, underFailure := errors.AsType[httpStatus](err)
	return refused && !underFailure && l.sessionID != "" && strings.Contains(strings.ToLower(refusal.Message), "session")
}

// refusesAll reports whether a harmless request meets the same refusal, which
// tells a lost session from a tool's own "therapy session not found".
func (l *line) refusesAll(ctx context.Context, code int) bool {
	_, err := l.request(ctx, request{method: mcpwire.MethodListTools})
	refusal, _ := errors.AsType[*mcpwire.Error](err)
	return l.blamesSession(err) && refusal.Code == code
}
