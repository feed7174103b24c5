package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/clock"
	"toolgate/internal/mcpwire"
	"toolgate/internal/outbound"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// defaultRetry is the pause before resuming a stream whose server names none.
const defaultRetry = 100 * time.Millisecond

// maxBatch is how many messages of a server's batch are read. We send none, so at most one is a reply.
const maxBatch = 10_000

// await reads the result of the request with the given id, and closes the response.
func (l *line) await(ctx context.Context, id jsontext.Value, r request, response *http.Response) (jsontext.Value, error) {
	if response.StatusCode/100 != 2 {
		return nil, tool.Mark(l.refusal(response), httpStatus(response.StatusCode))
	}
	limits := l.source.options.Limits()
	limit, setting := limits.ResultSize, "result_size"
	if r.call == nil {
		limit, setting = limits.CatalogSize, "catalog_size"
	}
	var reply mcpwire.Message
	var err error
	if body, mediaType := outbound.Text(response); mediaType == mcpwire.EventStream {
		reply, err = l.awaitEvent(ctx, id, r, response, int(limit))
	} else {
		reply, err = l.readJSON(id, body, response.ContentLength, int(limit))
		_ = response.Body.Close()
	}
	switch {
	case errors.Is(err, mcpwire.ErrTooLarge):
		return nil, tool.Mark(fmt.Errorf("its answer is over the %s limit of %v", setting, limit), mcpwire.ErrTooLarge, tool.ErrBadReply)
	case err != nil:
		return nil, err
	case reply.Error != nil:
		return nil, l.failure(reply.Error)
	}
	return reply.Result, nil
}

func (l *line) readJSON(id jsontext.Value, body io.Reader, announced int64, limit int) (mcpwire.Message, error) {
	if announced > int64(limit) {
		return mcpwire.Message{}, mcpwire.ErrTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(announced, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(body, int64(limit)+1)); err != nil {
		return mcpwire.Message{}, fmt.Errorf("its answer broke off: %w", err)
	}
	if buffer.Len() > limit {
		return mcpwire.Message{}, mcpwire.ErrTooLarge
	}
	for _, m := range l.decode(buffer.Bytes()) {
		if answers(m, id) {
			return m, nil
		}
	}
	if rawjson.TooDeep(buffer.Bytes()) { // as a batch
		return mcpwire.Message{}, rawjson.ErrTooDeep
	}
	return mcpwire.Message{}, errors.New("it answered with something that is not an MCP reply; check that its url is the MCP endpoint")
}

// awaitEvent follows an event stream to the reply. A legacy server may end the
// stream early and expect us to resume it, which sends nothing again.
func (l *line) awaitEvent(ctx context.Context, id jsontext.Value, r request, response *http.Response, limit int) (mcpwire.Message, error) {
	var lastID string
	for retry := defaultRetry; ; {
		body, _ := outbound.Text(response)
		events := mcpwire.NewEventReader(body, limit)
		reply, err := l.follow(ctx, events, id, r.call)
		if err == nil {
			release(response)
			return reply, nil
		}
		_ = response.Body.Close()
		// Its text alone: no mark of a later request may say that this one was not sent.
		broken := errors.New("its answer broke off: " + err.Error())
		lastID, retry = cmp.Or(events.LastID, lastID), cmp.Or(events.Retry, retry)
		if errors.Is(err, mcpwire.ErrTooLarge) {
			return reply, err
		}
		if lastID == "" || l.revision.Modern() {
			return reply, broken
		}
		if !clock.Sleep(ctx, retry) {
			return reply, broken
		}
		if response, err = l.openStream(ctx, lastID); err != nil {
			return reply, broken
		}
	}
}

// follow handles a stream's messages until one answers the request with the
// given id. With a nil id it runs to the stream's end.
func (l *line) follow(ctx context.Context, events *mcpwire.EventReader, id jsontext.Value, call *tool.Call) (mcpwire.Message, error) {
	for {
		data, err := events.Next()
		if err != nil {
			return mcpwire.Message{}, err
		}
		for _, m := range l.decode(data) {
			switch {
			case id != nil && answers(m, id):
				return m, nil
			case m.IsRequest():
				l.answerServer(ctx, call, m)
			case m.Method == mcpwire.MethodCancelled:
				l.hearing.withdraw(m.Params.Get("requestId"))
			case m.Method == mcpwire.MethodToolsChanged:
				l.source.options.Changed()
			case m.Method == mcpwire.MethodProgress && call != nil && call.Progress != nil && sameID(m.Params.Get(mcpwire.MetaProgress), id):
				call.Progress(m.Params.Without(mcpwire.MetaProgress).JSON())
			case m.Method == methodLogMessage && call != nil && call.Log != nil && severity(m.Params.Text("level")) >= severity(call.LogLevel):
				call.Log(withoutHopMeta(m.Params).JSON())
			default:
				l.noticed(m)
			}
		}
	}
}

// answerServer replies to a server's own request, which it may be waiting on.
func (l *line) answerServer(ctx context.Context, call *tool.Call, m mcpwire.Message) {
	answer := mcpwire.Message{ID: m.ID, Result: jsontext.Value("{}")}
	switch {
	case mcpwire.InputsFor(m.Method, m.Params)&l.declared != 0:
		err := l.relay(call, m)
		if err == nil {
			return
		}
		answer = responseTo(m, nil, err)
	case m.Method == mcpwire.MethodSample:
		answer.Error = mcpwire.Errorf(mcpwire.CodeMethodNotFound, `The gateway offers %s only if the caller declares it and the server has "sampling: true".`, m.Method)
	case m.Method != mcpwire.MethodPing:
		answer.Error = mcpwire.Errorf(mcpwire.CodeMethodNotFound, "This client does not offer %s.", m.Method)
	}
	l.respond(ctx, answer)
}

// decode returns the messages of one body or event, and skips what is not one.
func (l *line) decode(data []byte) []mcpwire.Message {
	data = rawjson.TrimBOM(data)
	if !utf8.Valid(data) {
		l.source.options.Logger.Warn("the server sent bytes that are not UTF-8, which were replaced; have it send UTF-8 or declare its charset")
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	batch := []jsontext.Value{data}
	if jsontext.Value(data).Kind() == '[' {
		batch = rawjson.First(data, maxBatch)
	}
	var messages []mcpwire.Message
	for _, one := range batch {
		if m, err := mcpwire.Decode(one); err == nil {
			messages = append(messages, m)
		}
	}
	return messages
}

// answers accepts an error without an id, as a server sends when it could not read ours.
func answers(m mcpwire.Message, id jsontext.Value) bool {
	return m.IsResponse() && (sameID(m.ID, id) || m.ID == nil && m.Error != nil)
}

// sameID accepts our number echoed as a string.
func sameID(theirs, ours jsontext.Value) bool { return bytes.Equal(bytes.Trim(theirs, `"`), ours) }
