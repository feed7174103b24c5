package stdio

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"toolgate/internal/mcpwire"
)

func missingCommand(started func()) Options {
	return Options{
		Command: func() ([]string, error) { started(); return []string{"no-such-mcp-server"}, nil },
		Output:  io.Discard, Log: slog.New(slog.DiscardHandler),
	}
}

func TestAMissingCommandIsNamedAndRetriedWithBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pauses []string
		last := time.Now()
		s := NewSupervisor(missingCommand(func() {
			pauses, last = append(pauses, time.Since(last).String()), time.Now()
		}))
		ctx, cancel := context.WithTimeout(t.Context(), 35*time.Second)
		defer cancel()
		ran := make(chan error)
		go func() { ran <- s.Run(ctx) }()

		_, down := s.Acquire(ctx)
		if down.Verdict() != mcpwire.NotRun || !strings.Contains(down.Message, `"no-such-mcp-server" was not found`) {
			t.Errorf("a caller was told %v", down)
		}
		if err := <-ran; err != nil {
			t.Error(err)
		}
		if want := strings.Fields("0s 200ms 400ms 800ms 1.6s 3.2s 6.4s 10s 10s"); !slices.Equal(pauses, want) {
			t.Errorf("paused %v, want %v", pauses, want)
		}
	})
}

func TestMustStartMakesTheFirstFailureFinal(t *testing.T) {
	options := missingCommand(func() {})
	options.MustStart = true
	if err := NewSupervisor(options).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "was not found") {
		t.Errorf("got %v", err)
	}
}
