// Package account knows who a person is: passwords, sessions and links. What a
// person may do is for package admin to say.
package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/mail"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/semaphore"

	"toolgate/internal/fault"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// SessionLife is how long a sign-in lasts.
	SessionLife = 30 * 24 * time.Hour
	maxSessions = 20 // of one person
	maxEmail    = 254
	idLength    = 12
)

// Accounts signs people in.
type Accounts struct {
	db *store.DB
	// turn lets one password be hashed at a time. That bounds the memory that a
	// flood can take, and has each guess counted before the next is let in.
	turn     *semaphore.Weighted
	throttle throttle
}

// New returns the accounts of a database.
func New(db *store.DB) *Accounts {
	return &Accounts{db: db, turn: semaphore.NewWeighted(1), throttle: throttle{}}
}

// SignIn returns the token of a new session. A wrong email or password is
// [fault.Unauthorized], and too many of them from the address are [fault.Limited].
func (a *Accounts) SignIn(ctx context.Context, email, password, address string) (session string, _ error) {
	user, err := a.verify(ctx, email, password, address)
	if err != nil {
		return "", err
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if err := stillHasPassword(tx, user); err != nil {
			return err
		}
		session, err = startSession(tx, user.ID)
		return err
	})
	return session, err
}

// User returns whose session it is. One that is over is [fault.Unauthorized].
func (a *Accounts) User(ctx context.Context, session string) (store.User, error) {
	user, err := store.Get(ctx, a.db, func(tx *store.Tx) (*store.User, error) { return tx.SessionUser(secret.Hash(session), time.Now()) })
	if err != nil {
		return store.User{}, err
	}
	if user == nil {
		return store.User{}, fault.New(fault.Unauthorized, "Sign in first.")
	}
	return *user, nil
}

// SignOut ends a session.
func (a *Accounts) SignOut(ctx context.Context, session string) error {
	return a.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteSession(secret.Hash(session)) })
}

// ChangePassword ends all of a person's sessions, and returns a new one.
func (a *Accounts) ChangePassword(ctx context.Context, email, old, password, address string) (session string, _ error) {
	user, err := a.verify(ctx, email, old, address)
	if err != nil {
		return "", err
	}
	hash, err := a.HashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		if err := stillHasPassword(tx, user); err != nil {
			return err
		}
		if err := SetPassword(tx, user.ID, hash, user.Email); err != nil {
			return err
		}
		session, err = startSession(tx, user.ID)
		return err
	})
	return session, err
}

func (a *Accounts) verify(ctx context.Context, email, password, address string) (store.User, error) {
	email, _ = CleanEmail(tool.Clip(email, maxEmail+1))
	if err := a.turn.Acquire(ctx, 1); err != nil {
		return store.User{}, err
	}
	defer a.turn.Release(1)
	if a.throttle.exhausted(email, address, time.Now()) {
		return store.User{}, fault.New(fault.Limited, "Too many wrong passwords. Wait a minute and try again.")
	}
	user, err := store.Get(ctx, a.db, func(tx *store.Tx) (*store.User, error) { return tx.User(email) })
	if err != nil {
		return store.User{}, err
	}
	user = cmp.Or(user, new(store.User))
	if right, err := matches(password, user.PasswordHash); err != nil || !right {
		a.throttle.spend(email, address, time.Now())
		return store.User{}, cmp.Or(err, errWrongPassword())
	}
	return *user, nil
}

// stillHasPassword refuses a password that was changed, perhaps to shut someone
// out, while it was being checked.
func stillHasPassword(tx *store.Tx, checked store.User) error {
	if err := tx.LockUsers(); err != nil {
		return err
	}
	if now, err := tx.User(checked.ID); err != nil || now == nil || now.PasswordHash != checked.PasswordHash {
		return cmp.Or(err, errWrongPassword())
	}
	return nil
}

// Add makes an account, in the name of actor.
func Add(tx *store.Tx, email string, role store.Role, passwordHash, actor string) (store.User, error) {
	if taken, err := tx.User(email); err != nil {
		return store.User{}, err
	} else if taken != nil {
		return store.User{}, fault.New(fault.Conflict, "%s has an account already.", email)
	}
	user := store.User{ID: newID("user_"), Email: email, Role: role, PasswordHash: passwordHash, CreatedAt: time.Now().UTC()}
	return user, errors.Join(tx.PutUser(user), tx.DeleteLinksOf(email), tx.Audit(actor, "user.created", email, string(role)))
}

// SetPassword also signs the person out everywhere, and voids their reset link.
func SetPassword(tx *store.Tx, idOrEmail, passwordHash, actor string) error {
	user, err := tx.User(idOrEmail)
	if err != nil || user == nil {
		return cmp.Or(err, errBadLink())
	}
	user.PasswordHash = passwordHash
	return errors.Join(tx.PutUser(*user), tx.DeleteSessions(user.ID), tx.DeleteLinksTo(user.Email),
		tx.Audit(actor, "user.password_set", user.Email, ""))
}

// Emails returns the addresses of everyone who can sign in.
func Emails(tx *store.Tx) (emails []string, _ error) {
	users, err := tx.Users()
	for _, user := range users {
		if user.PasswordHash != "" {
			emails = append(emails, user.Email)
		}
	}
	return emails, err
}

// CleanEmail returns an address in the form that is stored.
func CleanEmail(email string) (string, error) {
	email = strings.ToLower(strings.TrimSpace(email))
	unseen := strings.ContainsFunc(email, func(r rune) bool { return !unicode.IsPrint(r) }) // it would pass for another's
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > maxEmail || unseen {
		return "", fault.At("email", "must be an email address, such as name@example.com")
	}
	return email, nil
}

func startSession(tx *store.Tx, userID string) (string, error) {
	session, now := secret.NewToken("tg_session_"), time.Now()
	return session, tx.AddSession(secret.Hash(session), userID, now, now.Add(SessionLife), maxSessions)
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:idLength]) }

func errWrongPassword() error {
	return fault.New(fault.Unauthorized, "The email or the password is wrong.")
}
