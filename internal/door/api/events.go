package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/admin"
	"toolgate/internal/chat"
	"toolgate/internal/inbound"
	"toolgate/internal/store"
)

// followCalls streams each change of a call, for as long as the key is live.
func (d *Door) followCalls(w http.ResponseWriter, r *http.Request, _ store.Key) error {
	changes, stop := d.log.Follow()
	defer stop()
	keepAlive := time.NewTicker(d.Catalog.Limits().KeepAlive.Std())
	defer keepAlive.Stop()
	for stream := inbound.OpenStream(w); ; {
		select {
		case c, keptUp := <-changes:
			if _, err := d.adminKey(r); err != nil || !keptUp {
				return nil // the stream ends, and the next request is told why
			}
			sendEvent(stream, admin.ViewCall(c))
		case <-keepAlive.C:
			stream.KeepAlive()
		case <-r.Context().Done():
			return nil
		case <-d.Draining:
			return nil
		}
	}
}

// followChat streams the events of a person's own chat, for as long as the key is live.
func (d *Door) followChat(w http.ResponseWriter, r *http.Request, key store.Key) error {
	ctx, cancel := context.WithCancel(admin.AsKey(r.Context(), key))
	defer cancel()
	events, err := d.admin.FollowChat(ctx, admin.ChatRef{Agent: r.PathValue("name"), ID: r.PathValue("id")})
	if err != nil {
		return err
	}
	keepAlive := time.NewTicker(d.Catalog.Limits().KeepAlive.Std())
	defer keepAlive.Stop()
	ending, speaking := d.Ending(r), false
	for stream := inbound.OpenStream(w); ending != nil || speaking; {
		select {
		case e, open := <-events:
			speaking = e.Kind != chat.TurnEnded
			if _, err := d.adminKey(r); err != nil || !open {
				return nil // the stream ends, and the next request is told why
			}
			sendEvent(stream, e)
		case <-keepAlive.C:
			stream.KeepAlive()
		case <-ending:
			ending = nil // a turn that is under way is seen to its end
		}
	}
	return nil
}

func sendEvent(stream *inbound.Stream, value any) {
	stream.Send(func(w io.Writer) error {
		data, err := json.Marshal(value, encoding)
		if err == nil {
			_, err = fmt.Fprintf(w, "data: %s\n\n", data)
		}
		return err
	})
}
