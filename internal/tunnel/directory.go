package tunnel

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/clock"
	"toolgate/internal/rawjson"
	"toolgate/internal/replica"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Each replica lists its links in the database, and keeps the others' listings in memory.

const (
	topicTunnels replica.Topic = "tunnels"
	// relistPause comes after a failure to store the listings.
	relistPause = 200 * time.Millisecond
)

var errReplicaGone = errors.New("the replica that the connector was on has gone, and the connector has not dialled another")

// A listing is one replica's links of one server.
type listing struct {
	Links []listed `json:"links"`
	// Lost says why the last one went, and Moved that its connector was sent elsewhere.
	Lost  string `json:"lost,omitzero"`
	Moved bool   `json:"moved,omitzero"`
}

// listed is a link that takes requests.
type listed struct {
	ID        string        `json:"id"`
	Term      int           `json:"term"`
	State     State         `json:"state"`
	Info      ConnectorInfo `json:"info"`
	TokenHash string        `json:"token_hash"`
	Peer      tool.Peer     `json:"peer"`
}

// join has the hub list its links, and use the other replicas'.
func (h *Hub) join(replicas *replica.Set) {
	replicas.Handle(serviceLink, h.newRelay())
	replicas.Hear(topicTunnels, h.hear)
	replicas.OnEnrol(func() {
		for _, l := range h.all() {
			h.relist(l.server)
		}
	})
	replicas.OnMembers(h.dropGone)
}

// changed tells of a change of this replica's own links.
func (h *Hub) changed(server string) {
	h.relist(server)
	h.stir(server)
}

func (h *Hub) stir(server string) {
	h.mu.Lock()
	close(h.stirred)
	h.stirred = make(chan struct{})
	h.mu.Unlock()
	h.options.Changed(server)
}

func (h *Hub) relist(server string) {
	if h.options.Replicas == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unlisted[server] = true
	select {
	case h.listDue <- struct{}{}:
	default:
	}
}

// Run keeps the hub's listings current, until ctx ends.
func (h *Hub) Run(ctx context.Context) {
	for {
		select {
		case <-h.listDue:
		case <-ctx.Done():
			return
		}
		servers, texts := h.takeUnlisted()
		err := h.options.DB.WriteUnsynced(ctx, func(tx *store.Tx) error { return tx.PutListings(servers, texts) })
		if err == nil {
			h.options.Replicas.Tell(topicTunnels, servers...)
			continue
		}
		if ctx.Err() == nil && !store.IsTrouble(err) {
			h.options.Logger.Error("could not tell the other replicas of this one's connectors", "error", err)
		}
		clock.Sleep(ctx, relistPause)
		for _, server := range servers {
			h.relist(server)
		}
	}
}

func (h *Hub) takeUnlisted() (servers, texts []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for server := range h.unlisted {
		text, _ := json.Marshal(h.roster[server].listing(), rawjson.Tolerant) // text and numbers always encode
		servers, texts = append(servers, server), append(texts, string(text))
	}
	clear(h.unlisted)
	return servers, texts
}

func (r *roster) listing() (own listing) {
	lost := r.lost
	for _, l := range r.open {
		if l.taking.Err() != nil {
			lost = context.Cause(l.taking)
			continue
		}
		state, current := l.standing()
		own.Links = append(own.Links, listed{l.id, current.number, state, l.info, l.info.TokenHash, l.peer})
	}
	if lost != nil {
		own.Lost, own.Moved = lost.Error(), errors.Is(lost, errMoved)
	}
	return own
}

// Recall reads what the other replicas have listed before this one joined.
func (h *Hub) Recall(ctx context.Context) error {
	if h.options.Replicas == nil {
		return nil
	}
	return h.hear(ctx, nil)
}

// hear rereads the other replicas' listings of some servers or, given nil, of all.
func (h *Hub) hear(ctx context.Context, servers []string) error {
	stored, err := store.Get(ctx, h.options.DB, func(tx *store.Tx) ([]store.Listing, error) { return tx.Listings(servers) })
	if err != nil {
		return err
	}
	listings := map[string]map[string]listing{} // by server, and then by replica
	for _, s := range stored {
		var theirs listing
		if err := json.Unmarshal([]byte(s.Text), &theirs); err != nil {
			return err
		}
		if listings[s.Server] == nil {
			listings[s.Server] = map[string]listing{}
		}
		listings[s.Server][s.Replica] = theirs
	}
	if servers == nil {
		h.mu.RLock()
		servers = slices.AppendSeq(slices.Collect(maps.Keys(listings)), maps.Keys(h.roster))
		h.mu.RUnlock()
	}
	for _, server := range servers {
		if h.takeIn(server, listings[server]) {
			h.stir(server)
		}
	}
	return nil
}

// takeIn replaces a server's links at other replicas, and reports whether that is a change.
func (h *Hub) takeIn(server string, byReplica map[string]listing) (changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.rosterLocked(server)
	before := r.elsewhere
	r.elsewhere = nil
	for id, theirs := range byReplica {
		for _, l := range theirs.Links {
			far := h.newFarLink(server, id, l)
			if i := slices.IndexFunc(before, far.isSameTerm); i >= 0 {
				far = before[i]
				before = slices.Delete(before, i, i+1)
			} else {
				changed = true
			}
			changed = changed || far.State != l.State
			far.State, r.elsewhere = l.State, append(r.elsewhere, far)
		}
	}
	for _, far := range before {
		switch theirs, stays := byReplica[far.replica]; {
		case !stays:
			r.lose(far, errReplicaGone)
		case theirs.Moved:
			r.lose(far, errMoved)
		default:
			r.lose(far, errors.New(cmp.Or(theirs.Lost, "its server went down")))
		}
	}
	return changed || len(before) > 0
}

// dropGone retires the links of the replicas that have gone, ahead of the next reading.
func (h *Hub) dropGone() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.roster {
		for _, far := range r.elsewhere {
			if far.known = far.known || h.options.Replicas.Has(far.replica); far.known && !h.options.Replicas.Has(far.replica) {
				r.lose(far, errReplicaGone)
			}
		}
	}
}

// lose retires a link at another replica. If that is no doing of its connector's, the connector is awaited.
func (r *roster) lose(far *farLink, reason error) {
	if far.taking.Err() == nil {
		far.retire(reason)
		if r.lost = reason; errors.Is(reason, errMoved) || errors.Is(reason, errReplicaGone) {
			r.awaitedUntil = time.Now().Add(redialGrace)
		}
	}
}
