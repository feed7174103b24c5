package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Duration is written as 500ms, 60s, 24h or 30d.
type Duration time.Duration

const day = Duration(24 * time.Hour)

// Std returns the duration as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String writes the duration in the largest unit that holds it exactly.
func (d Duration) String() string {
	if d == 0 {
		return "0s"
	}
	return inLargestUnit(int64(d), []unit{
		{"d", int64(day)}, {"h", int64(time.Hour)}, {"m", int64(time.Minute)}, {"s", int64(time.Second)},
		{"ms", int64(time.Millisecond)}, {"us", int64(time.Microsecond)}, {"ns", 1},
	})
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads Go's durations, which whole days may precede: 1d12h.
func (d *Duration) UnmarshalText(text []byte) error {
	malformed := errors.New("must be a duration with its unit, such as 500ms, 60s, 5m, 24h or 30d")
	days, rest, hasDays := strings.Cut(string(text), "d")
	switch {
	case !hasDays:
		days, rest = "0", days
	case rest == "":
		rest = "0"
	}
	count, err := strconv.ParseUint(days, 10, 63)
	if err != nil {
		return malformed
	}
	part, err := time.ParseDuration(rest)
	switch {
	case err != nil:
		return malformed
	case part < 0:
		return errors.New("must not be negative")
	case Duration(count) > (math.MaxInt64-Duration(part))/day:
		return errors.New("is too long a duration")
	}
	*d = Duration(count)*day + Duration(part)
	return nil
}

// A Size is a number of bytes, written as 512B, 64KiB or 4MiB.
type Size int

// Units of size.
const (
	KiB Size = 1 << 10
	MiB Size = 1 << 20
	GiB Size = 1 << 30
)

func sizeUnits() []unit {
	return []unit{{"GiB", int64(GiB)}, {"MiB", int64(MiB)}, {"KiB", int64(KiB)}, {"B", 1}}
}

// String writes the size in the largest unit that holds it exactly.
func (s Size) String() string {
	if s == 0 {
		return "0B"
	}
	return inLargestUnit(int64(s), sizeUnits())
}

// MarshalText implements [encoding.TextMarshaler].
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText refuses KB and MB, which mean different sizes to different people.
func (s *Size) UnmarshalText(text []byte) error {
	for _, u := range sizeUnits() {
		digits, hasUnit := strings.CutSuffix(string(text), u.name)
		count, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 63)
		if !hasUnit || err != nil {
			continue
		}
		if int64(count) > math.MaxInt/u.size {
			return errors.New("is too large a size")
		}
		*s = Size(count) * Size(u.size)
		return nil
	}
	return errors.New("must be a whole number of B, KiB, MiB or GiB, such as 512B, 64KiB or 4MiB")
}

type unit struct {
	name string
	size int64
}

// inLargestUnit takes units from the largest down to 1.
func inLargestUnit(n int64, units []unit) string {
	for n%units[0].size != 0 {
		units = units[1:]
	}
	return strconv.FormatInt(n/units[0].size, 10) + units[0].name
}
