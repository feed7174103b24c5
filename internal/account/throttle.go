package account

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// sweepFrom is how many allowances are remembered before the whole ones are
// forgotten. Each takes a hash to make, so far fewer are ever short at once.
const sweepFrom = 50_000

// An allowance is how many wrong passwords may come at once, and how often after that.
type allowance struct {
	key   string
	burst int
	every time.Duration
}

// allowances stop one guesser soon, and many guessers or many accounts later,
// so that a stranger cannot easily lock a person out.
func allowances(email, address string) []allowance {
	return []allowance{
		{"pair " + address + " " + email, 5, time.Minute},
		{"address " + address, 30, 10 * time.Second},
		{"email " + email, 30, 10 * time.Second},
	}
}

// A throttle counts wrong passwords. It is for one goroutine at a time.
type throttle map[string]*rate.Limiter

func (t throttle) exhausted(email, address string, now time.Time) bool {
	return slices.ContainsFunc(allowances(email, address), func(a allowance) bool { return t[a.key] != nil && t[a.key].TokensAt(now) < 1 })
}

func (t throttle) spend(email, address string, now time.Time) {
	if len(t) >= sweepFrom {
		maps.DeleteFunc(t, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(l.Burst()) })
	}
	for _, a := range allowances(email, address) {
		if t[a.key] == nil {
			t[a.key] = rate.NewLimiter(rate.Every(a.every), a.burst)
		}
		t[a.key].AllowN(now, 1)
	}
}
