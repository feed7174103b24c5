package gate

import (
	"cmp"
	"context"

	"toolgate/internal/call"
	"toolgate/internal/store"
)

// hold stores the call for a person to decide, and follows it.
func (p *passage) hold(ctx context.Context) (call.Outcome, error) {
	life := cmp.Or(p.grant.ApprovalTimeout, p.snapshot.Settings.Limits.ApprovalTimeout)
	session := p.gate.anchors.take(ctx, p.row.ID, p.conversation, p.server, p.request.Client)
	p.row.Arguments = p.keep(p.request.Arguments)
	id, err := p.gate.log.Hold(ctx, p.identity(), store.Approval{
		Call:           p.row,
		ExpiresAt:      p.row.StartedAt.Add(life.Std()),
		KeyHash:        p.keyHash,
		Address:        addressOf(p.server),
		Definition:     p.tool.Digest(),
		Session:        stateOf(session),
		WholeArguments: string(p.request.Arguments),
		WholeContext:   string(p.conversation.Context),
		Answerable:     p.request.answerable(),
	})
	if id != p.row.ID {
		p.gate.anchors.release(p.row.ID)
	}
	return p.follow(ctx, id, err)
}
