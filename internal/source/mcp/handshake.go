package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// discoverPatience is how long to wait for a legacy server that never answers
// a method it does not know.
const discoverPatience = 3 * time.Second

// An era is what the last handshake on a link found, so that the next one
// need not ask.
type era struct {
	link   tool.Link
	modern bool
	// capabilities are those that a modern server declared.
	capabilities jsontext.Value
}

// handshake agrees on the newest revision that the server speaks.
func (s *Source) handshake(ctx context.Context, link tool.Link, inputs mcpwire.Inputs) (_ *line, err error) {
	l := &line{source: s, link: link, revision: mcpwire.Newest, dropped: make(chan struct{})}
	known := s.era.Load()
	if known == nil || known.link != link {
		known = &era{link: link}
		if known.modern, err = l.discover(ctx); err != nil {
			return nil, err
		}
		known.capabilities = l.capabilities
	}
	l.capabilities, l.tasks = known.capabilities, known.modern && mcpwire.HasTasks(known.capabilities)
	if !known.modern {
		if err := l.initialize(ctx, inputs); err != nil {
			l.end(context.WithoutCancel(ctx)) // it may have opened a session all the same
			s.era.Store(nil)
			return nil, err
		}
	}
	s.era.Store(known)
	return l, nil
}

// discover reports whether the server is modern. Legacy servers fail it in
// every conceivable way, so only a failure that initialize would share is an error.
func (l *line) discover(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, min(discoverPatience, l.source.options.Limits().ProbeTimeout.Std()/3))
	defer cancel()
	result, err := l.requestWithRemedy(ctx, request{method: mcpwire.MethodDiscover})
	if ctx.Err() == nil && errors.Is(err, tool.ErrUnreachable) || errors.Is(err, tool.ErrRefused) {
		return false, err
	}
	l.capabilities = rawjson.Members(result).Get("capabilities")
	offered := rawjson.Members(result).Get("supportedVersions")
	return rawjson.Any(offered, func(v jsontext.Value) bool { return rawjson.Unquote(v) == string(mcpwire.Newest) }), nil
}

// initialize declares what the line's first caller can answer.
func (l *line) initialize(ctx context.Context, inputs mcpwire.Inputs) error {
	l.revision, l.declared = "", inputs
	result, err := l.request(ctx, request{
		method: mcpwire.MethodInitialize,
		params: rawjson.Object{}.
			With("protocolVersion", rawjson.Quote(string(mcpwire.NewestLegacy))).
			With("capabilities", rawjson.Members(inputs.Capabilities()).JSON()).
			With("clientInfo", mcpwire.Implementation()),
	})
	if err != nil {
		return err
	}
	// Tools have not changed since 2024-11-05, and servers on this transport still name it.
	chosen := mcpwire.Revision(rawjson.Members(result).Text("protocolVersion"))
	if !chosen.Supported() && chosen != "2024-11-05" {
		return fmt.Errorf("it speaks MCP %q, and Toolgate speaks %s to %s", chosen, mcpwire.March2025, mcpwire.Newest)
	}
	l.revision, l.capabilities = chosen, rawjson.Members(result).Get("capabilities")
	l.wantsCaller = rawjson.Members(l.capabilities).Object("experimental").Get(mcpwire.MetaCaller) != nil
	return l.post(ctx, mcpwire.Message{Method: mcpwire.MethodInitialized})
}
