package catalog

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAProbeWaitsForAPlaceButNotForSilentServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, began := newTurnstile(), time.Now()
		var leave func()
		for range probesAtOnce {
			leave = gate.enter(t.Context())
		}
		leave()
		if gate.enter(t.Context()); time.Since(began) != 0 {
			t.Errorf("a place that was left came after %v", time.Since(began))
		}
		if gate.enter(t.Context()); time.Since(began) != longestTurn {
			t.Errorf("a place among silent probes came after %v, want %v", time.Since(began), longestTurn)
		}
	})
}
