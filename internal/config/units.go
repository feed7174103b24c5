package config

import "time"

// A Duration is written as 500ms, 60s, 24h or 30d.
type Duration time.Duration

// Std returns the duration as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// A Size is a number of bytes, written as 512B, 64KiB or 4MiB.
type Size int

// Units of size.
const (
	KiB Size = 1 << 10
	MiB Size = 1 << 20
)
