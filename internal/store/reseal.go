package store

import (
	"context"
	"errors"
	"slices"

	"github.com/pressly/goose/v3"
)

const (
	fingerprintProperty = "secret_key"
	appliedProperty     = "applied_config"
)

// Secrets are all that depends on the secret key.
type Secrets struct {
	// Fingerprint is the key's. It is empty until one key has opened them all.
	Fingerprint string
	Values      []Sealed
}

// A SealedKind says what a sealed value is.
type SealedKind int

// The kinds of sealed value.
const (
	SealedCredential SealedKind = iota
	SealedWebhooks
	SealedApprovalsBot
	// SealedDigest is of the file that `serve --config` last applied. It is no
	// secret to lose: the file is then applied again.
	SealedDigest
	// SealedBotToken is of an agent's Telegram bot.
	SealedBotToken
	// SealedSignIn is what a server's oauth credential has gained by sign-in.
	SealedSignIn
)

// A Sealed is one encrypted value, with the label that it was sealed under.
type Sealed struct {
	Kind  SealedKind
	Label string
	Value []byte
	// Vital marks a server's credential, without which no gateway starts.
	Vital bool
}

// Secrets finds every sealed value. It also reads the schemas of older releases.
func (tx *Tx) Secrets() (s Secrets, err error) {
	s.Values, err = list(tx, func(v *Sealed) []any { return []any{&v.Label, &v.Value, &v.Vital} },
		`SELECT name, secret, EXISTS (SELECT 1 FROM servers WHERE credential = credentials.name) FROM credentials ORDER BY name`)
	if err != nil {
		return s, err
	}
	notify, err := tx.notify()
	if err != nil {
		return s, err
	}
	if len(notify.Webhooks) > 0 {
		s.Values = append(s.Values, Sealed{Kind: SealedWebhooks, Label: "notify.webhooks", Value: notify.Webhooks})
	}
	if bot := notify.Telegram; bot != nil {
		s.Values = append(s.Values, Sealed{Kind: SealedApprovalsBot, Label: ApprovalsBotLabel, Value: bot.Token})
	}
	var digest []byte
	if err := tx.Property(appliedProperty, &digest); err != nil {
		return s, err
	}
	if len(digest) > 0 {
		s.Values = append(s.Values, Sealed{Kind: SealedDigest, Label: appliedProperty, Value: digest})
	}
	bots, err := tx.sealedBots()
	if err != nil {
		return s, err
	}
	signIns, err := tx.sealedSignIns()
	if err != nil {
		return s, err
	}
	s.Values = slices.Concat(s.Values, bots, signIns)
	s.Fingerprint, err = tx.KeyFingerprint()
	return s, err
}

// lacksTable reports whether a SQLite file is of a release from before the table.
func (tx *Tx) lacksTable(name string) (bool, error) {
	if tx.db.dialect == goose.DialectPostgres {
		return false, nil
	}
	tables, err := tx.count(`SELECT COUNT(*) FROM sqlite_schema WHERE name = $1`, name)
	return tables == 0, err
}

// KeyFingerprint returns that of [Secrets].
func (tx *Tx) KeyFingerprint() (fingerprint string, err error) {
	err = tx.Property(fingerprintProperty, &fingerprint)
	return fingerprint, err
}

// PutSecrets records the fingerprint, and puts each value back where [Tx.Secrets] found it.
func (tx *Tx) PutSecrets(s Secrets) error {
	for _, sealed := range s.Values {
		if err := tx.putSealed(sealed); err != nil {
			return err
		}
	}
	return tx.PutProperty(fingerprintProperty, s.Fingerprint)
}

func (tx *Tx) putSealed(s Sealed) error {
	switch s.Kind {
	case SealedWebhooks:
		notify, err := tx.notify()
		if err != nil {
			return err
		}
		notify.Webhooks = s.Value
		return tx.PutNotify(notify)
	case SealedApprovalsBot:
		return tx.resealApprovalsBot(s.Value)
	case SealedDigest:
		return tx.PutProperty(appliedProperty, s.Value)
	case SealedBotToken:
		return tx.resealBot(s)
	case SealedSignIn:
		return tx.resealSignIn(s)
	default:
		return tx.exec(`UPDATE credentials SET secret = $2 WHERE name = $1`, s.Label, s.Value)
	}
}

// Scrub rewrites a SQLite database, so that nothing deleted or replaced stays
// in its free pages or its write-ahead log.
func (db *DB) Scrub(ctx context.Context) error {
	if db.dialect != goose.DialectSQLite3 {
		return errors.ErrUnsupported
	}
	if _, err := db.writer.ExecContext(ctx, `VACUUM`); err != nil {
		return err
	}
	var busy bool
	if err := db.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil {
		return err
	}
	if busy {
		return errors.New("another program is reading the database")
	}
	return nil
}
