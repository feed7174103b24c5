package gate

import (
	"context"
	"slices"
	"time"

	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/tool"
)

const (
	// warmTogether bounds the handshakes with one server that no call has asked for.
	// A session that finds no place is opened by its first call.
	warmTogether = 32
	// warmPatience keeps a server that hangs from holding up that first call for long.
	warmPatience = 5 * time.Second
	// warmPace is in conversations a second, after the first warmBurst. In a rush of
	// phone calls the greetings come first, and no tool is called until they are spoken.
	warmPace, warmBurst = 200, 8
	// warmYield is the greetings' head start in such a rush.
	warmYield = 200 * time.Millisecond
)

// Open opens a conversation, and begins to open its sessions with the servers
// that it may come to use, so that its first calls are quick. It waits for none.
func (g *Gate) Open(ctx context.Context, agent string, ref conversation.Ref) (*conversation.Conversation, error) {
	known := g.catalog.Snapshot().Agents[agent]
	if known == nil {
		return nil, catalog.NoAgent(agent)
	}
	c, err := g.conversations.Open(ctx, agent, ref)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(known.WholeMenu().Servers(), func(server *catalog.Server) bool { return worthWarming(c, server) }) {
		g.warmInTurn(ctx, c)
	}
	return c, nil
}

func worthWarming(c *conversation.Conversation, server *catalog.Server) bool {
	source, ok := server.Connection.Source.(tool.SessionKeeper)
	return ok && source.KeepsSessions() && server.Connection.Health().Online && c.Lacks(server.Name, server.Connection.Source)
}

// warmInTurn leaves a conversation cold if its turn is further off than warmPatience.
func (g *Gate) warmInTurn(ctx context.Context, c *conversation.Conversation) {
	turn := g.warmings.Reserve()
	wait := turn.Delay()
	if wait > warmPatience {
		turn.Cancel()
		return
	}
	if wait > 0 {
		wait += warmYield
	}
	g.inBackground(ctx, func(ctx context.Context) {
		select {
		case <-time.After(wait):
		case <-g.draining:
			return
		}
		agent := g.catalog.Snapshot().Agents[c.Agent] // again: its servers may have changed meanwhile
		if agent == nil {
			return
		}
		for _, server := range agent.WholeMenu().Servers() {
			if worthWarming(c, server) {
				g.inBackground(ctx, func(ctx context.Context) { g.warm(ctx, c, server) })
			}
		}
	})
}

func (g *Gate) warm(ctx context.Context, c *conversation.Conversation, server *catalog.Server) {
	defer server.Connection.Warming.Add(-1)
	if server.Connection.Warming.Add(1) > warmTogether {
		return
	}
	session, release := c.Session(ctx, server.Name, server.Connection.Source)
	defer release()
	ctx, cancel := context.WithTimeout(ctx, warmPatience)
	defer cancel()
	g.inBackground(ctx, func(context.Context) {
		select {
		case <-g.draining:
			cancel()
		case <-ctx.Done():
		}
	})
	session.Warm(ctx)
}
