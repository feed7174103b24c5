package clock

import (
	"math"
	"sync"
	"time"
)

// Never is the pause of work that runs only when it is asked for.
const Never time.Duration = math.MaxInt64

// A Chore runs one piece of work, never twice at once, and holds no goroutine in between:
// thousands of idle servers and links would each keep a stack. The zero value is stopped.
type Chore struct {
	underWay sync.WaitGroup

	mu      sync.Mutex
	timer   *time.Timer // nil while it is stopped
	work    func(asked bool) time.Duration
	running bool
	asked   bool
}

// Start runs work after the first pause, and again after each pause that it
// returns, until [Chore.Stop]. The work is told whether it was asked for.
func (c *Chore) Start(first time.Duration, work func(asked bool) (pause time.Duration)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.work, c.timer = work, time.AfterFunc(Never, c.run)
	c.scheduleLocked(first)
}

// Ask has the work run at once, or as soon as it can. It never blocks, and
// those who ask before a run begins share that run.
func (c *Chore) Ask() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked = true
	c.scheduleLocked(0)
}

// Stop waits for the run that is under way, and lets no more begin.
func (c *Chore) Stop() {
	c.mu.Lock()
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	c.mu.Unlock()
	c.underWay.Wait()
}

func (c *Chore) run() {
	c.mu.Lock()
	if c.timer == nil || c.running {
		c.mu.Unlock()
		return
	}
	work, asked := c.work, c.asked
	c.running, c.asked = true, false
	c.underWay.Add(1)
	defer c.underWay.Done()
	c.mu.Unlock()

	pause := work(asked)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = false
	c.scheduleLocked(pause)
}

func (c *Chore) scheduleLocked(pause time.Duration) {
	if c.asked {
		pause = 0
	}
	if c.timer != nil && !c.running {
		c.timer.Reset(pause)
	}
}
