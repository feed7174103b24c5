package mcp

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/telemetry"
	"toolgate/internal/tool"
)

func (x *exchange) listTools(m mcpwire.Message) mcpwire.Message {
	menu, err := x.menu(x.request.Context(), x.Catalog.Snapshot())
	if err != nil {
		return failure(m, x.wireError(err))
	}
	return x.onePage(m, "tools", menu.ListedJSON(x.revision))
}

// onePage answers with a whole list, since some clients never ask for a second page.
func (x *exchange) onePage(m mcpwire.Message, member string, list jsontext.Value) mcpwire.Message {
	if m.Params.Text("cursor") != "" {
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, "The gateway gave out no such cursor."))
	}
	result := rawjson.Object{}.With(member, list)
	if x.revision.Modern() {
		result = uncached(result)
	}
	return x.success(m, result)
}

// callTool reports whether a response is due: a cancelled request gets none.
func (x *exchange) callTool(m mcpwire.Message) (mcpwire.Message, bool) {
	function, arguments := m.Params.Text("name"), m.Params.Get("arguments")
	if function == "" || !rawjson.IsAbsent(arguments) && arguments.Kind() != '{' {
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, `tools/call takes a "name" and an object of "arguments".`)), true
	}
	ctx := x.request.Context()
	if x.revision.Modern() {
		if invalid := x.checkMirrors(function, arguments); invalid != nil {
			return failure(m, invalid), true
		}
	} else {
		// A legacy client cancels by saying so; a closed stream may be a mere hiccup.
		var done func()
		ctx, done = x.begin(context.WithoutCancel(ctx), m.ID)
		defer done()
	}

	x.reply.KeepAlive(x.Catalog.Limits().KeepAlive.Std())
	meta := m.Params.Object("_meta")
	request := gate.Request{
		Door:         "mcp",
		Conversation: x.conversation,
		Node:         x.node,
		Arguments:    arguments,
		OwnNames:     true,
		Listener:     x.listener(meta),
		Gone:         x.gone(),
		Client:       x.client(),
		Meta:         m.Params.Get("_meta"),
		TakesTask:    x.takesTasks(meta),
	}
	if token := meta.Get(mcpwire.MetaProgress); mcpwire.IsIdentifier(token) {
		progress := newProgress(x.reply, token)
		request.Say, request.Progress = progress.say, progress.relay
	}
	outcome, err := x.Gate.Call(telemetry.ContinueMeta(ctx, meta), x.key, function, request)
	switch unmet := x.unmet(outcome); {
	case ctx.Err() != nil:
		return mcpwire.Message{}, false
	case fault.Is(err, fault.NotFound):
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, "%v", err)), true
	case err != nil:
		return failure(m, x.wireError(err)), true
	case unmet != nil:
		return failure(m, unmet), true
	case request.TakesTask && !outcome.Status.Final():
		return x.createTask(m, outcome), true
	}
	if outcome.Status == tool.OK && tool.IsEdge(function) && x.followsMoves() {
		// A client may have no stream open, and one that has must know before its model's next turn.
		x.reply.Notify(mcpwire.MethodToolsChanged, nil)
	}
	return x.success(m, x.resultOf(outcome)), true
}

// resultOf gives the gateway's own outcomes as errors with text alone: clients
// check anything else against the tool's output schema, and throw. An action is
// in the label, which no other server can set.
func (x *exchange) resultOf(outcome call.Outcome) rawjson.Object {
	if outcome.Result != nil && outcome.Action == nil {
		return x.revision.Result(rawjson.Split(outcome.Result))
	}
	label := rawjson.Object{}.With("call_id", rawjson.Quote(outcome.CallID)).With("status", rawjson.Quote(string(outcome.Status)))
	if outcome.Action != nil {
		result := rawjson.Split(outcome.Result)
		label = label.With("action", result.Object("structuredContent").Get("action"))
		return mcpwire.WithMeta(x.revision.Result(result), mcpwire.MetaOutcome, label.JSON())
	}
	return mcpwire.WithMeta(mcpwire.ErrorResult(outcome.Reason), mcpwire.MetaOutcome, label.JSON())
}
