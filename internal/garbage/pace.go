// Package garbage paces Go's collector. Left alone it lets any heap double: a small,
// busy one is then collected many times a second, and a large, idle one is half garbage.
package garbage

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leastRoom is the garbage that may gather however small the heap is.
	leastRoom = 32 << 20
	// spacing is how many seconds of garbage there should be room for.
	spacing = 5
	// The room is between these percentages of the heap. The upper one is Go's own.
	idlePercent, busyPercent = 25, 100
)

// Pace fits the collector to the load until ctx ends, unless GOGC is set.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	// This counts as heap, but nothing touches it, so it is not resident.
	ballast := make([]byte, leastRoom)
	defer runtime.KeepAlive(ballast)
	defer debug.SetGCPercent(busyPercent)

	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	seconds := time.Tick(time.Second)
	for percent, allocated := busyPercent, uint64(0); ; {
		select {
		case <-seconds:
		case <-ctx.Done():
			return
		}
		metrics.Read(heap)
		live, total := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		if fitting := percentFor(live, total-allocated); fitting != percent {
			percent = fitting
			debug.SetGCPercent(percent) // it stops the world for a moment
		}
		allocated = total
	}
}

// percentFor returns GOGC for a heap of live bytes that gains so many a second.
func percentFor(live, gain uint64) int {
	percent := 100 * max(leastRoom, spacing*gain) / max(live, 1)
	return int(min(max(percent, idlePercent), busyPercent)) //nolint:gosec // It has just been bounded.
}
