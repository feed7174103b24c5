package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/telemetry"
	"toolgate/internal/tool"
)

const mayHaveRun = "It may have run: check before repeating it."

var errDeadline = errors.New("no answer came in time")

// admit takes a place among the server's calls in flight, which [passage.leave]
// gives back. If there is none, or the server cannot be sent to, it returns why.
func (p *passage) admit(ctx context.Context) (refusal call.Outcome, admitted bool) {
	g, server := p.gate, p.server
	if trouble := cmp.Or(p.lapse, g.log.Trouble()); trouble != nil {
		return p.because(trouble.Error(), p.outcome(tool.Unavailable, reasonNoLog)), false
	}
	if limit := p.snapshot.CallsInFlight(server); !g.inFlight.Take(ctx, server.Name, limit) {
		return p.outcome(tool.Limited, "%s is at its calls_in_flight limit of %d, so the call did not run. Try again shortly.", p.serverTitle(), limit), false
	}
	if limit := p.snapshot.Settings.Limits.WaitingCalls; p.mayStartJob() && !g.jobs.hasRoom(ctx, server.Name, limit) {
		refusal = p.outcome(tool.Limited, "%s has as many jobs as the waiting_calls limit of %d, so the call did not run. Try again later.", p.serverTitle(), limit)
	} else if server.Disabled {
		refusal = p.outcome(tool.Unavailable, "%s is disabled, so the call did not run.", p.serverTitle())
	} else if health := server.Connection.Available(ctx); !health.Online {
		refusal = p.because(health.Reason, p.notTaken(health.Cause))
	} else {
		return call.Outcome{}, true
	}
	p.leave()
	return refusal, false
}

func (p *passage) leave() { p.gate.inFlight.Add(p.server.Name, -1) }

func (p *passage) serverTitle() string { return cmp.Or(p.server.Spec.Title, p.server.Name) }

// send makes the one attempt to run an admitted call, and says truly what
// became of it. Only a job leaves it running.
func (p *passage) send(ctx context.Context) call.Outcome {
	defer p.leave()
	connection, title := p.server.Connection, p.serverTitle()
	began := time.Now()
	result, err := p.callSource(ctx)
	cancelled := ctx.Err() != nil
	if errors.Is(err, tool.ErrInvalid) {
		return p.outcome(tool.Invalid, "%s", p.misfit(err))
	}
	if !cancelled {
		connection.Observe(began, err)
	}
	switch {
	case err == nil && result.Job != nil:
		return p.adopt(ctx, *result.Job)
	case err == nil:
		return p.outcomeOf(result)
	case errors.Is(err, tool.ErrNotSent) && cancelled:
		return p.outcome(tool.Withdrawn, "The call was cancelled before it was sent, so it did not run.")
	case errors.Is(err, tool.ErrNotSent):
		return p.because(connection.Explain(err), p.notTaken(err))
	case wantsInput(err):
		return p.withoutInput(err)
	case errors.Is(err, tool.ErrBadReply):
		return p.because(connection.Explain(err), p.outcome(tool.Error, "%s took the call but gave no result.", title))
	case cancelled:
		return p.outcome(tool.Unknown, "The call was cancelled after it was sent. %s", mayHaveRun)
	case errors.Is(err, errDeadline):
		return p.outcome(tool.Unknown, "The call was sent, but %s did not answer within its timeout of %v. %s", title, p.snapshot.CallTimeout(p.server), mayHaveRun)
	default:
		return p.because(connection.Explain(err), p.outcome(tool.Unknown, "The call was sent, but %s gave no usable answer. %s", title, mayHaveRun))
	}
}

func (p *passage) outcomeOf(result tool.Result) call.Outcome {
	outcome := call.Outcome{CallID: p.row.ID, Status: tool.OK, Result: p.shown(result.JSON)}
	outcome.Action = call.ActionOf(p.row.Tool, outcome.Result)
	if result.IsError {
		outcome.Status = tool.Error
	}
	return outcome
}

// notTaken words a failure after which the tool provably did not run.
func (p *passage) notTaken(err error) call.Outcome {
	switch title := p.serverTitle(); {
	case errors.Is(err, tool.ErrBusy):
		return p.outcome(tool.Limited, "%s is getting too many requests, so the call did not run. Try again shortly.", title)
	case errors.Is(err, tool.ErrRefused):
		return p.outcome(tool.Unavailable, "%s refuses the gateway access, so the call did not run. Do not repeat it: the gateway's admin must fix this first.", title)
	default:
		return p.outcome(tool.Unavailable, "%s is not responding, so the call did not run. Try again later.", title)
	}
}

func (p *passage) callSource(ctx context.Context) (tool.Result, error) {
	connection := p.server.Connection
	c := tool.Call{
		Name:        p.tool.Ref.Name,
		InputSchema: p.tool.InputSchema,
		Arguments:   p.request.Arguments,
		Meta:        p.request.Meta,
		Caller:      tool.Caller{Agent: p.row.Agent, Conversation: p.row.Conversation, CallID: p.row.ID},
	}
	ctx, end := p.limitTime(ctx, &c)
	defer end()
	session, release := p.session(ctx)
	defer release()

	if p.conversation == nil && p.row.Conversation != "" {
		// The caller of an approved call may be away now, and call again in this session.
		c.SessionCapabilities = Client{Inputs: p.gate.anchors.declared(p.row.ID)}.inputsFor(p.server).Capabilities()
	}
	if tool.IsBuiltIn(p.server.Name) {
		c.Situation = p.situation(ctx)
	}
	if report := p.request.Progress; report != nil {
		c.Progress = func(progress jsontext.Value) { report(connection.Redactor.JSON(progress)) }
	}
	p.relayLog(&c, p.request.Listener)
	p.label = telemetry.Label(ctx, p.row.ID)
	return session.Call(tool.WithLabel(ctx, &p.label), c)
}

// situation is where the call is made. An approved call has the context that was
// stored with it, and the node that its conversation has come to.
func (p *passage) situation(ctx context.Context) tool.Situation {
	situation := tool.Situation{Context: p.request.Conversation.Context}
	if p.conversation != nil {
		situation.Context, situation.Node = p.conversation.Context, cmp.Or(p.request.Node, p.conversation.Node())
	} else if c, err := p.gate.conversations.Find(ctx, p.row.Agent, p.row.Conversation); err == nil {
		situation.Node = c.Node()
	}
	return situation
}

// session returns the session of the call's conversation. An approved call has
// the one that it kept open or, if that is lost, the best that is left.
func (p *passage) session(ctx context.Context) (_ tool.Session, release func()) {
	if p.conversation != nil {
		return p.request.Client.session(ctx, p.conversation, p.server)
	}
	if kept := p.gate.anchors.session(p.row.ID, p.server); kept != nil && !p.wouldMisdeclare(kept) {
		return kept, func() {}
	}
	if c, err := p.gate.conversations.Find(ctx, p.row.Agent, p.row.Conversation); err == nil {
		return p.request.Client.session(ctx, c, p.server)
	}
	own := p.server.Connection.Source.NewSession()
	return own, func() { own.Close(context.WithoutCancel(ctx)) }
}

// wouldMisdeclare reports whether an approved call would open a session that callers
// share by what they declare, and tell its server something else for them all.
func (p *passage) wouldMisdeclare(kept tool.Session) bool {
	return p.row.Conversation == "" && kept.State() == "" && p.gate.anchors.declared(p.row.ID) != p.request.Client.inputsFor(p.server)
}
