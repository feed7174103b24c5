package store

import (
	"time"

	"toolgate/internal/config"
)

// A Server is a server's spec and its state.
type Server struct {
	Name     string
	Spec     config.Server
	Disabled bool
	Health   Health
	// ToolsVersion differs whenever [Tx.Tools] would.
	ToolsVersion int64
}

// Health is whether a server answered when it was last asked.
type Health struct {
	Online bool
	Reason string
	// LostAt is zero for a server that is online, or never was.
	LostAt time.Time
}

const serverRows = `SELECT name, spec, disabled, online, reason, lost_at, tools_version FROM servers`

func (s *Server) columns() []any {
	return []any{&s.Name, asJSON{&s.Spec}, &s.Disabled, &s.Health.Online, &s.Health.Reason, (*micros)(&s.Health.LostAt), &s.ToolsVersion}
}

// Servers returns every server by its name.
func (tx *Tx) Servers() (map[string]Server, error) {
	all, err := list(tx, (*Server).columns, serverRows)
	return byName(all, func(s Server) string { return s.Name }), err
}

// Server returns nil if there is none of that name.
func (tx *Tx) Server(name string) (*Server, error) {
	return first(tx, (*Server).columns, serverRows+` WHERE name = $1`, name)
}

// PutServer creates a server or replaces its spec, and leaves its state alone.
// A token in the spec is dropped: it belongs among the keys.
func (tx *Tx) PutServer(name string, spec config.Server) error {
	spec.Token = ""
	return tx.exec(`INSERT INTO servers (name, spec, credential) VALUES ($1, $2, NULLIF($3, ''))
		ON CONFLICT (name) DO UPDATE SET spec = excluded.spec, credential = excluded.credential`,
		name, asJSON{spec}, spec.Credential)
}

// SetDisabled pauses or resumes a server.
func (tx *Tx) SetDisabled(server string, disabled bool) error {
	return tx.exec(`UPDATE servers SET disabled = $2 WHERE name = $1`, server, disabled)
}

// SetHealth records a server's health, for the next start.
func (tx *Tx) SetHealth(server string, h Health) error {
	return tx.exec(`UPDATE servers SET online = $2, reason = $3, lost_at = $4 WHERE name = $1`,
		server, h.Online, h.Reason, micros(h.LostAt))
}

// Healths returns what [Tx.SetHealth] last recorded of some servers or, given nil,
// of all. It is for replicas, and so for PostgreSQL.
func (tx *Tx) Healths(servers []string) (map[string]Health, error) {
	var q query
	if servers != nil {
		q.and("name = ANY(" + q.arg(servers) + ")")
	}
	all, err := list(tx, func(s *Server) []any {
		return []any{&s.Name, &s.Health.Online, &s.Health.Reason, (*micros)(&s.Health.LostAt)}
	},
		`SELECT name, online, reason, lost_at FROM servers`+q.where(), q.args...)
	healths := make(map[string]Health, len(all))
	for _, s := range all {
		healths[s.Name] = s.Health
	}
	return healths, err
}

// DeleteServers removes servers with their tools, grants, tokens and counts, so
// that a later server of such a name inherits nothing. Their calls stay in the log.
// It reads every agent, so give it all of them at once.
func (tx *Tx) DeleteServers(names ...string) error {
	if err := tx.withdrawShelves(names); err != nil {
		return err
	}
	for _, name := range names {
		for _, kind := range []KeyKind{ConnectorKey, SyncKey} {
			if err := tx.deleteLiveKeys(kind, name); err != nil {
				return err
			}
		}
		if err := tx.exec(`DELETE FROM call_counts WHERE server = $1`, name); err != nil {
			return err
		}
		if err := tx.exec(`DELETE FROM servers WHERE name = $1`, name); err != nil {
			return err
		}
	}
	return nil
}
