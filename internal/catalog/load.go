package catalog

import (
	"fmt"
	"maps"
	"reflect"
	"sync"

	"toolgate/internal/config"
	"toolgate/internal/store"
)

// load makes a snapshot of what the database holds.
func (c *Catalog) load(tx *store.Tx, previous *Snapshot) (*Snapshot, error) {
	stored, err := tx.Config()
	if err != nil {
		return nil, err
	}
	s := &Snapshot{
		Settings:     stored.Settings,
		Servers:      make(map[string]*Server, len(stored.Servers)),
		Models:       make(map[string]*Model, len(stored.Models)),
		Agents:       make(map[string]*Agent, len(stored.Agents)),
		keys:         make(map[string]store.Key, len(stored.Keys)),
		functions:    make(map[string]*Tool, len(previous.functions)),
		specs:        map[string]config.Agent{},
		translations: new(sync.Map),
		replaced:     make(chan struct{}),
	}
	s.Settings.Limits = s.Settings.Limits.WithDefaults()
	if s.revision, err = tx.Revision(); err != nil {
		return nil, err
	}
	if s.Location, err = s.Settings.Location(); err != nil {
		return nil, err
	}
	for name, row := range stored.Servers {
		server, err := c.loadServer(tx, row, stored.Credentials[row.Spec.Credential], previous.Servers[name])
		if err != nil {
			return nil, fmt.Errorf("server %s: %w", name, err)
		}
		s.Servers[name] = server
	}
	s.Connected = maps.Clone(s.Servers)
	for name, connection := range c.builtIn {
		s.addBuiltIn(name, connection, "")
	}
	for _, server := range s.Servers {
		for _, t := range server.Tools.All {
			s.functions[t.Function] = t
		}
	}
	for name, row := range stored.Models {
		if s.Models[name], err = c.loadModel(row, stored.Credentials[row.Spec.Credential], previous.Models[name]); err != nil {
			return nil, fmt.Errorf("model %s: %w", name, err)
		}
	}
	for name, spec := range stored.Agents {
		s.Agents[name] = s.newAgent(name, spec)
	}
	s.Permanent = maps.Clone(s.Agents)
	for name, spec := range stored.Trials {
		s.Agents[name] = s.newAgent(name, spec)
	}
	if err := s.loadShelves(tx, previous); err != nil {
		return nil, fmt.Errorf("prompts and resources: %w", err)
	}
	s.giveAccess()
	s.users = sync.OnceValue(s.findUsers)
	for _, key := range append(stored.Keys, c.options.Keys...) {
		if key.Live() || key.Lapsed() {
			s.keys[key.Hash] = key
		}
	}
	return s, nil
}

// loadServer reuses what has not changed: the parsed tools, and the connection
// with its sessions and its health.
func (c *Catalog) loadServer(tx *store.Tx, row store.Server, credential store.Credential, previous *Server) (*Server, error) {
	server := &Server{Name: row.Name, Spec: row.Spec, Disabled: row.Disabled, only: setOf(row.Spec.Only)}
	if previous != nil && previous.Tools.AreOf(row) && maps.Equal(previous.Tools.wording, row.Spec.Wording) {
		server.Tools = previous.Tools
	} else {
		tools, err := tx.Tools(row.Name)
		if err != nil {
			return nil, err
		}
		server.Tools = newTools(row, tools)
	}

	endpoint := Endpoint{
		Server: row.Name, Kind: row.Spec.Kind, URL: row.Spec.URL, Tunnelled: row.Spec.Tunnelled(), Sampling: row.Spec.Sampling,
		Headers: row.Spec.Headers, Health: row.Spec.Health, Tools: row.Spec.Tools, CredentialName: row.Spec.Credential,
	}
	var err error
	if endpoint.Credential, err = c.unseal(credential); err != nil {
		return nil, err
	}
	if previous != nil && previous.Disabled == row.Disabled && reflect.DeepEqual(previous.Connection.endpoint, endpoint) {
		server.Connection = previous.Connection
		return server, nil
	}
	last := row.Health
	if previous != nil {
		last = previous.Connection.Health().Health
	}
	server.Connection, err = c.newConnection(endpoint, last)
	server.Connection.health.saved = row.Health
	server.Connection.discovery.shelving = newShelving()
	return server, err
}

// unseal returns a credential with its secret. The zero value stands for none.
func (c *Catalog) unseal(stored store.Credential) (config.Credential, error) {
	if stored.Name == "" {
		return config.Credential{}, nil
	}
	plain, err := c.options.Box.Open(stored.Sealed, stored.Name)
	if err != nil {
		return config.Credential{}, fmt.Errorf("credential %s: %w", stored.Name, err)
	}
	return stored.Spec.WithSecret(new(string(plain))), nil
}
