package store

import "toolgate/internal/config"

// A Credential is stored with its secret sealed, apart from the rest.
type Credential struct {
	Name   string
	Spec   config.Credential
	Sealed []byte
}

const credentialRows = `SELECT name, spec, secret FROM credentials`

func (c *Credential) columns() []any { return []any{&c.Name, asJSON{&c.Spec}, &c.Sealed} }

func (tx *Tx) credentials() (map[string]Credential, error) {
	all, err := list(tx, (*Credential).columns, credentialRows)
	return byName(all, func(c Credential) string { return c.Name }), err
}

// Credential returns nil if there is none of that name.
func (tx *Tx) Credential(name string) (*Credential, error) {
	return first(tx, (*Credential).columns, credentialRows+` WHERE name = $1`, name)
}

// PutCredential creates or replaces a credential. A secret in its spec is dropped.
func (tx *Tx) PutCredential(c Credential) error {
	return tx.exec(`INSERT INTO credentials (name, spec, secret) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET spec = excluded.spec, secret = excluded.secret`,
		c.Name, asJSON{c.Spec.WithSecret(nil)}, c.Sealed)
}

// DeleteCredential fails while a server or a model uses the credential.
func (tx *Tx) DeleteCredential(name string) error {
	return tx.exec(`DELETE FROM credentials WHERE name = $1`, name)
}
