package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// maxRounds is how often a modern server may ask to be called back with answers
// or its own state. The official clients stop there too.
const maxRounds = 10

// Call sends the call at most once.
func (s *session) Call(ctx context.Context, call tool.Call) (tool.Result, error) {
	method, params := mcpwire.MethodCallTool, rawjson.Object{
		{Name: "name", Value: rawjson.Quote(call.Name)},
		{Name: "arguments", Value: call.Arguments},
	}
	if call.Method != "" {
		method, params = call.Method, rawjson.Members(call.Params)
	}
	for round := range maxRounds {
		reply, err := s.request(ctx, request{method: method, params: params, call: &call, label: tool.LabelOf(ctx)})
		if err != nil {
			if round > 0 && errors.Is(err, tool.ErrNotSent) {
				err = errors.New(err.Error()) // an earlier round was sent
			}
			return tool.Result{}, err
		}
		result := rawjson.Split(reply)
		if round > 0 && result.Get("ttlMs") != nil {
			result = result.With("ttlMs", rawjson.Int(0)) // what a further round gave must not be cached
		}
		switch kind := result.Text("resultType"); {
		case result == nil:
			return badReply("its result is not a JSON object")
		case (kind == "" || kind == "complete") && call.Method != "":
			return tool.Result{JSON: withoutHopMeta(result.Without("resultType")).JSON()}, nil
		case kind == "" || kind == "complete":
			return resultOf(result), nil
		case kind == mcpwire.ResultTask && call.Method == "":
			return s.source.jobOf(result)
		case kind != mcpwire.ResultInputRequired:
			return badReply("it answered with a result of the type %q, which was not asked for", kind)
		case round+1 < maxRounds:
			if params, err = nextRound(ctx, &call, params, result); err != nil {
				return badReply("%w", err)
			}
		}
	}
	return badReply("it gave no result in %d rounds", maxRounds)
}

// resultOf removes what belongs to the upstream hop, and adds the one member
// that clients insist on.
func resultOf(result rawjson.Object) tool.Result {
	result = withoutHopMeta(result.Without("resultType"))
	if rawjson.IsAbsent(result.Get("content")) {
		result = result.With("content", jsontext.Value("[]"))
	}
	return tool.Result{JSON: result.JSON(), IsError: result.True("isError")}
}

// withoutHopMeta leaves no key that any client could take for the gateway's own, which
// may hold an action. Parsers differ on a repeated key, and some ignore letter case.
func withoutHopMeta(result rawjson.Object) rawjson.Object {
	result = result.WithoutFunc(func(name string) bool { return name != "_meta" && strings.EqualFold(name, "_meta") })
	kept := result.Object("_meta").WithoutFunc(func(key string) bool { return mcpwire.IsHopMeta(key) || strings.EqualFold(key, mcpwire.MetaOutcome) })
	if len(kept) == 0 {
		return result.Without("_meta")
	}
	return result.With("_meta", kept.JSON())
}

func badReply(format string, args ...any) (tool.Result, error) {
	return tool.Result{}, tool.Mark(fmt.Errorf(format, args...), tool.ErrBadReply)
}
