package store

import "time"

// The events that people are told of.
const (
	CallWaits      = "call.pending"
	ServerOffline  = "server.offline"
	ServerReturned = "server.online"
)

// Announce stores a notice with the change that it tells of, so that neither
// exists without the other. subject is a call's id or a server's name.
func (tx *Tx) Announce(event, subject string, at time.Time) error {
	return tx.exec(`INSERT INTO notices (id, target, event, subject, at, due_at) VALUES ($1, '', $2, $3, $4, $4)`,
		newID("notice_", at), event, subject, micros(at))
}
