package gate

import (
	"context"
	"errors"
	"slices"

	"toolgate/internal/call"
	"toolgate/internal/replica"
)

// A stored call has a holder: the replica that keeps its session open, and at
// which its caller waits. These are what the others ask of it, or of whichever
// replica has a meter or a conversation.
type procedures struct {
	attempt replica.Procedure[string, struct{}]
	inspect replica.Procedure[inspection, holding]
	answer  replica.Procedure[taskAnswers, bool]
	spend   replica.Procedure[spending, allowance]
	try     replica.Procedure[trial, call.Outcome]
}

func (g *Gate) offer() {
	g.remote = procedures{
		attempt: replica.Offer(g.replicas, "attempt", g.attemptHere),
		inspect: replica.Offer(g.replicas, "inspect", g.inspectHere),
		answer:  replica.Offer(g.replicas, "answer", g.answerHere),
		spend:   replica.Offer(g.replicas, "spend", g.spendHere),
		try:     replica.OfferOnce(g.replicas, "try", g.tryHere),
	}
	g.replicas.Hear(call.Topic, g.hear)
}

// hear lets go of what this replica holds for calls that another has ended. If
// news was missed, a replica may have died and left its jobs.
func (g *Gate) hear(ctx context.Context, ids []string) (err error) {
	held := slices.Concat(g.anchors.calls(), g.jobs.calls(), g.attempts.calls())
	if ids == nil {
		err = g.resumeJobs(ctx)
	} else {
		held = slices.DeleteFunc(held, func(id string) bool {
			_, named := slices.BinarySearch(ids, id)
			return !named
		})
	}
	calls, readErr := g.log.Each(ctx, held)
	for _, c := range calls {
		if c.Status.Final() {
			g.jobs.stop(c.ID)
			g.release(ctx, c.ID)
		}
	}
	return errors.Join(err, readErr)
}
