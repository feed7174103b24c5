// Package clock waits for time to pass, for no longer than a context lasts.
package clock

import (
	"context"
	"time"
)

// Sleep reports whether ctx has outlasted the pause.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
