package stdio

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAFloodOfOutputIsCutButKeepsItsLastWords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		out := newOutput(&log)
		for range 1000 {
			_, _ = out.Write(bytes.Repeat([]byte("x"), 10_000))
		}
		_, _ = out.Write([]byte("last words"))
		out.flush()
		got := log.String()
		if len(got) > outputBurst+2*outputTail || !strings.Contains(got, "left out") || !strings.HasSuffix(got, "last words") {
			t.Errorf("logged %d bytes that end in %q", len(got), got[len(got)-20:])
		}
	})
}
