package store

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// newID returns an unguessable id that sorts by the time given.
func newID(prefix string, at time.Time) string {
	return firstID(prefix, at) + strings.ToLower(rand.Text())
}

// firstID sorts before every id of that time or later, and after all others.
func firstID(prefix string, at time.Time) string {
	return fmt.Sprintf("%s%014x", prefix, max(at.UnixMicro(), 0))
}

// startOf returns the time that a call's id begins with, or 1970 if it is no such id.
func startOf(id string) time.Time {
	var at int64
	_, _ = fmt.Sscanf(id, callPrefix+"%14x", &at)
	return time.UnixMicro(at).UTC()
}
