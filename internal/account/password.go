package account

import (
	"context"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"toolgate/internal/fault"
)

// The length of a password, in characters.
const (
	MinPassword = 10
	maxPassword = 256
)

// HashPassword checks a new password and returns its hash.
func (a *Accounts) HashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > maxPassword {
		return "", fault.At("password", "must have from %d to %d characters", MinPassword, maxPassword)
	}
	if err := a.turn.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer a.turn.Release(1)
	return hashOf(password)
}

// hashOf takes OWASP's least costly choice for Argon2id, which a small server can afford.
func hashOf(password string) (string, error) {
	return argon2id.CreateHash(typed(password), &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32})
}

// matches takes as long without a hash as with one, so that the time does not
// tell who has an account.
func matches(password, hash string) (bool, error) {
	if hash == "" {
		_, err := hashOf(password)
		return false, err
	}
	return argon2id.ComparePasswordAndHash(typed(password), hash)
}

// typed makes й the same password whichever way a keyboard composes it.
func typed(password string) string { return norm.NFC.String(password) }
