package store

import (
	"toolgate/internal/config"
)

// A Config is everything that admins have set, as one transaction saw it.
type Config struct {
	Settings    config.Settings
	Credentials map[string]Credential
	Servers     map[string]Server
	Models      map[string]Model
	Agents      map[string]config.Agent
	Keys        []Key
	Notify      Notify

	// Trials are the throwaway agents, which are no part of any document.
	Trials map[string]config.Agent
}

// Config reads the whole configuration, without the servers' tools.
func (tx *Tx) Config() (c Config, err error) {
	if c.Settings, err = tx.Settings(); err != nil {
		return c, err
	}
	if c.Credentials, err = tx.credentials(); err != nil {
		return c, err
	}
	if c.Servers, err = tx.Servers(); err != nil {
		return c, err
	}
	if c.Models, err = tx.Models(); err != nil {
		return c, err
	}
	if c.Agents, err = tx.agents(); err != nil {
		return c, err
	}
	c.Trials = takeTrials(c.Agents)
	if c.Notify, err = tx.notify(); err != nil {
		return c, err
	}
	c.Keys, err = tx.Keys()
	return c, err
}

// Revision returns the number of the configuration and of every catalog as they stand.
func (tx *Tx) Revision() (int64, error) {
	number, err := tx.count(`SELECT number FROM revision`)
	return int64(number), err
}

// LockConfig keeps out every other edit of the configuration or of a catalog, until the transaction ends.
func (tx *Tx) LockConfig() error { return tx.Lock("configuration") }

// Revise marks the transaction as one that every replica must load.
func (tx *Tx) Revise() error { return tx.exec(`UPDATE revision SET number = number + 1`) }

const settingsProperty = "settings"

// Settings returns the settings as they were put, without defaults.
func (tx *Tx) Settings() (settings config.Settings, err error) {
	err = tx.Property(settingsProperty, &settings)
	return settings, err
}

// PutSettings replaces the settings.
func (tx *Tx) PutSettings(settings config.Settings) error {
	return tx.PutProperty(settingsProperty, settings)
}

// Property reads a value that the installation has just one of. If it was
// never put, into is left alone.
func (tx *Tx) Property(name string, into any) error {
	_, err := first(tx, func(*struct{}) []any { return []any{asJSON{into}} },
		`SELECT value FROM properties WHERE name = $1`, name)
	return err
}

// PutProperty replaces what [Tx.Property] reads.
func (tx *Tx) PutProperty(name string, value any) error {
	return tx.exec(`INSERT INTO properties (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, asJSON{value})
}

func byName[T any](all []T, name func(T) string) map[string]T {
	named := make(map[string]T, len(all))
	for _, one := range all {
		named[name(one)] = one
	}
	return named
}
