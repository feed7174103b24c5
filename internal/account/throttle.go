package account

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxThrottled bounds the addresses and emails that are remembered.
const maxThrottled = 50_000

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

type throttle struct {
	mu       sync.Mutex
	limiters map[string]*rate.Limiter
}

// attempt spends one guess ahead of the check, so that guesses side by side all
// count. It returns nil if there is none to spend, and else a way to give it back.
func (t *throttle) attempt(email, address string, now time.Time) (forgive func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.limiters == nil {
		t.limiters = map[string]*rate.Limiter{}
	}
	if len(t.limiters) >= maxThrottled {
		maps.DeleteFunc(t.limiters, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(l.Burst()) })
	}
	all := allowances(email, address)
	for _, a := range all {
		if l := t.limiters[a.key]; l == nil && len(t.limiters) >= maxThrottled || l != nil && l.TokensAt(now) < 1 {
			return nil
		}
	}
	var spent []*rate.Reservation
	for _, a := range all {
		if t.limiters[a.key] == nil {
			t.limiters[a.key] = rate.NewLimiter(rate.Every(a.every), a.burst)
		}
		spent = append(spent, t.limiters[a.key].ReserveN(now, 1))
	}
	return func() {
		for _, guess := range spent {
			guess.CancelAt(now)
		}
	}
}
