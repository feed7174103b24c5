package gate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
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
	grant        *policy.Grant
	server       *catalog.Server
	tool         *catalog.Tool
	conversation *conversation.Conversation

	row   store.Call
	cause string // the end of the outcome's reason that may quote the arguments
	meter *meter // that the call was counted by

	endTurn func()
}

// pass takes a call for a visible tool through the remaining steps.
func (p *passage) pass(ctx context.Context) (_ call.Outcome, err error) {
	if p.conversation, err = p.gate.conversations.Open(ctx, p.row.Agent, p.request.Conversation); err != nil {
		return call.Outcome{}, err
	}
	p.row.Conversation = p.conversation.ID
	if len(p.conversation.Context) > len("{}") {
		p.row.Context = p.keep(p.conversation.Context)
	}
	if p.agent != nil {
		p.grant = p.agent.Grants.For(p.tool.Ref)
	}
	if refusal := p.shapeArguments(); refusal != "" {
		return p.finish(ctx, p.outcome(tool.Invalid, "%s", refusal)), nil
	}
	if p.agent == nil {
		return p.run(ctx), nil
	}

	p.endTurn = p.takeTurn()
	defer p.endTurn()
	id, err := p.gate.log.Earlier(ctx, p.identity())
	if id == "" && err == nil {
		var outcome call.Outcome
		if outcome, id, err = p.decide(ctx); id == "" && err == nil {
			return outcome, nil
		}
	}
	if id != p.row.ID {
		p.refund()
	}
	p.endTurn()
	switch {
	case fault.Is(err, fault.Conflict):
		return call.Outcome{}, err
	case fault.Is(err, fault.Limited):
		return p.finish(ctx, p.outcome(tool.Limited, "%v, so the call did not run. Try again when some have been decided.", fault.From(err))), nil
	case err != nil:
		p.gate.logger.Error("could not store a call", "error", err)
		return p.finish(ctx, p.outcome(tool.Unavailable, reasonNoLog)), nil
	}
	return p.gate.follow(ctx, id, p.agent.Spec.HoldTime(), p.request)
}

// decide applies the rules and the limit to a new call, and acts on them. It
// returns an outcome, or else the id of a stored call to follow.
func (p *passage) decide(ctx context.Context) (_ call.Outcome, follow string, _ error) {
	decision := p.grant.Decide(&policy.Facts{
		Agent: p.agent.Name, Arguments: p.request.Arguments, Context: p.conversation.Context, Now: p.row.StartedAt.In(p.snapshot.Location),
	})
	p.row.Rule = call.Storable(decision.Rule)
	if decision.Right != tool.Allow && decision.Right != tool.Confirm {
		return p.finish(ctx, p.outcome(tool.Denied, "The owner's rules do not allow this call, so it did not run. Do not repeat it as it is.")), "", nil
	}
	if wait, err := p.spend(ctx); err != nil {
		return call.Outcome{}, "", err
	} else if wait > 0 {
		const reason = "The agent is at its limit of %v for this tool, so the call did not run. Try again in %v."
		return p.finish(ctx, p.outcome(tool.Limited, reason, p.grant.Limit, wait.Truncate(time.Second)+time.Second)), "", nil
	}
	switch {
	case decision.Right == tool.Confirm:
		id, err := p.hold(ctx)
		return call.Outcome{}, id, err
	case p.request.IdempotencyKey != "":
		return p.runKeyed(ctx)
	}
	p.endTurn()
	return p.run(ctx), "", nil
}

// run sends a call that needs nobody's approval.
func (p *passage) run(ctx context.Context) call.Outcome {
	defer p.gate.log.Expect()()
	return p.finish(ctx, p.send(ctx, func() error {
		if p.tool.ReadOnly {
			return nil
		}
		// If the process dies from here on, the log shows a call that may have run.
		p.row.Status = tool.Running
		return p.record(ctx)
	}))
}

// runKeyed is run for a call that must be there to replay.
func (p *passage) runKeyed(ctx context.Context) (_ call.Outcome, follow string, err error) {
	outcome := p.send(ctx, func() error {
		defer p.endTurn()
		running := p.row
		running.Status, running.Arguments = tool.Running, p.keep(p.request.Arguments)
		if follow, err = p.gate.log.Begin(ctx, p.identity(), running); follow != p.row.ID {
			return errNotClaimed
		}
		return nil
	})
	switch {
	case follow == "" && err == nil:
		return p.finish(ctx, outcome), "", nil // refused before it was stored
	case follow != p.row.ID:
		return call.Outcome{}, follow, err
	}
	p.settle(outcome)
	if err := p.gate.log.Finish(ctx, p.row, outcome); err != nil {
		p.gate.logger.Error("could not store a call's outcome", "call", p.row.ID, "error", err)
		// Or a replay would say "running" until the next start.
		p.gate.inBackground(ctx, func(ctx context.Context) {
			_ = p.gate.insist(func() error { return p.gate.log.Finish(ctx, p.row, outcome) }) // logged above
		})
	}
	return outcome, "", nil
}

func (p *passage) identity() call.Identity {
	return call.Identity{
		Agent: p.agent.Name, Conversation: p.conversation.ID, Context: p.conversation.Context,
		Tool: p.tool.Ref, Arguments: p.request.Arguments, Key: p.request.IdempotencyKey,
	}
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
	p.settle(outcome)
	// What has a row and may have changed data is told truly, whatever the log does.
	if err := p.record(ctx); err != nil && !alreadyLogged {
		return p.outcome(tool.Unavailable, reasonNoLog)
	}
	return outcome
}

// settle puts a final outcome in the call's row.
func (p *passage) settle(outcome call.Outcome) {
	p.row.Status, p.row.Reason, p.row.FinishedAt = outcome.Status, call.Storable(outcome.Reason), time.Now()
	p.row.Result = p.keep(outcome.Result)
	p.row.NeedsLook = outcome.Status == tool.Unknown && !p.tool.ReadOnly
	if p.metadataOnly() {
		p.row.Reason = call.Storable(strings.TrimSuffix(outcome.Reason, p.cause))
	}
	if outcome.Status == tool.Unavailable || outcome.Status == tool.Limited {
		p.refund()
	}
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
