package replica

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/clock"
	"toolgate/internal/store"
)

// members are the other replicas, as one roll had them.
type members struct {
	peers map[string]*peer
	// staying has the ids of those that are not leaving, and lapsed of those with no lease.
	staying, lapsed []string
	replaced        chan struct{}
}

// admit takes in a roll. Only the keeper of the lease calls it.
func (s *Set) admit(replicas []store.Replica) {
	before, now := s.members.Load(), &members{peers: map[string]*peer{}, replaced: make(chan struct{})}
	for _, r := range replicas {
		if r.ID == s.id {
			continue
		}
		p := before.peers[r.ID]
		if p == nil {
			p = s.newPeer(r)
			s.running.Go(p.keep)
		}
		if now.peers[r.ID] = p; r.Leaving {
			p.leave()
		} else {
			now.staying = append(now.staying, r.ID)
		}
		if r.Lapsed {
			now.lapsed = append(now.lapsed, r.ID)
		}
	}
	slices.Sort(now.staying)
	slices.Sort(now.lapsed)
	same := maps.Equal(now.peers, before.peers) && slices.Equal(now.staying, before.staying)
	if same && slices.Equal(now.lapsed, before.lapsed) {
		return
	}
	s.members.Store(now)
	close(before.replaced)
	s.membersChanged() // before a farewell wakes the requests that await it
	for id, p := range before.peers {
		if now.peers[id] == nil {
			s.farewell(p)
		}
	}
}

func (s *Set) membersChanged() {
	for _, changed := range s.onMembers {
		changed()
	}
}

// farewell has everything looked at again, since a replica may die between a commit
// and its news. That is done once more later, for a commit that was still on its way.
func (s *Set) farewell(p *peer) {
	p.end()
	s.logger.Info("a replica has gone", "replica", p.id, "advertise", p.address)
	s.news.miss()
	s.running.Go(func() {
		if clock.Sleep(s.life, leaseFor) {
			s.news.miss()
		}
	})
}

// OnMembers has changed called when a replica has come, begun to leave, or gone. It must not block.
func (s *Set) OnMembers(changed func()) {
	if s != nil {
		s.onMembers = append(s.onMembers, changed)
	}
}

// Has reports whether an id is that of another replica, as far as this one knows.
func (s *Set) Has(id string) bool { return s != nil && s.members.Load().peers[id] != nil }

// ID returns this replica's id, or "" for a gateway on its own.
func (s *Set) ID() string {
	if s == nil {
		return ""
	}
	return s.id
}

// meet takes the first roll. A replica that restarts need not wait for its own old lease.
func (s *Set) meet(ctx context.Context, line *store.Line) error {
	replicas, _, err := line.Roll(ctx)
	replicas = slices.DeleteFunc(replicas, func(r store.Replica) (expelled bool) {
		if err == nil && r.Address == s.address.String() {
			expelled, err = s.db.ExpelAbsent(ctx, r.ID)
		}
		return expelled
	})
	if err != nil {
		return fmt.Errorf("find the other replicas: %w", err)
	}
	s.admit(replicas)
	s.elders = s.members.Load().staying
	return nil
}

// expelLapsed removes the replicas that have no lease.
func (s *Set) expelLapsed(ctx context.Context, line *store.Line) error {
	known := s.members.Load()
	for _, id := range known.lapsed {
		if expelled, err := line.Expel(ctx, id); err != nil {
			return err
		} else if expelled {
			s.expelled(known.peers[id])
		}
	}
	return nil
}

func (s *Set) expelled(p *peer) {
	if p.staying.Err() == nil {
		s.logger.Warn("a replica has stopped without signing off; its work moves to the others", "replica", p.id)
	}
	s.tell(topicMembers, "")
	s.roll.raise()
}

// Unreached says that none of the replicas that were there before this one has yet
// connected to it, or returns nil. Till then it is not ready, and takes no name.
func (s *Set) Unreached() error {
	if s == nil || s.reached.Load() || !slices.ContainsFunc(s.elders, s.Has) {
		return nil
	}
	return fmt.Errorf("the other replicas have not reached this one at %s; give it its own address with --advertise", &s.address)
}
