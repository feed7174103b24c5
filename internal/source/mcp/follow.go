package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/outbound"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// Follow implements [tool.Follower], for as long as the session's line lasts.
func (s *session) Follow(ctx context.Context, following tool.Following) error {
	line, err := s.openFor(ctx, &tool.Call{Capabilities: following.Capabilities})
	if err != nil {
		return err
	}
	lasting, end := line.lasting(ctx)
	defer end()
	if line.revision.Modern() {
		return line.listenFor(lasting, following)
	}
	if err = s.subscribe(lasting, line, &following); errors.Is(err, errExpired) || line.disowned(ctx, err, http.StatusBadRequest) {
		s.drop(ctx, line)
	}
	return err
}

// lasting returns a context that ends with the line. The caller must call end.
func (l *line) lasting(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer cancel()
		select {
		case <-l.dropped:
		case <-l.link.Retired():
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		cancel()
		watcher.Wait()
	}
}

// listenFor follows resources of a modern server, on a stream of their own.
func (l *line) listenFor(ctx context.Context, following tool.Following) error {
	filter := rawjson.Object{}.With("resourceSubscriptions", rawjson.Strings(following.URIs))
	message, header := l.dress(l.source.newID(), request{method: mcpwire.MethodListen, params: rawjson.Object{}.With("notifications", filter.JSON())})
	response, err := l.requestStream(ctx, http.MethodPost, message.Encode(), header)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, _ := outbound.Text(response)
	for events, begun := mcpwire.NewEventReader(body, maxNoticeBytes), false; ; {
		data, err := events.Next()
		if err != nil {
			return err
		}
		for _, m := range l.decode(data) {
			switch {
			case m.Error != nil:
				return l.failure(m.Error)
			case m.IsResponse() || m.Method == mcpwire.MethodCancelled:
				return errors.New("it ended the subscription")
			case m.Method == mcpwire.MethodListening && !begun:
				begun = true
				following.Begun(missingFrom(m.Params.Object("notifications").Get("resourceSubscriptions"), following.URIs))
			case m.Method == mcpwire.MethodResourceUpdated:
				following.Updated(withoutHopMeta(m.Params).JSON())
			}
		}
	}
}

func missingFrom(accepted jsontext.Value, uris []string) []string {
	has := map[string]bool{}
	for uri := range rawjson.InTurn(accepted) {
		has[rawjson.Unquote(uri)] = true
	}
	return slices.DeleteFunc(slices.Clone(uris), func(uri string) bool { return has[uri] })
}
