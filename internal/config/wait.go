package config

import (
	"strconv"
	"time"

	"toolgate/internal/fault"
)

// ParseWait reads the wait of a request: a duration, or a number of seconds.
func ParseWait(text string, usual time.Duration) (time.Duration, error) {
	if text == "" {
		return usual, nil
	}
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	var wait Duration
	if wait.UnmarshalText([]byte(text)) != nil || wait < 0 {
		return 0, fault.New(fault.Invalid, "wait must be a duration, such as 30s.")
	}
	return wait.Std(), nil
}
