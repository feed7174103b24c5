package store

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"time"
)

// idLetters has 32 of them, so each stands for five random bits.
const idLetters = "abcdefghijklmnopqrstuvwxyz234567"

// newID returns an unguessable id that sorts by the time given.
func newID(prefix string, at time.Time) string {
	var random [26]byte
	rand.Read(random[:])
	for i, b := range random {
		random[i] = idLetters[b%32]
	}
	return firstID(prefix, at) + string(random[:])
}

// firstID sorts before every id of that time or later, and after all others.
func firstID(prefix string, at time.Time) string {
	var micros [8]byte
	binary.BigEndian.PutUint64(micros[:], uint64(max(at.UnixMicro(), 0)))
	return prefix + hex.EncodeToString(micros[1:])
}

// startOf returns the time that a call's id begins with, or 1970 if it is no such id.
func startOf(id string) time.Time {
	var at int64
	_, _ = fmt.Sscanf(id, callPrefix+"%14x", &at)
	return time.UnixMicro(at).UTC()
}
