package gate

import (
	"context"
	"log/slog"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const reasonUnseen = "The agent has no such tool, so the call did not run."

// A passage is one call on its way through the gate.
type passage struct {
	gate     *Gate
	snapshot *catalog.Snapshot
	lapse    error // that of its [moment]
	request  Request
	keyHash  string // of the agent's key that made the call, if one did
	function string // as the caller named it
	hosted   bool   // the caller keeps the conversation, even one with no id

	agent        *catalog.Agent // nil for an admin's own call
	grant        *policy.Grant
	server       *catalog.Server
	tool         *catalog.Tool
	edge         *catalog.Edge // in place of a tool
	conversation *conversation.Conversation

	row   store.Call
	cause string    // the end of the outcome's reason that may quote the arguments
	spent *spending // of its grant's limit
	label tool.Label

	endTurn func()
}

// traced takes the call through its steps inside a span.
func (p *passage) traced(ctx context.Context, steps func(context.Context) (call.Outcome, error)) (call.Outcome, error) {
	ctx, span := p.gate.observer.Begin(ctx, p.row.ID)
	outcome, err := steps(ctx)
	span.End(&p.row, outcome)
	return outcome, err
}

func (p *passage) logger() *slog.Logger { return p.gate.observer.Logger(p.row.ID) }

// enter takes an agent's call for any function.
func (p *passage) enter(ctx context.Context) (call.Outcome, error) {
	switch {
	case p.agent.Spec.Flow != nil || p.request.Node != "":
		return p.passInFlow(ctx)
	case p.tool == nil || !p.snapshot.Visible(p.agent, p.tool):
		return p.refuseUnseen(ctx, reasonUnseen)
	}
	return p.pass(ctx)
}

// join finds the call's conversation, unless it has one.
func (p *passage) join(ctx context.Context) (err error) {
	if p.conversation == nil {
		if p.conversation, err = p.gate.conversations.Open(ctx, p.row.Agent, p.request.Conversation); err != nil {
			return err
		}
	}
	p.row.Conversation = p.conversation.ID
	if len(p.conversation.Context) > len("{}") {
		p.row.Context = p.keep(p.conversation.Context)
	}
	return nil
}

// pass takes a call for a visible tool through the remaining steps.
func (p *passage) pass(ctx context.Context) (call.Outcome, error) {
	if err := p.join(ctx); err != nil {
		return call.Outcome{}, err
	}
	if p.agent != nil {
		p.grant = p.agent.Grants.For(p.tool.Ref)
	}
	if refusal := p.shapeArguments(); refusal != "" {
		return p.finish(ctx, p.outcome(tool.Invalid, "%s", refusal)), nil
	}
	if p.agent == nil {
		return p.run(ctx)
	}

	p.endTurn = p.takeTurn(ctx)
	defer p.endTurn()
	if earlier, err := p.gate.log.Earlier(ctx, p.identity()); earlier != "" || err != nil {
		return p.follow(ctx, earlier, err)
	}
	return p.decide(ctx)
}

// decide applies the rules and the limit to a new call, and acts on them.
func (p *passage) decide(ctx context.Context) (call.Outcome, error) {
	decision := p.grant.Decide(&policy.Facts{
		Agent: p.agent.Name, Arguments: p.request.Arguments, Context: p.conversation.Context, Now: p.row.StartedAt.In(p.snapshot.Location),
	})
	p.row.Rule = call.Storable(decision.Rule)
	if decision.Right != tool.Allow && decision.Right != tool.Confirm {
		return p.finish(ctx, p.outcome(tool.Denied, "The owner's rules do not allow this call, so it did not run. Do not repeat it as it is.")), nil
	}
	switch a, err := p.spend(ctx); {
	case err != nil:
		return p.notStored(ctx, err)
	case !a.Next.IsZero():
		return p.refuseOverLimit(ctx, a)
	}
	if line := p.grant.Line(); line != "" && p.request.Say != nil {
		p.request.Say(line)
	}
	switch {
	case decision.Right == tool.Confirm:
		return p.hold(ctx)
	case p.startsJob():
		return p.runStored(ctx, p.gate.log.BeginJob, p.sendJob)
	case p.request.IdempotencyKey != "":
		return p.runStored(ctx, p.gate.log.Begin, p.sendKeyed)
	}
	p.endTurn()
	return p.run(ctx)
}

// run sends a call that needs nobody's approval.
func (p *passage) run(ctx context.Context) (call.Outcome, error) {
	if outcome := p.start(ctx); outcome.Status.Final() {
		return outcome, nil
	}
	return p.followJob(ctx)
}

// start returns a final outcome, unless the call has become a job.
func (p *passage) start(ctx context.Context) call.Outcome {
	defer p.gate.log.Expect()()
	if refusal, admitted := p.admit(ctx); !admitted {
		return p.finish(ctx, refusal)
	}
	if !p.tool.ReadOnly {
		// If the process dies from here on, the log shows a call that may have run.
		p.row.Status = tool.Running
		if err := p.record(ctx); err != nil {
			p.leave()
			return p.finish(ctx, p.because(fault.From(err).Message, p.outcome(tool.Unavailable, reasonNoLog)))
		}
	}
	outcome := p.send(ctx)
	if !outcome.Status.Final() {
		return outcome
	}
	return p.finish(ctx, outcome)
}

// refuseUnseen logs a call for a function that the agent may not see. Only the
// log and an admin are told the reason.
func (p *passage) refuseUnseen(ctx context.Context, reason string) (call.Outcome, error) {
	p.row.Conversation = call.Storable(tool.Clip(p.request.Conversation.ID, maxLoggedName))
	outcome := p.finish(ctx, p.outcome(tool.Denied, "%s", reason))
	if p.row.Admin == "" {
		return call.Outcome{}, errUnknownTool(p.function)
	}
	return outcome, nil
}
