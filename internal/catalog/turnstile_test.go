package catalog

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// probed stands for a server that answers a probe after a time.
type probed struct {
	tool.Source
	after time.Duration
}

func (p probed) Probe(ctx context.Context) error {
	select {
	case <-time.After(p.after):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestTunnelsAreProbedInTurnButNoCallWaitsForThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var source probed
		c := New(Options{Logger: slog.New(slog.DiscardHandler), NewSource: func(Endpoint, func()) (tool.Source, error) { return source, nil }})
		tunnels := func(count int, after time.Duration) (all []*Connection) {
			source.after = after
			for range count {
				conn, _ := c.newConnection(Endpoint{Tunnelled: true}, store.Health{})
				all = append(all, conn)
			}
			return all
		}
		var probing sync.WaitGroup
		rush := func(all []*Connection) {
			probing.Wait()
			for _, conn := range all {
				probing.Go(func() { _, _ = conn.probeInTurn(t.Context()) })
			}
			synctest.Wait()
		}
		healthy := tunnels(1, time.Millisecond)[0]
		waits := func(when string, want time.Duration) {
			t.Helper()
			asked := time.Now()
			if began, err := healthy.probeInTurn(t.Context()); err != nil || began.Sub(asked) != want {
				t.Errorf("%s its probe began after %v, want %v; it ended with %v", when, began.Sub(asked), want, err)
			}
		}

		const rounds = 30 // so long that a timeout which counted the wait would run out
		rush(tunnels(rounds*probesAtOnce, longestTurn/2))
		waits("behind a crowd", rounds*longestTurn/2)

		silent := tunnels(probesAtOnce, time.Hour)
		rush(silent)
		waits("behind silent servers", longestTurn)
		rush(silent)
		waits("beside those that were silent before", 0)

		rush(tunnels(2*probesAtOnce, longestTurn))
		healthy.health.beginProbe()
		go healthy.Available(t.Context())
		waits("for a call", 0)
		probing.Wait()
	})
}
