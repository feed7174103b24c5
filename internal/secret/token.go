package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewToken returns prefix, as it is, and at least 128 random bits as letters
// and digits, which need no quoting anywhere.
func NewToken(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Hash returns the form in which a token is stored and looked up: its SHA-256
// in hex. Tokens are long, so they need no slow hash.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	var text [2 * sha256.Size]byte
	hex.Encode(text[:], sum[:])
	return string(text[:])
}
