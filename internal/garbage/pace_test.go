package garbage

import "testing"

func TestOnlyALargeAndIdleHeapIsKeptTight(t *testing.T) {
	const MiB = 1 << 20
	for _, c := range []struct {
		heap       string
		live, gain uint64
		want       int
	}{
		{"not yet collected", 0, 0, 100},
		{"small and idle", 40 * MiB, 0, 80},
		{"small and busy", 40 * MiB, 80 * MiB, 100},
		{"large and idle", 400 * MiB, 2 * MiB, 25},
		{"large and in use", 400 * MiB, 40 * MiB, 50},
		{"large and busy", 400 * MiB, 500 * MiB, 100},
	} {
		if got := percentFor(c.live, c.gain); got != c.want {
			t.Errorf("a heap that is %s gets GOGC=%d, want %d", c.heap, got, c.want)
		}
	}
}
