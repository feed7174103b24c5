package stdio

import (
	"cmp"
	"fmt"
	"time"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

const (
	// defaultStallLimit is long, since many servers answer nothing while a tool
	// runs, and go on with a call that was cancelled.
	defaultStallLimit = 5 * time.Minute
	// stallChecks is how many times the watchdog looks within that limit.
	stallChecks = 10
)

// Ping returns the lightest request that the child should answer.
func (i Identity) Ping() mcpwire.Message {
	if i.Modern {
		return mcpwire.Message{Method: mcpwire.MethodDiscover, Params: AsModern(nil)}
	}
	return mcpwire.Message{Method: mcpwire.MethodPing}
}

// watch ends a child that hangs. One that owes an answer and gives none is
// pinged, and has the stall limit to answer anything at all. A server that does
// one thing at a time is safe while a caller waits for a call from before the ping.
func (c *Child) watch() {
	limit := cmp.Or(c.options.StallLimit, defaultStallLimit)
	checks := time.NewTicker(limit / stallChecks)
	defer checks.Stop()
	var answers, probed int64
	for silent := 0; ; {
		select {
		case <-c.ended:
			return
		case <-checks.C:
		}
		before := answers
		var owing bool
		if answers, owing = c.account(); answers != before || !owing {
			silent = 0
			continue
		}
		switch silent++; {
		case silent == 1:
			c.probe(c.Identity.Ping())
		case silent == 2: // some working servers ignore ping
			probed = c.probe(mcpwire.Message{Method: mcpwire.MethodListTools, Params: c.Identity.Ping().Params})
		case silent > stallChecks && !c.awaitedBefore(probed):
			c.options.Log.Error("the server hangs, so it is ended", "no_answer_for", limit)
			c.endedFor.Store(new(fmt.Sprintf("was ended after it answered nothing for %v", limit)))
			c.process.Stop()
			return
		}
	}
}

// noteAnswer counts any response, also one that comes too late for its caller.
func (c *Child) noteAnswer() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers++
	c.answeredAt = c.lastID
}

// account returns how many answers the child has given, and whether it owes one.
func (c *Child) account() (answers int64, owing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers, c.lastID > c.answeredAt || len(c.calls) > 0
}

// probe sends a request that nobody waits for, and returns its number.
func (c *Child) probe(request mcpwire.Message) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	request.ID = rawjson.Int(c.lastID)
	c.tell(request)
	return c.lastID
}

// awaitedBefore reports whether a caller still waits for work that was asked
// for before that number. Later calls must not count, or they would keep a hung
// child for as long as they keep coming.
func (c *Child) awaitedBefore(number int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.calls {
		if call.number < number && !call.isIdle {
			return true
		}
	}
	return false
}
