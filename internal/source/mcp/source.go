// Package mcp is the source for servers that speak MCP over Streamable HTTP,
// in any revision, directly or behind a connector.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// pingPatience is how long a probe waits for a server that may ignore ping.
const pingPatience = 2 * time.Second

// Options say where a server is and how to treat it.
type Options struct {
	URL *url.URL
	// Link returns the link that new sessions should use.
	Link       func(context.Context) (tool.Link, error)
	Credential config.Credential
	Headers    map[string]string // the admin's own, for every request
	Limits     func() config.Limits
	// Sampling is set if the server may ask a caller's model.
	Sampling bool
	// Changed is told when the catalog may have changed. It must not block.
	Changed func()
	Logger  *slog.Logger
}

// Callers find these out by type assertion, which would fail in silence.
var (
	_ tool.Shelver       = (*Source)(nil)
	_ tool.SessionKeeper = (*Source)(nil)
	_ tool.TaskSource    = (*Source)(nil)
	_ tool.Follower      = (*session)(nil)
)

// A Source is one MCP server.
type Source struct {
	options Options
	// own is the session of probes, discovery and notices.
	own *session

	endpoint    atomic.Pointer[url.URL] // the URL, after redirects
	lastID      atomic.Int64
	era         atomic.Pointer[era]
	ignoresPing atomic.Bool
	feeds       feeds
}

// New returns a source. It connects when it is first used.
func New(options Options) *Source {
	s := &Source{options: options}
	s.options.Link = s.withSSE(options.Link)
	s.endpoint.Store(options.URL)
	s.own = s.newSession()
	s.own.followsNewestLink = true
	return s
}

// NewSession returns a session that connects on its first call.
func (s *Source) NewSession() tool.Session { return s.newSession() }

// Close ends the source's own session.
func (s *Source) Close(ctx context.Context) { s.own.Close(ctx) }

// Probe reports whether the server answers. If it answers wrongly, all that was
// learnt of it is forgotten, since any of that may be the cause.
func (s *Source) Probe(ctx context.Context) error {
	err := s.probe(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, tool.ErrUnreachable) {
		s.own.Close(ctx)
		s.era.Store(nil)
		s.endpoint.Store(s.options.URL)
	} else if err != nil && strings.HasPrefix(s.own.State(), sseSessionPrefix) {
		s.own.Close(context.WithoutCancel(ctx)) // its stream may have died unseen, and no answer would ever come
	}
	return err
}

// probe asks the lightest question that the server answers, inside a session.
// Many working servers refuse or ignore ping, so tools/list has the last word.
func (s *Source) probe(ctx context.Context) error {
	line, err := s.own.open(ctx)
	if err != nil {
		return err
	}
	if !s.ignoresPing.Load() {
		method := mcpwire.MethodPing
		if line.revision.Modern() {
			method = mcpwire.MethodDiscover
		}
		pingCtx, cancel := context.WithTimeout(ctx, min(pingPatience, s.options.Limits().ProbeTimeout.Std()/2))
		defer cancel()
		_, err := s.own.request(pingCtx, request{method: method})
		if err == nil || isMethodNotFound(err) {
			return nil
		}
		if errors.Is(err, tool.ErrUnreachable) {
			return err
		}
	}
	_, err = s.own.request(ctx, request{method: mcpwire.MethodListTools})
	s.ignoresPing.Store(err == nil)
	return err
}

// List reads every page of the catalog. Of tools with one name, the first counts.
func (s *Source) List(ctx context.Context) ([]tool.Definition, error) {
	limits := s.options.Limits()
	var (
		definitions    []tool.Definition
		names, cursors = map[string]bool{}, map[string]bool{}
		params         rawjson.Object
		room           = limits.CatalogSize
	)
	for {
		reply, err := s.own.request(ctx, request{method: mcpwire.MethodListTools, params: params})
		room -= config.Size(len(reply))
		switch {
		case room < 0 || errors.Is(err, mcpwire.ErrTooLarge):
			return nil, fmt.Errorf("its catalog is over the catalog_size limit of %v", limits.CatalogSize)
		case isMethodNotFound(err) && params == nil:
			return nil, nil // it offers other things than tools
		case errors.Is(err, tool.ErrBadReply) && string(params.Get("cursor")) == `""`:
			return definitions, nil // by an empty cursor this server meant the end
		case err != nil:
			return nil, err
		}
		page := rawjson.Members(reply)
		if page.Get("tools") == nil {
			return nil, errors.New(`its answer to tools/list has no "tools"`)
		}
		for object := range rawjson.InTurn(page.Get("tools")) {
			if name := rawjson.Members(object).Text("name"); name == "" || !names[name] {
				names[name] = true
				definitions = append(definitions, tool.Definition{Name: name, JSON: object, MayDefer: s.own.offersTasks()})
			}
			if len(definitions) > limits.ToolsPerServer {
				return nil, fmt.Errorf("it lists more tools than the tools_per_server limit of %d", limits.ToolsPerServer)
			}
		}
		cursor := page.Get("nextCursor")
		if cursor.Kind() != '"' || cursors[string(cursor)] {
			return definitions, nil
		}
		cursors[string(cursor)] = true
		params = rawjson.Object{}.With("cursor", cursor)
	}
}

func (s *Source) newID() jsontext.Value { return rawjson.Int(s.lastID.Add(1)) }

func isMethodNotFound(err error) bool {
	e, ok := errors.AsType[*mcpwire.Error](err)
	return ok && e.Code == mcpwire.CodeMethodNotFound
}
