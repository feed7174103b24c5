package bridge

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// batchOf returns the messages of a JSON-RPC batch, which only 2025-03-26 has.
func batchOf(r *http.Request, body jsontext.Value) []jsontext.Value {
	revision := mcpwire.Revision(r.Header.Get(mcpwire.HeaderRevision))
	if body.Kind() != '[' || revision != "" && revision != mcpwire.March2025 {
		return nil
	}
	return rawjson.Elements(body)
}

// postBatch answers the requests of a batch in turn, on one stream.
func (b *Bridge) postBatch(w http.ResponseWriter, r *http.Request, batch []jsontext.Value) {
	out := newResponse(w, b.options.KeepAlive, false)
	out.batch = true
	var works []func()
	for _, element := range batch {
		m, invalid := mcpwire.DecodeStrict(element, maxDepth)
		if invalid != nil {
			works = append(works, func() { out.send(mcpwire.Message{ID: m.ID, Error: invalid}) })
		} else if work := b.accept(r.Context(), r.Header.Get(mcpwire.HeaderSession), m, out.send); work != nil {
			works = append(works, work)
		}
	}
	if len(works) == 0 {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	defer out.keepAlive()()
	for _, work := range works {
		work()
	}
}
