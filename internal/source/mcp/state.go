package mcp

import (
	"context"
	"errors"
	"net/http"

	"toolgate/internal/mcpwire"
)

// State is the id of the server's session, while that can be reached.
func (s *session) State() string {
	if line := s.published.Load(); line != nil && !isClosed(line.link.Retired()) {
		return line.sessionID
	}
	return ""
}

// KeepAlive pings the server's session, and opens none.
func (s *session) KeepAlive(ctx context.Context) {
	line := s.published.Load()
	if line == nil || line.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pingPatience)
	defer cancel()
	_, err := line.request(ctx, request{method: mcpwire.MethodPing})
	if errors.Is(err, errExpired) || line.disowned(ctx, err, http.StatusBadRequest) {
		s.drop(ctx, line)
	}
}
