// Package adminmcp serves the management API as MCP tools, for an integrator's
// AI editor. Each tool is one REST route, so the two cannot come to differ.
// It keeps no session in either era.
package adminmcp

import (
	"cmp"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/door"
	"toolgate/internal/fault"
	"toolgate/internal/inbound"
	"toolgate/internal/mcpserve"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

// Routes are the REST routes, with their description.
type Routes interface {
	http.Handler
	Description() *huma.OpenAPI
}

// A Door is the handler of /admin/mcp.
type Door struct {
	door.House
	routes Routes
	tools  func() []adminTool
}

// New returns the door.
func New(house door.House, routes Routes) *Door {
	return &Door{House: house, routes: routes, tools: sync.OnceValue(func() []adminTool { return toolsOf(routes.Description()) })}
}

// An exchange is one HTTP request, with what the door has learnt of it.
type exchange struct {
	*Door
	request *http.Request
	reply   *mcpserve.Reply

	key      store.Key
	revision mcpwire.Revision
}

func (d *Door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	revision := cmp.Or(mcpwire.Revision(r.Header.Get(mcpwire.HeaderRevision)), mcpwire.March2025)
	x := &exchange{Door: d, request: r, reply: mcpserve.NewReply(w, r), revision: revision}
	body, err := x.admit(w)
	switch {
	case err != nil:
		shown := fault.Show(err, d.Logger)
		data := rawjson.Object{}.With("code", rawjson.Quote(string(shown.Code))).JSON()
		x.reject(shown.Code.HTTPStatus(), nil, &mcpwire.Error{Code: mcpwire.CodeInvalidRequest, Message: shown.Message, Data: data})
	case jsontext.Value(body).Kind() == '[':
		x.serveBatch(body)
	default:
		x.serve(body)
	}
}

// admit returns the body of a request that may come in.
func (x *exchange) admit(w http.ResponseWriter) (body []byte, err error) {
	if inbound.FromForeignPage(x.request) {
		return nil, fault.New(fault.Forbidden, "Web pages of other origins may not call this endpoint.")
	}
	switch x.key, err = x.Key(x.request); {
	case err != nil:
		return nil, err
	case x.key.Kind != store.AdminKey:
		return nil, fault.New(fault.Forbidden, "This endpoint takes an admin key. Make one with `toolgate key create --admin --editor`. An agent's tools are at /mcp.")
	case x.request.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return nil, fault.New(fault.WrongMethod, "This is a Streamable HTTP endpoint with no sessions: send a POST.")
	}
	return door.ReadBody(w, x.request, x.Catalog.Limits().RequestSize)
}

func (x *exchange) serve(body []byte) {
	m, invalid := mcpwire.DecodeStrict(body, x.Catalog.Limits().JSONDepth)
	if invalid == nil {
		invalid = x.checkRevision(m)
	}
	switch {
	case invalid != nil:
		x.reject(http.StatusBadRequest, m.ID, invalid)
	case !m.IsRequest():
		x.reply.Accept()
	case x.revision.Modern():
		response := x.answer(m)
		x.reply.Finish(mcpserve.ModernStatus(response.Error), response)
	default:
		x.reply.Finish(http.StatusOK, x.answer(m))
	}
}

// checkRevision settles the request's revision, or says what is wrong with it.
func (x *exchange) checkRevision(m mcpwire.Message) *mcpwire.Error {
	claimed := mcpserve.Claimed(m)
	switch {
	case !m.IsRequest():
	case m.Method == mcpwire.MethodInitialize && !claimed.Modern():
		x.revision = mcpserve.Agree(m.Params)
	case claimed.Modern(), x.revision == mcpwire.Newest, m.Method == mcpwire.MethodDiscover:
		if invalid := mcpserve.CheckModern(x.request.Header, m); invalid != nil {
			return invalid
		}
	}
	if !x.revision.Supported() {
		return mcpserve.Unsupported(x.revision, mcpwire.Revisions())
	}
	return nil
}

// serveBatch serves what one revision requires, in order, since a later change may rest on an earlier one.
func (x *exchange) serveBatch(body []byte) {
	batch := mcpserve.Batch(body)
	invalid := mcpserve.CheckBatch(x.revision, len(batch))
	if batch == nil {
		invalid = mcpserve.Unreadable(body, x.Catalog.Limits().JSONDepth)
	}
	if invalid != nil {
		x.reject(http.StatusBadRequest, nil, invalid)
		return
	}
	var responses []mcpwire.Message
	for _, element := range batch {
		if m, invalid := mcpwire.DecodeStrict(element, x.Catalog.Limits().JSONDepth); invalid != nil {
			responses = append(responses, mcpwire.Message{ID: m.ID, Error: invalid})
		} else if m.IsRequest() {
			responses = append(responses, x.answer(m))
		}
	}
	x.reply.FinishBatch(responses)
}

func (x *exchange) answer(m mcpwire.Message) mcpwire.Message {
	result, failure := x.result(m)
	if failure != nil {
		return mcpwire.Message{ID: m.ID, Error: failure}
	}
	if x.revision.Modern() {
		if m.Method != mcpwire.MethodCallTool {
			result = result.With("ttlMs", rawjson.Int(0)).With("cacheScope", rawjson.Quote("private"))
		}
		result = mcpwire.WithMeta(result.With("resultType", rawjson.Quote("complete")), mcpwire.MetaServerInfo, mcpwire.Implementation())
	}
	return mcpwire.Message{ID: m.ID, Result: result.JSON()}
}

func (x *exchange) result(m mcpwire.Message) (rawjson.Object, *mcpwire.Error) {
	switch modern := x.revision.Modern(); {
	case m.Method == mcpwire.MethodListTools && m.Params.Text("cursor") != "":
		return nil, mcpwire.Errorf(mcpwire.CodeInvalidParams, "This endpoint gave out no such cursor.")
	case m.Method == mcpwire.MethodListTools:
		return x.listTools(), nil
	case m.Method == mcpwire.MethodCallTool:
		return x.callTool(m.Params)
	case m.Method == mcpwire.MethodDiscover && modern:
		return x.introduction().With("supportedVersions", mcpserve.List(mcpwire.Revisions())), nil
	case m.Method == mcpwire.MethodInitialize && !modern:
		return x.introduction().With("protocolVersion", rawjson.Quote(string(x.revision))).With("serverInfo", mcpwire.Implementation()), nil
	case m.Method == mcpwire.MethodPing && !modern:
		return nil, nil
	}
	return nil, mcpwire.Errorf(mcpwire.CodeMethodNotFound, "This endpoint does not offer %q.", m.Method)
}

func (x *exchange) reject(status int, id jsontext.Value, e *mcpwire.Error) {
	x.reply.Finish(status, mcpwire.Message{ID: id, Error: e})
}
