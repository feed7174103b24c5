package bridge

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/connector/stdio"
	"toolgate/internal/mcpserve"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// methodListTasks, of 2025-11-25, would show every client's tasks.
const methodListTasks = "tasks/list"

// answer returns the reply to a request, unless the request was cancelled.
func (b *Bridge) answer(e *exchange) (mcpwire.Message, bool) {
	child, down := b.server.Acquire(e.present)
	if down != nil {
		return mcpwire.Message{Error: down}, e.present.Err() == nil
	}
	identity, method, revision := child.Identity, e.request.Method, mcpserve.Claimed(e.request)
	servedAsModern := identity.Modern && revision == mcpwire.Newest
	if servedAsModern && method == mcpwire.MethodListen && !needsChild(e.request) {
		child.Release() // a subscription to lists outlives any one child
		return b.listen(e, identity)
	}
	defer child.Release()

	switch {
	case servedAsModern && method == mcpwire.MethodListen:
		return b.listenAtChild(e, child)
	case servedAsModern:
		return b.askAsModern(e, child)
	case revision.Modern():
		return mcpwire.Message{Error: mcpserve.Unsupported(revision, revisions(identity))}, true
	case method == mcpwire.MethodInitialize:
		return mcpwire.Message{Result: introduce(identity, e.request.Params)}, true
	case method == mcpwire.MethodDiscover, method == mcpwire.MethodListen:
		return mcpwire.Message{Error: mcpwire.Errorf(mcpwire.CodeMethodNotFound, "%s needs MCP %s.", method, mcpwire.Newest)}, true
	case method == mcpwire.MethodPing:
		return b.ping(e, child)
	case identity.Modern:
		return b.askAcrossEras(e, child)
	case method == mcpwire.MethodSubscribe:
		return b.subscribe(e, child)
	case method == mcpwire.MethodUnsubscribe:
		b.unsubscribe(e.present, only(e.session, e.request.Params.Text("uri")))
		return mcpwire.Message{Result: rawjson.Object{}.JSON()}, true
	case method == methodListTasks:
		return mcpwire.Message{Error: mcpwire.Errorf(mcpwire.CodeMethodNotFound, "%s is withheld, since clients share this server.", method)}, true
	default:
		return b.relay(e, child, withWithheld(e, identity))
	}
}

func (b *Bridge) relay(e *exchange, child *stdio.Child, request mcpwire.Message) (mcpwire.Message, bool) {
	call, unsent := child.SendFor(e.present, e.answers(), request)
	if unsent != nil {
		return mcpwire.Message{Error: unsent}, e.present.Err() == nil
	}
	reply, err := b.await(e, call)
	return reply, err == nil
}

// ping asks the child, so that a hung one does not pass for healthy. Any answer
// of its own will do, since not every server knows the method.
func (b *Bridge) ping(e *exchange, child *stdio.Child) (mcpwire.Message, bool) {
	reply, ok := b.relay(e, child, child.Identity.Ping())
	if reply.Error == nil || reply.Error.Verdict() == "" {
		reply = mcpwire.Message{Result: rawjson.Object{}.JSON()}
	}
	return reply, ok
}

func (b *Bridge) askAsModern(e *exchange, child *stdio.Child) (mcpwire.Message, bool) {
	reply, ok := b.relay(e, child, e.request)
	if result := rawjson.Members(reply.Result); result != nil && e.request.Method == mcpwire.MethodDiscover {
		reply.Result = result.With("supportedVersions", mcpserve.List(revisions(child.Identity))).With("capabilities", capabilities(child.Identity, mcpwire.Newest)).JSON()
	}
	return reply, ok
}

// askAcrossEras puts a legacy client's request to a modern child.
func (b *Bridge) askAcrossEras(e *exchange, child *stdio.Child) (mcpwire.Message, bool) {
	request := e.request
	request.Params = stdio.AsModern(request.Params)
	reply, ok := b.relay(e, child, request)
	result := rawjson.Members(reply.Result)
	if kind := result.Text("resultType"); kind != "" && kind != "complete" {
		reply.Error = mcpwire.Errorf(mcpwire.CodeInternal, "The server answered %q, which only a client of MCP %s can follow.", kind, mcpwire.Newest)
	} else if result != nil {
		reply.Result = downgrade(request.Method, result).JSON()
	}
	return reply, ok
}

// needsChild reports whether a subscriptions/listen asks for what only the child can grant.
func needsChild(listen mcpwire.Message) bool {
	asked := listen.Params.Object("notifications")
	return rawjson.HasElements(asked.Get("resourceSubscriptions")) || rawjson.HasElements(asked.Get("taskIds"))
}

// listenAtChild gives the client a subscription of its own at a modern child, which labels
// each notice with it. It ends with that child, or when the bridge drains.
func (b *Bridge) listenAtChild(e *exchange, child *stdio.Child) (mcpwire.Message, bool) {
	wanted, stop := context.WithCancel(e.wanted)
	defer stop()
	defer context.AfterFunc(b.draining, stop)()
	listening := *e
	listening.wanted = wanted
	if reply, answered := b.relay(&listening, child, e.request); answered && reply.Error != nil {
		return reply, true
	}
	return endOfListening(e)
}

func endOfListening(e *exchange) (mcpwire.Message, bool) {
	tagged := mcpwire.WithMeta(nil, mcpwire.MetaSubscription, e.request.ID)
	if e.present.Err() == nil {
		e.send(mcpwire.Message{Method: mcpwire.MethodCancelled, Params: tagged.With("requestId", e.request.ID)}) // as a server that ends one must
	}
	return mcpwire.Message{Result: tagged.With("resultType", rawjson.Quote("complete")).JSON()}, e.present.Err() == nil
}

// listen serves subscriptions/listen for lists alone.
func (b *Bridge) listen(e *exchange, identity stdio.Identity) (mcpwire.Message, bool) {
	asked, accepted := e.request.Params.Object("notifications"), rawjson.Object{}
	for _, list := range identity.Lists() {
		if asked.True(list.Filter()) {
			accepted = accepted.With(list.Filter(), jsontext.Value("true"))
		}
	}
	tagged := mcpwire.WithMeta(nil, mcpwire.MetaSubscription, e.request.ID)
	b.follow(e.present, func() {
		e.send(mcpwire.Message{Method: mcpwire.MethodListening, Params: tagged.With("notifications", accepted.JSON())})
	}, func(list stdio.List) {
		if accepted.True(list.Filter()) {
			e.send(mcpwire.Message{Method: list.Notice(), Params: tagged})
		}
	})
	return endOfListening(e)
}

// introduce answers initialize in the child's name.
func introduce(identity stdio.Identity, params rawjson.Object) jsontext.Value {
	result := rawjson.Object{}.
		With("protocolVersion", rawjson.Quote(string(mcpserve.Agree(params)))).
		With("capabilities", capabilities(identity, mcpwire.NewestLegacy)).
		With("serverInfo", identity.Info)
	if identity.Instructions != nil {
		result = result.With("instructions", identity.Instructions)
	}
	return result.JSON()
}

// capabilities returns the child's, less those that would let one client see or
// change what is another's. Every list can change, since the child can restart.
func capabilities(identity stdio.Identity, client mcpwire.Revision) jsontext.Value {
	offered := identity.Capabilities.Without("logging", "tasks")
	for _, list := range identity.Lists() {
		features := offered.Object(string(list)).With("listChanged", jsontext.Value("true"))
		if identity.Modern != client.Modern() {
			features = features.Without("subscribe") // the eras subscribe in different ways
		}
		offered = offered.With(string(list), features.JSON())
	}
	return offered.JSON()
}

// revisions returns those in which the child can be served, newest first.
func revisions(identity stdio.Identity) []mcpwire.Revision {
	return slices.DeleteFunc(mcpwire.Revisions(), func(r mcpwire.Revision) bool { return r.Modern() && !identity.Modern })
}

func isModern(m mcpwire.Message) bool { return mcpserve.Claimed(m).Modern() }
