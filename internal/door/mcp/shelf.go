package mcp

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/telemetry"
	"toolgate/internal/tool"
)

// capabilities say what this agent gets.
func (x *exchange) capabilities() jsontext.Value {
	access, changing := x.access(), jsontext.Value(`{"listChanged":true}`)
	offered := rawjson.Object{}.With("tools", changing)
	if access.HasPrompts() {
		offered = offered.With("prompts", changing)
	}
	if access.HasResources() {
		offered = offered.With("resources", changing)
		if slices.ContainsFunc(access.Resources.Servers, func(s *catalog.Server) bool { return s.Shelf.Subscribes }) {
			offered = offered.With("resources", jsontext.Value(`{"listChanged":true,"subscribe":true}`))
		}
	}
	if access.Any(func(s *catalog.Server) bool { return s.Shelf.Completes }) {
		offered = offered.With("completions", jsontext.Value("{}"))
	}
	if access.Any(func(s *catalog.Server) bool { return s.Shelf.Logs }) {
		offered = offered.With("logging", jsontext.Value("{}"))
	}
	return offered.JSON()
}

// answerShelf serves the methods of prompts, resources, completion and logging. To
// an agent that has none of a kind, its methods are as unknown as any other.
func (x *exchange) answerShelf(m mcpwire.Message) (mcpwire.Message, bool) {
	access, legacy := x.access(), !x.revision.Modern()
	switch prompts, resources := access.HasPrompts(), access.HasResources(); {
	case m.Method == mcpwire.MethodListPrompts && prompts:
		return x.list(m, "prompts", access.Prompts().Listed), true
	case m.Method == mcpwire.MethodListResources && resources:
		return x.list(m, "resources", access.Resources.Listed()), true
	case m.Method == mcpwire.MethodListTemplates && resources:
		return x.list(m, "resourceTemplates", access.Resources.Templates()), true
	case m.Method == mcpwire.MethodGetPrompt && prompts:
		return x.inRounds(m, (*exchange).getPrompt)
	case m.Method == mcpwire.MethodReadResource && resources:
		return x.inRounds(m, (*exchange).readResource)
	case m.Method == mcpwire.MethodComplete && access != nil:
		return x.complete(m)
	case m.Method == mcpwire.MethodSubscribe && resources && legacy:
		return x.subscribe(m), true
	case m.Method == mcpwire.MethodUnsubscribe && resources && legacy:
		return x.unsubscribe(m), true
	case m.Method == mcpwire.MethodSetLogLevel && access != nil && legacy:
		return x.setLogLevel(m), true
	}
	return failure(m, mcpwire.Errorf(mcpwire.CodeMethodNotFound, "The gateway does not offer %q.", m.Method)), true
}

// list answers in one page, as for tools.
func (x *exchange) list(m mcpwire.Message, member string, definitions []rawjson.Object) mcpwire.Message {
	listed := make([]jsontext.Value, len(definitions))
	for i, definition := range definitions {
		listed[i] = definition.JSON()
	}
	return x.onePage(m, member, rawjson.Array(listed...))
}

func (x *exchange) getPrompt(m mcpwire.Message) (mcpwire.Message, bool) {
	name, arguments := m.Params.Text("name"), m.Params.Get("arguments")
	if name == "" || !rawjson.IsAbsent(arguments) && arguments.Kind() != '{' {
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, `prompts/get takes a "name" and an object of "arguments".`)), true
	}
	return x.read(m, gate.Read{Kind: tool.ReadPrompt, Prompt: name, Rest: given(m.Params, "arguments")}, x.revision.Prompt)
}

func (x *exchange) readResource(m mcpwire.Message) (mcpwire.Message, bool) {
	uri := m.Params.Text("uri")
	if uri == "" {
		return failure(m, errNoURI(m)), true
	}
	return x.read(m, gate.Read{Kind: tool.ReadResource, URI: uri}, x.withCacheHints)
}

func errNoURI(m mcpwire.Message) *mcpwire.Error {
	return mcpwire.Errorf(mcpwire.CodeInvalidParams, `%s takes a "uri".`, m.Method)
}

// withCacheHints keeps the server's word on how long a resource stays fresh. Who
// may read it is the gateway's to say, so no cache may share it.
func (x *exchange) withCacheHints(result rawjson.Object) rawjson.Object {
	if !x.revision.Modern() {
		return result.Without("ttlMs", "cacheScope")
	}
	if _, err := strconv.ParseUint(string(result.Get("ttlMs")), 10, 63); err != nil {
		return uncached(result)
	}
	return result.With("cacheScope", rawjson.Quote("private"))
}

func (x *exchange) complete(m mcpwire.Message) (mcpwire.Message, bool) {
	read := gate.Read{Kind: tool.ReadCompletion, Rest: given(m.Params, "argument", "context")}
	switch ref := m.Params.Object("ref"); ref.Text("type") {
	case "ref/prompt":
		read.Prompt = ref.Text("name")
	case "ref/resource":
		read.URI = ref.Text("uri")
	}
	if read.Prompt+read.URI == "" || m.Params.Object("argument").Text("name") == "" {
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, `completion/complete takes the "ref" of a prompt or a resource, and an "argument".`)), true
	}
	response, due := x.read(m, read, func(result rawjson.Object) rawjson.Object { return result })
	if response.Error != nil && response.Error.Code == mcpwire.CodeMethodNotFound { // this server has none, though another may
		return x.success(m, rawjson.Object{}.With("completion", jsontext.Value(`{"values":[]}`))), due
	}
	return response, due
}

// given returns those of the named members that are there.
func given(params rawjson.Object, names ...string) rawjson.Object {
	return params.WithoutFunc(func(name string) bool { return !slices.Contains(names, name) || rawjson.IsAbsent(params.Get(name)) })
}

// read takes a read through the gate. fit puts its result in the caller's revision.
func (x *exchange) read(m mcpwire.Message, read gate.Read, fit func(rawjson.Object) rawjson.Object) (mcpwire.Message, bool) {
	ctx := x.request.Context()
	if !x.revision.Modern() {
		var done func()
		ctx, done = x.begin(context.WithoutCancel(ctx), m.ID)
		defer done()
	}
	x.reply.KeepAlive(x.Catalog.Limits().KeepAlive.Std())
	meta, request := m.Params.Object("_meta"), x.requestToRead()
	request.Meta, request.Listener = m.Params.Get("_meta"), x.listener(meta)
	if token := meta.Get(mcpwire.MetaProgress); mcpwire.IsIdentifier(token) {
		request.Progress = newProgress(x.reply, token).relay
	}
	switch reading, err := x.Gate.Read(telemetry.ContinueMeta(ctx, meta), x.key, read, request); {
	case ctx.Err() != nil:
		return mcpwire.Message{}, false
	case fault.Is(err, fault.NotFound):
		return failure(m, x.unknown(read, err.Error())), true
	case err != nil:
		return failure(m, x.wireError(err)), true
	case reading.Status != tool.OK:
		return failure(m, x.errorOf(read, reading)), true
	default:
		return x.success(m, fit(rawjson.Members(reading.Result))), true
	}
}

func (x *exchange) requestToRead() gate.Request {
	return gate.Request{Door: "mcp", Conversation: x.conversation, Client: x.client()}
}

// unknown is the error for a prompt or a resource that is not there, or not for this agent.
func (x *exchange) unknown(read gate.Read, message string) *mcpwire.Error {
	e := &mcpwire.Error{Code: mcpwire.CodeInvalidParams, Message: message}
	if read.URI != "" && read.Kind != tool.ReadCompletion {
		if e.Data = (rawjson.Object{}).With("uri", rawjson.Quote(read.URI)).JSON(); !x.revision.Modern() {
			e.Code = mcpwire.CodeResourceNotFound
		}
	}
	return e
}

// errorOf passes on a server's error, unless it speaks of the hop to that server.
func (x *exchange) errorOf(read gate.Read, reading gate.Reading) *mcpwire.Error {
	if unmet := x.unmet(reading.Outcome); unmet != nil {
		return unmet
	}
	e := reading.Refusal
	switch {
	case e == nil || e.Code == mcpwire.CodeHeaderMismatch || e.Code == mcpwire.CodeUnsupportedVersion ||
		e.Code == mcpwire.CodeVisitRequired && x.revision.Modern():
		label := rawjson.Object{}.With("call_id", rawjson.Quote(reading.CallID)).With("status", rawjson.Quote(string(reading.Status)))
		return &mcpwire.Error{Code: mcpwire.CodeInternal, Message: reading.Reason, Data: label.JSON()}
	case e.Code == mcpwire.CodeResourceNotFound || e.Code == mcpwire.CodeInvalidParams && read.Kind == tool.ReadResource:
		unknown := x.unknown(read, e.Message)
		e.Code = unknown.Code
		if unknown.Data != nil {
			e.Data = rawjson.Members(e.Data).With("uri", rawjson.Quote(read.URI)).JSON()
		}
	}
	if statusOf(e) != http.StatusOK { // it must not pass for one of ours, by which a session may end
		e.Data = rawjson.Members(e.Data).Without("code").JSON()
	}
	return e
}
