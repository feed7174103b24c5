package bridge

import (
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"toolgate/internal/connector/stdio"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// ServeHTTP serves Streamable HTTP at any path, to anyone who reaches it.
func (b *Bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodPost:
		b.post(w, r)
	case http.MethodGet:
		b.streamNotices(w, r)
	case http.MethodDelete:
		w.WriteHeader(http.StatusNoContent) // a session holds nothing to end
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		refuse(w, http.StatusMethodNotAllowed, "MCP is spoken with POST, GET and DELETE.")
	}
}

func (b *Bridge) post(w http.ResponseWriter, r *http.Request) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != mediaJSON {
		refuse(w, http.StatusUnsupportedMediaType, "Send Content-Type: %s.", mediaJSON)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(b.options.MaxMessage)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeJSON(w, http.StatusRequestEntityTooLarge, mcpwire.Message{Error: b.tooLarge()})
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "The request could not be read: %v.", err)
		return
	}
	body = rawjson.TrimBOM(body)
	if batch := batchOf(r, body); len(batch) > 0 {
		b.postBatch(w, r, batch)
		return
	}
	m, invalid := mcpwire.DecodeStrict(body, maxDepth)
	if invalid == nil {
		invalid = checkHeaders(r.Header, m)
	}
	if invalid != nil {
		writeJSON(w, http.StatusBadRequest, mcpwire.Message{ID: m.ID, Error: invalid})
		return
	}

	out := newResponse(w, b.options.KeepAlive, isModern(m))
	work := b.accept(r.Context(), r.Header.Get(mcpwire.HeaderSession), m, out.send)
	if work == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if m.Method == mcpwire.MethodInitialize {
		w.Header().Set(mcpwire.HeaderSession, rand.Text())
	}
	defer out.keepAlive()()
	work()
}

func (b *Bridge) tooLarge() *mcpwire.Error {
	return mcpwire.NotRun.Errorf("The request is larger than the connector's limit of %d bytes. Send less, or raise --max-message.", b.options.MaxMessage)
}

// checkHeaders holds a request's headers against its body.
func checkHeaders(header http.Header, m mcpwire.Message) *mcpwire.Error {
	declared := mcpwire.Revision(header.Get(mcpwire.HeaderRevision))
	if !m.IsRequest() || m.Method == mcpwire.MethodInitialize && !isModern(m) {
		return nil
	}
	if !isModern(m) && !declared.Modern() {
		if declared != "" && !declared.Supported() {
			return unsupported(declared, stdio.Identity{})
		}
		return nil
	}
	if revisionOf(m) == "" || m.Params.Object("_meta").Object(mcpwire.MetaCapabilities) == nil {
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "_meta must hold %s and %s.", mcpwire.MetaRevision, mcpwire.MetaCapabilities)
	}
	mirrored := [][2]string{{mcpwire.HeaderRevision, string(revisionOf(m))}, {mcpwire.HeaderMethod, m.Method}}
	switch m.Method {
	case mcpwire.MethodCallTool, "prompts/get":
		mirrored = append(mirrored, [2]string{mcpwire.HeaderName, m.Params.Text("name")})
	case "resources/read":
		mirrored = append(mirrored, [2]string{mcpwire.HeaderName, m.Params.Text("uri")})
	}
	for _, pair := range mirrored {
		name, want := pair[0], pair[1]
		if got, ok := mcpwire.DecodeHeader(header.Get(name)); !ok || got != want {
			return mcpwire.Errorf(mcpwire.CodeHeaderMismatch, "The header %s must be %q, as in the body.", name, want)
		}
	}
	return nil
}

// streamNotices serves a legacy client's GET.
func (b *Bridge) streamNotices(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.Header.Get("Accept"), mcpwire.EventStream) {
		refuse(w, http.StatusNotAcceptable, "This is an MCP endpoint. Connect to it with an MCP client.")
		return
	}
	if !b.admit() {
		refuse(w, http.StatusServiceUnavailable, "The connector already has %d open requests, its limit.", maxOpen)
		return
	}
	defer b.dismiss()
	out := newResponse(w, b.options.KeepAlive, false)
	defer out.keepAlive()()
	b.follow(r.Context(), out.comment, func(list stdio.List) { out.send(mcpwire.Message{Method: list.Notice()}) })
}
