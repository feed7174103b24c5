package store

import (
	"slices"
)

// ShelfDigests returns the digest of each stored shelf, by server.
func (tx *Tx) ShelfDigests() (map[string]string, error) {
	rows, err := list(tx, func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT server, digest FROM shelves`)
	digests := make(map[string]string, len(rows))
	for _, r := range rows {
		digests[r[0]] = r[1]
	}
	return digests, err
}

// Shelf returns the JSON of what a server last listed beside its tools, or "".
func (tx *Tx) Shelf(server string) (string, error) {
	return scalar[string](tx, `SELECT contents FROM shelves WHERE server = $1`, server)
}

// PutShelf replaces what [Tx.Shelf] returns.
func (tx *Tx) PutShelf(server, digest, contents string) error {
	return tx.exec(`INSERT INTO shelves (server, digest, contents) VALUES ($1, $2, $3)
		ON CONFLICT (server) DO UPDATE SET digest = excluded.digest, contents = excluded.contents`, server, digest, contents)
}

// withdrawShelves takes servers out of every agent's prompts and resources.
func (tx *Tx) withdrawShelves(servers []string) error {
	agents, err := tx.agents()
	if err != nil {
		return err
	}
	gone := byName(servers, func(name string) string { return name })
	named := func(name string) bool { return gone[name] != "" }
	for name, spec := range agents {
		if slices.ContainsFunc(spec.Prompts, named) || slices.ContainsFunc(spec.Resources, named) {
			spec.Prompts, spec.Resources = slices.DeleteFunc(spec.Prompts, named), slices.DeleteFunc(spec.Resources, named)
			if err := tx.PutAgent(name, spec); err != nil {
				return err
			}
		}
	}
	return nil
}

// Interests are what a legacy MCP session has asked to be told of.
type Interests struct {
	// LogLevel is the least that it wants, or "" for no messages.
	LogLevel string
	// URIs are the resources that it subscribed to, as it named them.
	URIs []string
}

// Interests returns none for a session that has asked for nothing.
func (tx *Tx) Interests(agent, session string) (in Interests, _ error) {
	_, err := first(tx, func(*struct{}) []any { return []any{&in.LogLevel, asJSON{&in.URIs}} },
		`SELECT log_level, uris FROM interests WHERE agent = $1 AND session = $2`, agent, session)
	return in, err
}

// PutInterests replaces a session's interests, which end with it.
func (tx *Tx) PutInterests(agent, session string, in Interests) error {
	return tx.exec(`INSERT INTO interests (agent, session, log_level, uris) VALUES ($1, $2, $3, $4)
		ON CONFLICT (agent, session) DO UPDATE SET log_level = excluded.log_level, uris = excluded.uris`,
		agent, session, in.LogLevel, asJSON{in.URIs})
}
