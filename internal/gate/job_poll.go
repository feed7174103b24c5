package gate

import (
	"context"
	"errors"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/clock"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// firstPoll is soon, since many jobs are quick and their caller is waiting.
	firstPoll = 200 * time.Millisecond
	// longestPollPause bounds the pause that doubles while polls fail.
	longestPollPause = 30 * time.Second
	// lostAfter is how many polls in a row must miss a job, since a server may be slow to show a new one.
	lostAfter = 5
	// resumeGrace is how long after a restart a server may be out of reach without
	// costing an overdue job its last poll. A connector takes up to 10 s to redial.
	resumeGrace = 30 * time.Second
)

var errDisabled = errors.New("the server is disabled")

// resumeJobs attends to the jobs that no process is polling.
func (g *Gate) resumeJobs(ctx context.Context) error {
	jobs, err := store.Get(ctx, g.db, (*store.Tx).Jobs)
	for _, job := range jobs {
		g.attend(ctx, job, time.Now().Add(resumeGrace))
	}
	return err
}

// attend polls a job in the background until it ends, or the gateway stops and
// leaves it for the next start. Until reachBy, a poll that never left is not its last.
func (g *Gate) attend(ctx context.Context, job store.Job, reachBy time.Time) {
	g.inBackground(ctx, func(ctx context.Context) {
		claim, err := g.replicas.Keep(ctx, "job "+job.ID)
		defer claim.Release()
		if err == nil && !claim.Ours() { // in doubt, two may poll it
			return
		}
		polling, leave, first := g.jobs.enter(ctx, job)
		if !first {
			return
		}
		defer leave()
		if p, outcome := g.pollToEnd(polling, job, reachBy); outcome.Status.Final() {
			p.finishStored(ctx, outcome)
		}
	})
}

// pollToEnd returns an outcome that is still running if ctx ends first.
func (g *Gate) pollToEnd(ctx context.Context, job store.Job, reachBy time.Time) (*passage, call.Outcome) {
	_, paced := g.passageOfJob(job).jobSource(job).(tool.TaskSource)
	// hasten lets a job be asked after sooner at first, unless its server sets the pace.
	hasten := func(pause time.Duration) time.Duration {
		if paced {
			return job.Pause
		}
		return min(pause, job.Pause)
	}
	for pause, misses, failing := hasten(firstPoll), 0, false; ; {
		if !clock.Sleep(ctx, min(pause, time.Until(job.Deadline))) {
			return nil, call.Outcome{Status: tool.Running}
		}
		// Asked before the poll, so that a job that ended while the gateway was away still counts.
		overdue := !time.Now().Before(job.Deadline)
		p := g.passageOfJob(job)
		outcome, err := p.poll(ctx, &job)
		if misses++; !errors.Is(err, tool.ErrJobLost) {
			misses = 0
		}
		switch {
		case outcome.Status.Final() || ctx.Err() != nil:
			return p, outcome
		case misses == lostAfter:
			lost := p.outcome(tool.Unknown, "%s started a job, but cannot tell how it ended. %s", p.serverTitle(), mayHaveRun)
			return p, p.because(p.server.Connection.Explain(err), lost)
		case overdue && errors.Is(err, tool.ErrNotSent) && time.Now().Before(reachBy):
			job.Deadline, pause = time.Now().Add(firstPoll), firstPoll
		case overdue:
			return p, p.giveUp(ctx, job, err)
		case err == nil || misses > 0:
			pause, failing = hasten(2*pause), false
		default:
			if !failing {
				p.warnOfPoll(err)
			}
			pause, failing = max(job.Pause, min(2*pause, longestPollPause)), true
		}
	}
}

func (p *passage) warnOfPoll(err error) {
	logger := p.logger().With("server", p.server.Name)
	if !p.metadataOnly() {
		logger = logger.With("reason", p.server.Connection.Explain(err))
	}
	logger.Warn("could not ask after a job; trying again until its deadline")
}

func (g *Gate) passageOfJob(job store.Job) *passage {
	snapshot := g.catalog.Snapshot()
	return &passage{gate: g, snapshot: snapshot, server: snapshot.Servers[job.Tool.Server], tool: snapshot.Tool(job.Tool), row: job.Call}
}

// jobSource returns nil if the server that started the job is gone, since its
// id would mean another job elsewhere.
func (p *passage) jobSource(job store.Job) tool.JobSource {
	if p.server == nil || placeOf(p.server) != job.Address {
		return nil
	}
	source, _ := p.server.Connection.Source.(tool.JobSource)
	return source
}

// poll asks after a job once. With an error, the job counts as still running.
func (p *passage) poll(ctx context.Context, job *store.Job) (call.Outcome, error) {
	running, source := call.Outcome{Status: tool.Running}, p.jobSource(*job)
	if source == nil {
		return p.outcome(tool.Unknown, "The job was started, but its server has since been removed or given another address. %s", mayHaveRun), nil
	}
	if p.server.Disabled {
		return running, errDisabled
	}
	ctx, cancel := context.WithTimeoutCause(ctx, p.snapshot.CallTimeout(p.server).Std(), errDeadline)
	defer cancel()
	switch result, done, err := source.Poll(ctx, job.Tool.Name, job.Handle); {
	case !done && result.Job != nil:
		return p.heed(ctx, job, *result.Job)
	case errors.Is(err, tool.ErrJobCancelled):
		return p.because(p.server.Connection.Explain(err), p.outcome(tool.Unknown, "%s %s", call.JobCancelled, mayHaveRun)), nil
	case errors.Is(err, tool.ErrJobFailed):
		return p.because(p.server.Connection.Explain(err), p.outcome(tool.Error, "%s took the call but gave no result.", p.serverTitle())), nil
	case err != nil || !done:
		return running, err
	default:
		return p.outcomeOf(result), nil
	}
}

// giveUp ends a job at its deadline. lastErr is that of the last poll.
func (p *passage) giveUp(ctx context.Context, job store.Job, lastErr error) call.Outcome {
	outcome := p.abandon(ctx, job, "The job did not end by its deadline.")
	if lastErr != nil {
		return p.because(p.server.Connection.Explain(lastErr), outcome)
	}
	return outcome
}

// abandon asks for a job to be stopped, and ends its call whatever comes of that.
func (p *passage) abandon(ctx context.Context, job store.Job, why string) call.Outcome {
	fate := "It may still be running."
	if p.cancelJob(ctx, job) == nil {
		fate = "It was asked to stop."
	}
	return p.outcome(tool.Unknown, "%s %s %s", why, fate, mayHaveRun)
}

// placeOf leaves out the credential, which may be replaced while a job runs.
func placeOf(server *catalog.Server) string { return call.Digest(server.Spec.Kind, server.Spec.URL) }
