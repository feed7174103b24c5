package bridge

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"toolgate/internal/connector/stdio"
	"toolgate/internal/inbound"
	"toolgate/internal/mcpserve"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

const mediaJSON = "application/json"

// ServeHTTP serves Streamable HTTP at any path, to anyone who reaches it.
func (b *Bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodPost:
		b.post(w, r)
	case http.MethodGet:
		b.streamNotices(w, r)
	default: // DELETE too: a session that was said to have ended would have to be refused from then on
		w.Header().Set("Allow", "GET, POST")
		refuse(w, http.StatusMethodNotAllowed, "MCP is spoken here with POST and GET. A session needs no ending.")
	}
}

func (b *Bridge) post(w http.ResponseWriter, r *http.Request) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != mediaJSON {
		refuse(w, http.StatusUnsupportedMediaType, "Send Content-Type: %s.", mediaJSON)
		return
	}
	reply := mcpserve.NewReply(w, r)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(b.options.MaxMessage)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		reply.Finish(http.StatusRequestEntityTooLarge, mcpwire.Message{Error: b.tooLarge()})
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "The request could not be read: %v.", err)
		return
	}
	body = rawjson.TrimBOM(body)
	if batch := mcpserve.Batch(body); batch != nil {
		b.postBatch(reply, r, batch)
		return
	}
	m, invalid := mcpwire.DecodeStrict(body, maxDepth)
	if invalid == nil {
		invalid = cmp.Or(checkHeaders(r.Header, m), b.mirrors.check(r.Header, m))
	}
	if invalid != nil {
		reply.Finish(http.StatusBadRequest, mcpwire.Message{ID: m.ID, Error: invalid})
		return
	}

	ctx := tool.WithLabel(r.Context(), new(tool.LabelIn(r.Header)))
	work := b.accept(ctx, r.Header.Get(mcpwire.HeaderSession), reply.CanStream(), m, sendTo(reply, func(response mcpwire.Message) {
		b.mirrors.learn(m, response)
		status := http.StatusOK
		if response.Error != nil && isModern(m) {
			status = mcpserve.ModernStatus(response.Error)
		}
		reply.Finish(status, response)
	}))
	if work == nil {
		reply.Accept()
		return
	}
	if m.Method == mcpwire.MethodInitialize {
		w.Header().Set(mcpwire.HeaderSession, newSession(m.Params))
	}
	reply.KeepAlive(b.options.KeepAlive)
	defer reply.Abandon() // a cancelled request gets no answer
	work()
}

// sendTo streams notifications and questions to the reply, and hands responses to respond.
func sendTo(reply *mcpserve.Reply, respond func(mcpwire.Message)) func(mcpwire.Message) {
	return func(m mcpwire.Message) {
		if m.IsResponse() {
			respond(m)
			return
		}
		if m.Method == mcpwire.MethodListening {
			reply.Open()
		}
		reply.Send(m)
	}
}

func (b *Bridge) tooLarge() *mcpwire.Error {
	return mcpwire.NotRun.Errorf("The request is larger than the connector's limit of %d bytes. Send less, or raise --max-message.", b.options.MaxMessage)
}

// checkHeaders holds a request's headers against its body.
func checkHeaders(header http.Header, m mcpwire.Message) *mcpwire.Error {
	declared := mcpwire.Revision(header.Get(mcpwire.HeaderRevision))
	if m.Method == mcpwire.MethodInitialize && !isModern(m) {
		return nil
	}
	if m.IsRequest() && (isModern(m) || declared.Modern()) {
		return mcpserve.CheckModern(header, m)
	}
	if declared != "" && !declared.Supported() {
		return mcpserve.Unsupported(declared, revisions(stdio.Identity{}))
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
	reply := mcpserve.NewReply(w, r)
	reply.KeepAlive(b.options.KeepAlive)
	defer reply.Abandon()
	b.followSession(r.Context(), r.Header.Get(mcpwire.HeaderSession), reply)
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	inbound.Write(w, status, mediaJSON, mcpwire.Message{Error: mcpwire.Errorf(mcpwire.CodeInvalidRequest, format, args...)}.Encode())
}
