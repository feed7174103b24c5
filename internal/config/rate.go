package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxRateCalls bounds the times that one limit has to remember.
const maxRateCalls = 1_000_000

// A Rate is written as 20/hour. The zero Rate is no limit.
type Rate struct {
	Calls int
	Per   string // second, minute, hour or day
}

// Window returns the span in which the calls are counted.
func (r Rate) Window() time.Duration {
	return map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}[r.Per]
}

func (r Rate) String() string { return fmt.Sprintf("%d/%s", r.Calls, r.Per) }

// MarshalText writes the rate as 20/hour.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads 20/hour.
func (r *Rate) UnmarshalText(text []byte) error {
	count, per, _ := strings.Cut(strings.ToLower(string(text)), "/")
	calls, _ := strconv.Atoi(strings.TrimSpace(count))
	if *r = (Rate{Calls: calls, Per: strings.TrimSpace(per)}); calls < 1 || calls > maxRateCalls || r.Window() == 0 {
		return fmt.Errorf("must be 1 to %d calls a second, minute, hour or day, such as 20/hour", maxRateCalls)
	}
	return nil
}
