package notify

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"toolgate/internal/catalog"
	"toolgate/internal/store"
)

const (
	// blip is how long a server may be offline before anyone is told.
	blip = 2 * time.Second
	// redialGrace is how long connectors have to find a gateway that has just started.
	redialGrace = 15 * time.Second
)

// outages turns the servers' health into notices. What people last heard is in
// the database, so that a restart repeats nothing.
type outages struct {
	started time.Time
	spells  map[string]*spell // by server
	dialled sync.Map          // by server, the time when a connector first came
}

// A spell is a stretch of time in which a server's health stays the same.
type spell struct {
	connection *catalog.Connection
	online     bool
	lostAt     time.Time
	noticed    time.Time
	told       bool
}

// Dialled says that a server's connector has reached this process. If the
// server is lost after that, the gateway's start is no excuse.
func (n *Notifier) Dialled(server string) { n.outages.dialled.LoadOrStore(server, time.Now()) }

func (o *outages) announce(ctx context.Context, db *store.DB, snapshot *catalog.Snapshot) error {
	now, spells, due := time.Now(), make(map[string]*spell, len(snapshot.Connected)), map[string]store.Health{}
	for name, server := range snapshot.Connected {
		if server.Disabled {
			continue
		}
		health, s := server.Connection.Health().Health, o.spells[name]
		if s == nil || s.connection != server.Connection || s.online != health.Online || !s.lostAt.Equal(health.LostAt) {
			s = &spell{connection: server.Connection, online: health.Online, lostAt: health.LostAt, noticed: now}
		}
		if spells[name] = s; !s.told && (s.online || o.isOutage(server, s, now)) {
			due[name] = health
		}
	}
	if o.spells = spells; len(due) == 0 {
		return nil
	}
	err := db.WriteUnsynced(ctx, func(tx *store.Tx) error {
		for name, health := range due {
			if err := announceHealth(tx, snapshot, name, health, now); err != nil {
				return err
			}
		}
		return nil
	})
	for name := range due {
		spells[name].told = err == nil
	}
	return err
}

func (o *outages) isOutage(server *catalog.Server, s *spell, now time.Time) bool {
	if s.lostAt.IsZero() || now.Sub(s.noticed) < blip {
		return false
	}
	if !server.Spec.Tunnelled() || now.Sub(o.started) >= redialGrace {
		return true
	}
	came, _ := o.dialled.Load(server.Name)
	first, ok := came.(time.Time)
	return ok && s.lostAt.After(first)
}

func announceHealth(tx *store.Tx, snapshot *catalog.Snapshot, name string, health store.Health, now time.Time) error {
	server := snapshot.Servers[name]
	data := serverData{Server: name, ServerTitle: cmp.Or(server.Spec.Title, name), Reason: health.Reason, Since: health.LostAt}
	for _, agent := range snapshot.UsersOf(server) {
		tools := 0
		for _, t := range server.Tools.All {
			if snapshot.Visible(agent, t) {
				tools++
			}
		}
		if tools > 0 {
			data.Agents = append(data.Agents, affected{agent.Name, cmp.Or(agent.Spec.Title, agent.Name), tools})
		}
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	event := store.ServerOffline
	if health.Online {
		event = store.ServerReturned
	}
	return tx.AnnounceHealth(event, name, string(encoded), now)
}
