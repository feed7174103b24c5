package store

import (
	"slices"
	"time"
)

// A Role is how much a person, or an admin key, may do.
type Role string

// The roles. Each may do all that those after it may.
const (
	// Owner may also manage other owners.
	Owner Role = "owner"
	// Admin manages servers, agents, keys and people.
	Admin Role = "admin"
	// Operator decides on calls, and sees agents' skills in human words.
	Operator Role = "operator"
)

// Roles lists them from the highest down.
func Roles() []Role { return []Role{Owner, Admin, Operator} }

// AtLeast reports whether r may do what least may. An unknown role may do nothing.
func (r Role) AtLeast(least Role) bool {
	rank := slices.Index(Roles(), r)
	return rank >= 0 && rank <= slices.Index(Roles(), least)
}

// A User is a person who signs in to the console.
type User struct {
	ID, Email    string
	Role         Role
	PasswordHash string
	CreatedAt    time.Time
}

const userColumns = `id, email, role, password, created_at`

func (u *User) columns() []any {
	return []any{&u.ID, &u.Email, &u.Role, &u.PasswordHash, (*micros)(&u.CreatedAt)}
}

// LockUsers goes before any change of people, or of what they answer for, that rests on reading them.
func (tx *Tx) LockUsers() error { return tx.Lock("users") }

// Users returns everyone, by email.
func (tx *Tx) Users() ([]User, error) {
	return list(tx, (*User).columns, `SELECT `+userColumns+` FROM users ORDER BY email`)
}

// User returns nil if nobody has that id or that email.
func (tx *Tx) User(idOrEmail string) (*User, error) {
	return first(tx, (*User).columns, `SELECT `+userColumns+` FROM users WHERE id = $1 OR email = $1`, idOrEmail)
}

// PutUser adds a user, or replaces the role and the password of one.
func (tx *Tx) PutUser(u User) error {
	return tx.exec(`INSERT INTO users (`+userColumns+`) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET role = excluded.role, password = excluded.password`, u.columns()...)
}

// DeleteUser also ends the user's sessions.
func (tx *Tx) DeleteUser(id string) error { return tx.exec(`DELETE FROM users WHERE id = $1`, id) }

// AddSession stores a session, and forgets those that are over or past a user's newest few.
func (tx *Tx) AddSession(hash, userID string, now, expires time.Time, keep int) error {
	err := tx.exec(`INSERT INTO sessions (hash, user_id, expires_at) VALUES ($1, $2, $3)`, hash, userID, micros(expires))
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM sessions WHERE expires_at <= $1 OR user_id = $2 AND hash NOT IN
		(SELECT hash FROM sessions WHERE user_id = $2 ORDER BY expires_at DESC LIMIT $3)`, micros(now), userID, keep)
}

// SessionUser returns nil if there is no such session, or it is over.
func (tx *Tx) SessionUser(hash string, now time.Time) (*User, error) {
	return first(tx, (*User).columns, `SELECT `+userColumns+` FROM users JOIN sessions ON user_id = id
		WHERE hash = $1 AND expires_at > $2`, hash, micros(now))
}

// DeleteSession ends one session.
func (tx *Tx) DeleteSession(hash string) error {
	return tx.exec(`DELETE FROM sessions WHERE hash = $1`, hash)
}

// DeleteSessions signs a user out everywhere.
func (tx *Tx) DeleteSessions(userID string) error {
	return tx.exec(`DELETE FROM sessions WHERE user_id = $1`, userID)
}
