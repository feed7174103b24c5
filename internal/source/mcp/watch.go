package mcp

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/clock"
	"toolgate/internal/mcpwire"
	"toolgate/internal/outbound"
	"toolgate/internal/rawjson"
)

// maxNoticeBytes bounds one message of the notice stream.
const maxNoticeBytes = 1 << 20

var errNoStream = errors.New("it offers no stream of notices")

// Watch follows the server's notices for as long as the source's own line lasts.
func (s *Source) Watch(ctx context.Context) error {
	line, err := s.own.open(ctx)
	if err != nil {
		return err
	}
	ctx, end := line.lasting(ctx)
	defer end()

	response, id, err := line.listen(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// A notice may have been sent while nobody listened, and the stream's end may be a restart.
	s.options.Changed()
	body, _ := outbound.Text(response)
	events := mcpwire.NewEventReader(body, maxNoticeBytes)
	_, err = line.follow(ctx, events, id, nil)
	s.options.Changed()
	clock.Sleep(ctx, events.Retry) // a client must wait as long as it was told before it comes back
	return err
}

// listen opens the notice stream, and returns the id whose answer would end it.
func (l *line) listen(ctx context.Context) (*http.Response, jsontext.Value, error) {
	if !l.revision.Modern() {
		response, err := l.openStream(ctx, "")
		return response, nil, err
	}
	id := l.source.newID()
	message, header := l.dress(id, request{
		method: mcpwire.MethodListen,
		params: rawjson.Object{}.With("notifications", jsontext.Value(`{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}`)),
	})
	response, err := l.requestStream(ctx, http.MethodPost, message.Encode(), header)
	return response, id, err
}

// openStream opens a legacy session's own stream, or resumes the one that had lastID.
func (l *line) openStream(ctx context.Context, lastID string) (*http.Response, error) {
	header := http.Header{"Accept": {mcpwire.EventStream}}
	if lastID != "" {
		header.Set("Last-Event-Id", lastID)
	}
	return l.requestStream(ctx, http.MethodGet, nil, header)
}

func (l *line) requestStream(ctx context.Context, method string, body []byte, header http.Header) (*http.Response, error) {
	response, err := l.send(ctx, method, body, header)
	if err != nil {
		return nil, err
	}
	if _, mediaType := outbound.Text(response); response.StatusCode != http.StatusOK || mediaType != mcpwire.EventStream {
		release(response)
		return nil, errNoStream
	}
	return response, nil
}
