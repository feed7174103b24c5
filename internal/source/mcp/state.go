package mcp

import (
	"context"
	"errors"
	"net/http"

	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

// State is the id of the server's session, while that can be reached.
func (s *session) State() string {
	if line := s.published.Load(); line != nil && !tool.IsRetired(line.link) {
		return line.sessionID
	}
	return ""
}

// Warm makes the handshake, unless it has been made.
func (s *session) Warm(ctx context.Context) {
	_, _ = s.open(ctx) // the first call reports what is wrong
}

// KeepAlive pings the server's session, and opens none.
func (s *session) KeepAlive(ctx context.Context) {
	line := s.published.Load()
	if line == nil || line.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pingPatience)
	defer cancel()
	_, err := line.requestWithRemedy(ctx, request{method: mcpwire.MethodPing})
	if errors.Is(err, errExpired) || line.disowned(ctx, err, http.StatusBadRequest) {
		s.drop(ctx, line)
	}
}

// KeepsSessions reports whether the server gave the source's own session an id.
func (s *Source) KeepsSessions() bool { return s.own.State() != "" }
