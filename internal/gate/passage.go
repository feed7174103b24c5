package gate

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/conversation"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const reasonNoLog = "The gateway cannot write its log, so the call did not run. Try again later."

// A passage is one call on its way through the gate.
type passage struct {
	gate     *Gate
	snapshot *catalog.Snapshot
	request  Request

	agent        *catalog.Agent // nil for an admin's own call
	server       *catalog.Server
	tool         *catalog.Tool
	conversation *conversation.Conversation

	row   store.Call
	cause string // the end of the outcome's reason that came from the server
}

// pass takes a call for a visible tool through the remaining steps.
func (p *passage) pass(ctx context.Context) (_ call.Outcome, err error) {
	if p.conversation, err = p.gate.conversations.Open(ctx, p.row.Agent, p.request.Conversation); err != nil {
		return call.Outcome{}, err
	}
	p.row.Conversation = p.conversation.ID
	defer p.gate.log.Expect()()
	if err := p.checkArguments(); err != nil {
		return p.finish(ctx, p.outcome(tool.Invalid, "The arguments do not fit, so the call did not run: %v", err)), nil
	}
	return p.finish(ctx, p.send(ctx)), nil
}

// checkArguments refuses what two parsers could read differently, so that the
// server acts on the arguments that were checked and logged.
func (p *passage) checkArguments() error {
	arguments := jsontext.Value(bytes.TrimSpace(rawjson.TrimBOM(p.request.Arguments)))
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = jsontext.Value("{}")
	}
	p.request.Arguments = arguments
	if _, err := rawjson.ParseStrictObject(arguments, p.snapshot.Settings.Limits.JSONDepth); err != nil {
		return fmt.Errorf("they must be one JSON object: %w", err)
	}
	if p.tool.Withheld != "" {
		return fmt.Errorf("the tool is withheld: %s", p.tool.Withheld)
	}
	schema, err := p.tool.Schema()
	if err != nil {
		return err
	}
	return schema.Validate(arguments)
}

// refuseUnseen logs a call for a tool that the agent may not see.
func (p *passage) refuseUnseen(ctx context.Context) call.Outcome {
	p.row.Conversation = call.Storable(tool.Clip(p.request.Conversation.ID, maxLoggedName))
	return p.finish(ctx, p.outcome(tool.Denied, "The agent has no such tool, so the call did not run."))
}

func (p *passage) outcome(status tool.Status, format string, args ...any) call.Outcome {
	return call.Outcome{CallID: p.row.ID, Status: status, Reason: fmt.Sprintf(format, args...)}
}

// because adds a cause in the server's own words. Those may quote the
// arguments, so a log of metadata leaves them out.
func (p *passage) because(cause string, outcome call.Outcome) call.Outcome {
	p.cause = " Cause: " + cause
	outcome.Reason += p.cause
	return outcome
}

// finish logs the outcome, and returns what the caller may be told.
func (p *passage) finish(ctx context.Context, outcome call.Outcome) call.Outcome {
	alreadyLogged := p.row.Status == tool.Running
	p.row.Status, p.row.Reason, p.row.FinishedAt = outcome.Status, call.Storable(outcome.Reason), time.Now()
	p.row.Result = p.keep(outcome.Result)
	if p.metadataOnly() {
		p.row.Reason = strings.TrimSuffix(p.row.Reason, p.cause)
	}
	// What has a row and may have changed data is told truly, whatever the log does.
	if err := p.record(ctx); err != nil && !alreadyLogged {
		return p.outcome(tool.Unavailable, reasonNoLog)
	}
	return outcome
}

func (p *passage) record(ctx context.Context) error {
	p.row.Arguments = p.keep(p.request.Arguments)
	return p.gate.log.Record(ctx, p.row)
}

// keep returns what the log holds of a body. With no server to say how much
// that is, it holds nothing.
func (p *passage) keep(body []byte) store.Body {
	if p.server == nil || p.metadataOnly() {
		return store.Body{Size: len(body)}
	}
	return call.Keep(body, p.snapshot.Settings.Limits.LogBodySize)
}

func (p *passage) metadataOnly() bool {
	return p.server != nil && p.server.Spec.Log == config.LogMetadata
}
