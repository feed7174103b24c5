package conversation

import (
	"context"
	"time"

	"toolgate/internal/fault"
)

// crowdedIdle is how long a conversation must be unused to lose its place to
// another. Many clients never end theirs.
const crowdedIdle = time.Minute

// takePlace holds an agent to its open_conversations, on all replicas together.
// At the limit an idle conversation gives way, here or else at another replica.
func (r *Registry) takePlace(ctx context.Context, under *reading) error {
	take := func() bool { return r.places.Take(ctx, under.agent, r.limits().OpenConversations) }
	placed := take()
	if !placed && r.isOpening(under) {
		return nil
	}
	if !placed {
		if crowded, _ := r.crowdOut(ctx, under.agent); !crowded {
			r.crowding.AtEach(ctx, nil, under.agent)
		}
		if !take() {
			return r.errCrowded()
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	under.placed = true
	return nil
}

// HasRoomToSpare reports whether an agent is so far from its limit that an opening crowds nobody out.
func (r *Registry) HasRoomToSpare(agent string) bool {
	return r.places.Count(agent) < r.limits().OpenConversations/2
}

// isOpening reports whether another request has opened the same conversation, or is doing so.
func (r *Registry) isOpening(under *reading) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for other := range r.readings {
		if other != under && other.agent == under.agent && other.id == under.id {
			return true
		}
	}
	return r.open[under.agent][under.id] != nil
}

func (r *Registry) crowdOut(_ context.Context, agent string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.crowdOutLocked(agent), nil
}

// crowdOutLocked removes an agent's longest idle conversation, if one is idle. That
// stays in the database, and loses only its sessions.
func (r *Registry) crowdOutLocked(agent string) bool {
	var oldest *Conversation
	since := time.Now().Add(-crowdedIdle)
	for id, c := range r.open[agent] {
		if used := c.lastUse(); id != "" && used.Before(since) {
			oldest, since = c, used
		}
	}
	if oldest != nil {
		r.removeLocked(oldest)
	}
	return oldest != nil
}

func (r *Registry) errCrowded() error {
	return fault.New(fault.Limited, "The agent is at its open_conversations limit of %d, and none is idle. End those that are over, or raise the limit.", r.limits().OpenConversations)
}

// Count returns how many conversations are open in memory.
func (r *Registry) Count() (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for agent := range r.open {
		count += r.countLocked(agent)
	}
	return count
}

func (r *Registry) countLocked(agent string) int {
	if r.open[agent][""] != nil { // the sessions of callers who name none
		return len(r.open[agent]) - 1
	}
	return len(r.open[agent])
}
