package gate

import (
	"context"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// startsJob reports whether the call is known to start a job before it is sent.
func (p *passage) startsJob() bool { return p.server.Spec.Kind == config.KindRobot }

// mayStartJob reports whether the call's answer may be a job.
func (p *passage) mayStartJob() bool {
	return p.server.Spec.RunsJobs() || p.tool != nil && p.tool.Definition.MayDefer
}

// sendJob starts the job of a stored call, which a repeat joins even while the
// start is unanswered. A caller who leaves must not cost it the job's id.
func (p *passage) sendJob(ctx context.Context) (call.Outcome, error) {
	if outcome := p.send(context.WithoutCancel(ctx)); outcome.Status.Final() {
		p.finishStored(ctx, outcome)
	}
	return p.followJob(ctx)
}

// adopt stores the job that a call has started, and has it attended to. It is
// never started again: if it cannot be stored, its outcome is unknown.
func (p *passage) adopt(ctx context.Context, started tool.Job) call.Outcome {
	p.row.Arguments = p.keep(p.request.Arguments)
	job := store.Job{
		Call: p.row, Handle: call.Storable(started.ID), Address: placeOf(p.server),
		Pause: started.Every, Deadline: time.Now().Add(started.Deadline),
	}
	if err := p.gate.log.Adopt(ctx, p.identity(), job, p.request.answerable()); err != nil {
		p.logger().Error("could not store a job", "job", job.Handle, "error", err)
		return p.outcome(tool.Unknown, "%s started a job, but the gateway could not store its id. %s", p.serverTitle(), mayHaveRun)
	}
	p.gate.attend(ctx, job, time.Time{})
	return call.Outcome{CallID: job.ID, Status: tool.Running}
}

// followJob holds the caller of a job, as for an approval.
func (p *passage) followJob(ctx context.Context) (call.Outcome, error) {
	hold := config.DefaultHold.Std()
	if p.agent != nil {
		hold = p.agent.Spec.HoldTime()
	}
	return p.gate.follow(ctx, p.row.ID, hold, p.request)
}
