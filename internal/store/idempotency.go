package store

import "time"

// An IdempotencyKey ties a caller's own key to the call that it first stood for.
type IdempotencyKey struct {
	Agent, Key string
	// Fingerprint is of the tool and its final arguments.
	Fingerprint string
	CallID      string
}

// IdempotencyKey returns nil if the agent has not used the key since a time.
func (tx *Tx) IdempotencyKey(agent, key string, since time.Time) (*IdempotencyKey, error) {
	return first(tx, func(k *IdempotencyKey) []any { return []any{&k.Agent, &k.Key, &k.Fingerprint, &k.CallID} },
		`SELECT agent, key, fingerprint, call_id FROM idempotency_keys WHERE agent = $1 AND key = $2 AND stored_at >= $3`, agent, key, micros(since))
}

// PutIdempotencyKey ties a key to a call, in place of one that is too old to count.
func (tx *Tx) PutIdempotencyKey(k IdempotencyKey, at time.Time) error {
	return tx.exec(`INSERT INTO idempotency_keys (agent, key, fingerprint, call_id, stored_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (agent, key) DO UPDATE SET fingerprint = excluded.fingerprint, call_id = excluded.call_id, stored_at = excluded.stored_at`,
		k.Agent, k.Key, k.Fingerprint, k.CallID, micros(at))
}

// FreeIdempotencyKeys lets the keys of a call that never left be tried again.
func (tx *Tx) FreeIdempotencyKeys(callID string) error {
	return tx.exec(`DELETE FROM idempotency_keys WHERE call_id = $1`, callID)
}

// DeleteOldIdempotencyKeys deletes about limit keys from before a time, and returns how many.
func (tx *Tx) DeleteOldIdempotencyKeys(before time.Time, limit int) (int, error) {
	return tx.change(`DELETE FROM idempotency_keys WHERE stored_at IN
		(SELECT stored_at FROM idempotency_keys WHERE stored_at < $1 LIMIT $2)`, micros(before), limit)
}
