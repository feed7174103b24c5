package gate

import (
	"context"

	"toolgate/internal/call"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// runStored admits the call and stores it with begin, before run sends it. If
// that finds an earlier call which this one repeats, it follows that instead.
func (p *passage) runStored(ctx context.Context, begin beginning, run func(context.Context) (call.Outcome, error)) (call.Outcome, error) {
	if refusal, admitted := p.admit(ctx); !admitted {
		return p.finish(ctx, refusal), nil
	}
	p.row.Arguments = p.keep(p.request.Arguments)
	if id, err := begin(ctx, p.identity(), p.row); id != p.row.ID {
		p.leave()
		return p.follow(ctx, id, err)
	}
	p.endTurn()
	return run(ctx)
}

// A beginning stores a call as running, and returns its id or that of the call which it repeats.
type beginning func(context.Context, call.Identity, store.Call) (string, error)

// sendKeyed sends a stored call, which is there to replay under its key.
func (p *passage) sendKeyed(ctx context.Context) (call.Outcome, error) {
	outcome := p.send(ctx)
	if !outcome.Status.Final() {
		return p.followJob(ctx)
	}
	p.finishStored(ctx, outcome)
	return outcome, nil
}

// follow answers with the stored call that id names: this one, or the one that
// it repeats. err is that of storing or finding it.
func (p *passage) follow(ctx context.Context, id string, err error) (call.Outcome, error) {
	if id != p.row.ID {
		p.refund()
		// An admin who tries what an agent has asked for must not use up its outcome.
		p.request.onlooker = p.row.Admin != ""
	}
	p.endTurn()
	if err != nil {
		return p.notStored(ctx, err)
	}
	return p.gate.follow(ctx, id, p.agent.Spec.HoldTime(), p.request)
}

func (p *passage) notStored(ctx context.Context, err error) (call.Outcome, error) {
	switch {
	case fault.Is(err, fault.Conflict):
		return call.Outcome{}, err
	case fault.Is(err, fault.Limited):
		return p.finish(ctx, p.outcome(tool.Limited, "%v, so the call did not run. Try again when some have been decided.", fault.From(err))), nil
	case fault.Is(err, fault.Unwritable), fault.Is(err, fault.Unavailable):
		return p.finish(ctx, p.because(fault.From(err).Message, p.outcome(tool.Unavailable, reasonNoLog))), nil
	}
	p.logger().Error("could not store a call", "error", err)
	return p.finish(ctx, p.outcome(tool.Unavailable, reasonNoLog)), nil
}

// finishStored is [passage.finish] for a call that others may follow.
func (p *passage) finishStored(ctx context.Context, outcome call.Outcome) {
	p.settle(outcome)
	p.gate.insist(ctx, p.row.ID, func(ctx context.Context) error { return p.gate.log.Finish(ctx, p.row, outcome) })
}

func (p *passage) identity() call.Identity {
	id := call.Identity{Agent: p.row.Agent, Conversation: p.row.Conversation, Tool: p.row.Tool, Arguments: p.request.Arguments, Key: p.request.IdempotencyKey}
	id.MayWait = p.grant != nil && (p.grant.MayConfirm() || p.mayStartJob())
	if p.conversation != nil {
		id.Context = p.conversation.Context
	}
	return id
}
