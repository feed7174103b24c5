package mcp

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

// maxRefusalBytes is how much of an error's body is read.
const maxRefusalBytes = 64 << 10

// errUnauthorized marks a refusal of the credential.
var errUnauthorized = errors.New("unauthorized")

// lostSession matches the 400 by which many servers, against the spec, say
// that they do not know a session. It is narrow because a match sends the call
// again: a tool's own "this session is fully booked" must not match.
var lostSession = regexp.MustCompile(`(?i)\b(no such|no valid|unknown|invalid|expired|missing|bad)( mcp)?[ _-]session|` +
	`session([ _-]?id)?( header)?( is| has| was)? (not found|expired|invalid|unknown|required|missing|terminated)|` +
	`not initiali[sz]ed|unsupported (mcp-)?protocol[ -]version`)

// refusal explains a status outside 2xx, and closes the response.
func (l *line) refusal(response *http.Response) error {
	defer response.Body.Close()
	text, mediaType := textOf(response)
	body, _ := io.ReadAll(io.LimitReader(text, maxRefusalBytes)) // the status speaks without it
	status := response.StatusCode

	var rpcErr *mcpwire.Error
	said := ""
	if messages := l.decode(body); len(messages) == 1 && messages[0].Error != nil {
		rpcErr, said = messages[0].Error, ": "+messages[0].Error.Message
	} else if len(body) > 0 && mediaType != "text/html" {
		said = ": " + string(body)
	}
	err := fmt.Errorf("it answered HTTP %d %s%s", status, http.StatusText(status), said)

	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden && rpcErr == nil:
		return tool.Mark(fmt.Errorf("check its credential: %w", err), tool.ErrNotSent, errUnauthorized)
	case rpcErr != nil && rpcErr.Code == mcpwire.CodeMethodNotFound:
		return l.failure(rpcErr)
	case status == http.StatusNotFound && l.sessionID != "",
		status == http.StatusBadRequest && (lostSession.MatchString(said) || rpcErr != nil && rpcErr.Code == mcpwire.CodeUnsupportedVersion):
		return tool.Mark(err, tool.ErrNotSent, errExpired)
	case rpcErr != nil:
		return l.failure(rpcErr)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		return tool.Mark(fmt.Errorf("check that its url is a Streamable HTTP endpoint: %w", err), tool.ErrNotSent)
	case status == http.StatusTooManyRequests:
		return tool.Mark(err, tool.ErrNotSent)
	case status < http.StatusInternalServerError:
		return tool.Mark(err, tool.ErrBadReply)
	}
	return err // a crash, or a proxy that gave up: the tool may have run
}

// failure marks a JSON-RPC error with what it says about the request.
func (l *line) failure(e *mcpwire.Error) error {
	switch verdict := e.Verdict(); {
	case verdict == mcpwire.NotRun:
		return tool.Mark(errors.New(e.Message), tool.ErrNotSent, tool.ErrUnreachable)
	case verdict == mcpwire.Lost:
		return errors.New(e.Message)
	case e.Code == mcpwire.CodeHeaderMismatch:
		l.source.options.Changed() // our copy of the tool's schema is stale
	}
	return tool.Mark(e, tool.ErrBadReply)
}
