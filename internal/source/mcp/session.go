package mcp

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"

	"toolgate/internal/mcpwire"
	"toolgate/internal/tool"
)

// courtesyTimeout bounds the messages whose fate changes nothing for us: a
// cancellation, or the end of a session.
const courtesyTimeout = time.Second

// errExpired marks a request that the server refused unread, because it no
// longer knows the session or the revision.
var errExpired = errors.New("session expired")

// A line is the outcome of one handshake: a link, and the revision and the
// session agreed on it.
type line struct {
	source    *Source
	link      tool.Link
	revision  mcpwire.Revision
	sessionID string
	// wantsCaller is set when the server itself asks who calls, as a tools.ts does over HTTP.
	wantsCaller bool
	// capabilities are those that the server declared.
	capabilities jsontext.Value
	// tasks is set if the server may answer a call with a task.
	tasks bool
	// declared is what a legacy server was told that it may ask.
	declared mcpwire.Inputs
	hearing  hearing
	// used is set once the line has carried a caller's request. The session's turn guards it.
	used bool
	// logLevel is the lowest that a legacy server has been asked for.
	logLevel atomic.Pointer[string]
	// dropped is closed when the session stops using this line.
	dropped chan struct{}
}

// A session keeps one line open, and opens another when that one is lost.
type session struct {
	source *Source
	// followsNewestLink moves the session to each new connector. Otherwise it
	// stays with the one that holds its state.
	followsNewestLink bool

	turn *semaphore.Weighted // a lock that a context can give up on; held during the handshake
	line *line
	// published is line, for those who must not wait for the lock.
	published atomic.Pointer[line]
}

func (s *Source) newSession() *session { return &session{source: s, turn: semaphore.NewWeighted(1)} }

// request sends r, and sends it once more only if it provably was not read.
func (s *session) request(ctx context.Context, r request) (jsontext.Value, error) {
	for attempt := 1; ; attempt++ {
		line, err := s.openFor(ctx, r.call)
		if err != nil {
			return nil, err
		}
		if line.declared != 0 && line.sessionID != "" && r.call != nil {
			s.overhear(ctx, line) // also if nobody can answer: the server must be told so
		}
		result, err := line.requestWithRemedy(ctx, r)
		switch {
		case line.disowned(ctx, err, http.StatusBadRequest):
			err = tool.Mark(err, tool.ErrNotSent, errExpired)
		case r.call != nil && line.disowned(ctx, err, http.StatusInternalServerError):
			s.drop(ctx, line) // this call may have run, but the next deserves a working line
		}
		if unread := errors.Is(err, errExpired) || errors.Is(err, tool.ErrNotSent) && tool.IsRetired(line.link); !unread {
			if attempt > 1 {
				s.source.options.Changed() // it may have restarted with other tools
			}
			return result, err
		}
		s.drop(ctx, line)
		if attempt == 2 {
			return nil, err
		}
	}
}

// open returns the session's line. However many callers find none, there is
// one handshake.
func (s *session) open(ctx context.Context) (*line, error) { return s.openFor(ctx, nil) }

// openFor is [session.open] for a caller's request. A legacy server hears only in the handshake
// what it may ask, so a line that was merely warmed gives way to one that declares it.
func (s *session) openFor(ctx context.Context, call *tool.Call) (opened *line, _ error) {
	if s.turn.Acquire(ctx, 1) != nil {
		return nil, tool.Mark(context.Cause(ctx), tool.ErrNotSent)
	}
	defer s.turn.Release(1)

	var inputs mcpwire.Inputs
	if call != nil {
		inputs = mcpwire.InputsIn(call.Capabilities) | mcpwire.InputsIn(call.SessionCapabilities)
		defer func() {
			if opened != nil {
				opened.used = true
			}
		}()
	}
	if l := s.line; l != nil && inputs != 0 && !l.used && !l.revision.Modern() {
		l.end(ctx)
		s.dropLocked()
	}
	if s.line != nil && !s.followsNewestLink && !tool.IsRetired(s.line.link) {
		return s.line, nil
	}
	link, err := s.source.options.Link(ctx)
	if s.line != nil && s.line.link == link {
		return s.line, nil
	}
	if s.line != nil && !tool.IsRetired(s.line.link) {
		s.line.end(ctx)
	}
	s.dropLocked()
	if err != nil {
		return nil, tool.Mark(err, tool.ErrNotSent, tool.ErrUnreachable)
	}
	if s == s.source.own {
		inputs = s.source.listingInputs()
	}
	s.line, err = s.source.handshake(ctx, link, inputs)
	if err != nil && tool.IsRetired(link) { // its connector may have moved to another replica
		if next, lost := s.source.options.Link(ctx); lost == nil {
			s.line, err = s.source.handshake(ctx, next, inputs)
		}
	}
	if err != nil {
		return nil, tool.Mark(err, tool.ErrNotSent)
	}
	s.published.Store(s.line)
	return s.line, nil
}

// drop forgets a line, unless another caller has already replaced it.
func (s *session) drop(ctx context.Context, line *line) {
	if s.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer s.turn.Release(1)
	if s.line == line {
		s.dropLocked()
		s.source.era.Store(nil)
	}
}

func (s *session) dropLocked() {
	if s.line != nil {
		close(s.line.dropped)
		s.line.retireStream()
		s.line = nil
		s.published.Store(nil)
	}
}

// Close tells the server that the session is over.
func (s *session) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, courtesyTimeout)
	defer cancel()
	if s.turn.Acquire(ctx, 1) != nil {
		return
	}
	defer s.turn.Release(1)
	if s.line != nil {
		s.line.end(ctx)
	}
	s.dropLocked()
}

// end frees what the server holds for the line, as far as that can be reached.
func (l *line) end(ctx context.Context) {
	if l.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, courtesyTimeout)
	defer cancel()
	if response, err := l.send(ctx, http.MethodDelete, nil, nil); err == nil {
		release(response)
	}
}
