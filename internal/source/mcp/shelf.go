package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// Shelf implements [tool.Shelver]. It asks for no list that the server has not declared,
// and for the others side by side, so that one which stalls keeps none from being read.
func (s *Source) Shelf(ctx context.Context, wanted tool.Wanted, last tool.Shelf) (tool.Shelf, error) {
	capabilities, err := s.capabilities(ctx)
	if err != nil {
		return last, err
	}
	declared := rawjson.Members(capabilities)
	has := func(capability string) bool { return declared.Get(capability).Kind() == '{' }
	shelf := last
	shelf.Completes, shelf.Subscribes, shelf.Logs = has("completions"), declared.Object("resources").True("subscribe"), has("logging")
	read := func(wanted bool, method, member string, list *[]jsontext.Value) error {
		if !wanted {
			*list = nil
			return nil
		}
		entries, err := s.readPages(ctx, method, member)
		if err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		*list = entries
		return nil
	}
	prompts, resources := wanted.Prompts && has("prompts"), wanted.Resources && has("resources")
	var failures [3]error
	var reading sync.WaitGroup
	reading.Go(func() { failures[0] = read(prompts, mcpwire.MethodListPrompts, "prompts", &shelf.Prompts) })
	reading.Go(func() { failures[1] = read(resources, mcpwire.MethodListResources, "resources", &shelf.Resources) })
	reading.Go(func() {
		failures[2] = read(resources, mcpwire.MethodListTemplates, "resourceTemplates", &shelf.Templates)
	})
	reading.Wait()
	return shelf, errors.Join(failures[:]...)
}

// capabilities returns what the server declares now. One with no sessions is asked
// anew, since its line outlives a restart after which it may have more.
func (s *Source) capabilities(ctx context.Context) (jsontext.Value, error) {
	own, err := s.own.open(ctx)
	if err != nil {
		return nil, err
	}
	if own.sessionID != "" {
		return own.capabilities, nil
	}
	fresh := &line{source: s, link: own.link, revision: own.revision, dropped: make(chan struct{})}
	if own.revision.Modern() {
		result, err := fresh.requestWithRemedy(ctx, request{method: mcpwire.MethodDiscover})
		return rawjson.Members(result).Get("capabilities"), err
	}
	defer fresh.end(context.WithoutCancel(ctx))
	err = fresh.initialize(ctx, own.declared)
	return fresh.capabilities, err
}

// readPages returns the entries of every page of a list, within the limits of a list of tools.
func (s *Source) readPages(ctx context.Context, method, member string) (entries []jsontext.Value, _ error) {
	limits := s.options.Limits()
	room, cursors := limits.CatalogSize, map[string]bool{}
	for params := (rawjson.Object{}); ; {
		reply, err := s.own.request(ctx, request{method: method, params: params})
		room -= config.Size(len(reply))
		switch {
		case room < 0 || errors.Is(err, mcpwire.ErrTooLarge):
			return nil, fmt.Errorf("the list is over the catalog_size limit of %v", limits.CatalogSize)
		case isMethodNotFound(err) && len(params) == 0:
			return nil, nil // many servers have resources and no templates
		case errors.Is(err, tool.ErrBadReply) && string(params.Get("cursor")) == `""`:
			return entries, nil // by an empty cursor this server meant the end
		case err != nil:
			return nil, err
		}
		page := rawjson.Members(reply)
		if entries = append(entries, rawjson.First(page.Get(member), limits.ToolsPerServer+1)...); len(entries) > limits.ToolsPerServer {
			return nil, fmt.Errorf("the list is longer than the tools_per_server limit of %d", limits.ToolsPerServer)
		}
		cursor := page.Get("nextCursor")
		if cursor.Kind() != '"' || cursors[string(cursor)] {
			return entries, nil
		}
		cursors[string(cursor)] = true
		params = rawjson.Object{}.With("cursor", cursor)
	}
}

// noticed takes a notice of prompts or resources, on whichever of the line's streams it came.
func (l *line) noticed(m mcpwire.Message) {
	switch m.Method {
	case mcpwire.MethodPromptsChanged, mcpwire.MethodResourcesChanged:
		l.source.options.Changed()
	case mcpwire.MethodResourceUpdated:
		l.source.feeds.tell(l, withoutHopMeta(m.Params).JSON())
	}
}
