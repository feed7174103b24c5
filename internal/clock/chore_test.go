package clock_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"toolgate/internal/clock"
)

func TestAChoreRunsWhenDueOrAskedAndNeverTwiceAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock.Chore
		var runs []string
		began := time.Now()
		until := func(second int) { time.Sleep(time.Duration(second)*time.Second - time.Since(began)) }
		work := func(asked bool) time.Duration {
			runs = append(runs, fmt.Sprint(time.Since(began), " ", asked))
			time.Sleep(2 * time.Second)
			return 10 * time.Second
		}

		c.Start(time.Second, work)
		until(14) // during its second run
		c.Ask()
		c.Ask()
		until(20)
		c.Ask()
		until(21)
		if c.Stop(); time.Since(began) != 22*time.Second {
			t.Errorf("it stopped at %v, and not with the end of its run", time.Since(began))
		}
		c.Ask()
		until(60)
		c.Start(clock.Never, work)
		until(63)
		c.Stop()
		until(100)

		if want := []string{"1s false", "13s false", "15s true", "20s true", "1m0s true"}; !slices.Equal(runs, want) {
			t.Errorf("it ran at %q, want %q", runs, want)
		}
	})
}
