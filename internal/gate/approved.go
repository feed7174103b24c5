package gate

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// storeAgain is the pause before another try at storing an approved call's outcome.
const storeAgain = time.Second

var (
	errNotClaimed = errors.New("the call was withdrawn, expired or started by someone else")
	errOvertaken  = errors.New("the configuration changed while the call was being claimed")
)

// Approve decides a pending call and starts it, whether or not its caller still waits.
func (g *Gate) Approve(ctx context.Context, id, by string) error {
	if err := g.log.Approve(ctx, id, by); err != nil {
		return err
	}
	g.inBackground(ctx, func(ctx context.Context) { g.runApproved(ctx, store.ApprovalFilter{ID: id}) })
	return nil
}

// Reject decides a pending call the other way.
func (g *Gate) Reject(ctx context.Context, id, by, reason string) error {
	if err := g.log.Reject(ctx, id, by, reason); err != nil {
		return err
	}
	g.leases.release(id)
	return nil
}

// runApproved runs the oldest approved call that matches. It returns its id,
// or "" if there is none, and whether it no longer waits.
func (g *Gate) runApproved(ctx context.Context, filter store.ApprovalFilter) (id string, settled bool) {
	filter.Status, filter.LiveAt = tool.Approved, time.Now()
	found, err := store.Get(ctx, g.db, func(tx *store.Tx) ([]store.Approval, error) { return tx.Approvals(filter, 1) })
	if len(found) > 0 {
		id = found[0].ID
		settled, err = g.run(ctx, found[0])
	}
	if err != nil {
		g.logger.Error("could not run an approved call", "error", err)
	}
	return id, settled
}

func (g *Gate) run(ctx context.Context, a store.Approval) (settled bool, _ error) {
	server := g.catalog.Snapshot().Servers[a.Tool.Server]
	online := server != nil && !server.Disabled && server.Connection.Available(ctx).Online
	if online {
		server.Connection.Reread(ctx) // a server need not announce that a tool has changed
	}
	snapshot := g.catalog.Snapshot()
	if obstacle := obstacleTo(a, snapshot); obstacle != "" {
		denied, err := g.log.Deny(ctx, "The call was approved but did not run: "+obstacle.Explain()+".", a.ID)
		g.releaseAll(denied)
		return err == nil, err
	}
	if !online || snapshot.Tool(a.Tool) == nil || isClosed(g.draining) {
		return false, nil
	}

	p := &passage{
		gate: g, snapshot: snapshot, server: snapshot.Servers[a.Tool.Server], tool: snapshot.Tool(a.Tool),
		request: Request{Arguments: jsontext.Value(a.WholeArguments)}, row: a.Call,
	}
	var claimed bool
	var claimErr error
	outcome := p.send(ctx, func() error {
		if claimed, claimErr = g.log.Start(ctx, a.ID); !claimed {
			return errNotClaimed
		}
		// The claim may have queued behind the very write that took the right away.
		if latest := g.catalog.Snapshot(); latest != snapshot && obstacleTo(a, latest) != "" {
			return errOvertaken
		}
		return nil
	})
	switch {
	case !claimed:
		return false, claimErr
	case outcome.Status == tool.Unavailable, outcome.Status == tool.Limited:
		return false, g.insist(func() error { return g.log.Requeue(ctx, a.ID) })
	}
	defer g.leases.release(a.ID)
	p.settle(outcome)
	return true, g.insist(func() error { return g.log.Finish(ctx, p.row, outcome) })
}

// insist repeats a write that no caller would repeat, as on a disk that is full for a while.
func (g *Gate) insist(write func() error) error {
	for {
		err := write()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(storeAgain):
		case <-g.draining:
			return err
		}
	}
}
