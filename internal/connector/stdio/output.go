package stdio

import (
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A child that prints in a loop must not fill the disk through our log.
	outputBurst     = 256 << 10
	outputPerSecond = 32 << 10
	// outputTail is kept of what was left out, since last words explain a crash.
	outputTail = 8 << 10
)

// An output copies what a child prints to our own log, up to a rate.
type output struct {
	mu      sync.Mutex
	to      io.Writer
	budget  *rate.Limiter
	skipped int
	tail    []byte
}

func newOutput(to io.Writer) *output {
	return &output{to: to, budget: rate.NewLimiter(outputPerSecond, outputBurst)}
}

// Write never fails, so that the child's pipe is always drained.
func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.budget.AllowN(time.Now(), len(o.tail)+len(data)) {
		o.flushLocked()
		_, _ = o.to.Write(data)
		return len(data), nil
	}
	o.tail = append(o.tail, data[max(0, len(data)-outputTail):]...)
	o.skipped += len(data)
	o.tail = o.tail[max(0, len(o.tail)-outputTail):]
	return len(data), nil
}

// flush writes the end of what was held back.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flushLocked()
}

func (o *output) flushLocked() {
	if lost := o.skipped - len(o.tail); lost > 0 {
		_, _ = fmt.Fprintf(o.to, "\n[toolgate left out %d bytes of the server's output]\n", lost)
	}
	if len(o.tail) > 0 {
		_, _ = o.to.Write(o.tail)
	}
	o.skipped, o.tail = 0, nil
}
