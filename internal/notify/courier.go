package notify

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"toolgate/internal/clock"
	"toolgate/internal/store"
	"toolgate/internal/telegram"
)

const (
	// The pause after a failure doubles from firstRetry to longestRetry.
	firstRetry, longestRetry = time.Second, 5 * time.Minute
	// giveUpAfter is the age at which a notice is no longer news.
	giveUpAfter = 24 * time.Hour
	// sendsPerSweep is how many deliveries pass between two sweeps of a long queue.
	sendsPerSweep = 100

	// gatherFor lets the rest of a burst join an email. After emailBurst of them
	// in a row, a recipient gets one every emailEvery.
	gatherFor  = time.Second
	emailBurst = 5
	emailEvery = 30 * time.Second
)

// A courier delivers one target's queue, in order.
type courier struct {
	options Options
	target  string
	logger  *slog.Logger
	channel atomic.Pointer[channel]
	woken   chan struct{}
	dismiss context.CancelFunc

	pace    *rate.Limiter
	backoff *store.Backoff // nil until it has been read
	// delivered are still in the queue. If the disk refuses their removal, they must not be sent again and again.
	delivered []string
}

func newCourier(options Options, target string, to channel) *courier {
	c := &courier{
		options: options, target: target, logger: options.Logger.With("channel", to.label().Channel, "to", to.label().To),
		woken: make(chan struct{}, 1), pace: rate.NewLimiter(rate.Every(emailEvery), emailBurst),
	}
	c.wake(to)
	return c
}

// wake says that the queue may have grown. It does not cut a back-off short.
func (c *courier) wake(to channel) {
	c.channel.Store(&to)
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		switch idle, err := c.round(ctx); {
		case err != nil && ctx.Err() == nil:
			c.logger.Error("could not work through a queue of notices", "error", err)
			clock.Sleep(ctx, troublePause)
		case idle:
			select {
			case <-c.woken:
			case <-ctx.Done():
			}
		}
	}
}

// round waits out the back-off, sweeps the queue, and delivers until something
// fails. It reports whether the queue is empty.
func (c *courier) round(ctx context.Context) (idle bool, _ error) {
	if c.backoff == nil {
		stored, err := store.Get(ctx, c.options.DB, func(tx *store.Tx) (store.Backoff, error) { return tx.Backoff(c.target) })
		if err != nil {
			return false, err
		}
		c.backoff = &stored
	}
	if err := c.removeDelivered(ctx); err != nil {
		return false, err
	}
	clock.Sleep(ctx, time.Until(c.backoff.Due))
	if err := c.sweep(ctx); err != nil {
		return false, err
	}
	for range sendsPerSweep {
		notices, err := c.next(ctx)
		if err != nil {
			return false, err
		}
		if len(notices) == 0 {
			*c.backoff = store.Backoff{}
			return true, nil
		}
		if err := c.deliver(ctx, notices); err != nil || c.backoff.Attempts > 0 {
			return false, err
		}
	}
	return false, nil
}

func (c *courier) sweep(ctx context.Context) error {
	return c.options.DB.WriteUnsynced(ctx, func(tx *store.Tx) error {
		now := time.Now()
		lost, err := tx.SweepNotices(c.target, now, now.Add(-giveUpAfter))
		if lost > 0 {
			c.logger.Error("gave up notices that could not be delivered for a day", "notices", lost)
		}
		return err
	})
}

// next returns what to send now: one notice, or all that a channel gathers.
func (c *courier) next(ctx context.Context) ([]store.Notice, error) {
	read := func(limit int) ([]store.Notice, error) {
		return store.Get(ctx, c.options.DB, func(tx *store.Tx) ([]store.Notice, error) { return tx.Notices(c.target, time.Now(), limit) })
	}
	first, err := read(1)
	if len(first) == 0 || !(*c.channel.Load()).gathers() {
		return first, err
	}
	if c.backoff.Attempts == 0 {
		clock.Sleep(ctx, max(gatherFor, c.pace.Reserve().Delay()))
	}
	return read(maxQueue)
}

// deliver makes one attempt and records how it went. Its error is the database's.
func (c *courier) deliver(ctx context.Context, notices []store.Notice) error {
	snapshot := c.options.Catalog.Snapshot()
	messages, ids := make([]message, len(notices)), make([]string, len(notices))
	for i, notice := range notices {
		var err error
		if messages[i], err = describe(notice, snapshot, c.options.PublicURL); err != nil {
			return err
		}
		ids[i] = notice.ID
	}
	failure := (*c.channel.Load()).send(ctx, messages)
	if errors.Is(failure, telegram.ErrUndeliverable) {
		c.logger.Warn("gave up a notice that no retry would deliver", "error", failure)
		failure = nil
	}
	if failure == nil {
		*c.backoff, c.delivered = store.Backoff{}, ids
		return c.removeDelivered(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	pause := pauseAfter(failure, c.backoff.Attempts)
	*c.backoff = store.Backoff{Attempts: c.backoff.Attempts + 1, Due: time.Now().Add(pause)}
	c.logger.Warn("could not deliver a notice", "error", failure, "retry_in", pause.Round(time.Second))
	return c.options.DB.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.Postpone(c.target, ids[0], *c.backoff) })
}

func (c *courier) removeDelivered(ctx context.Context) error {
	err := c.options.DB.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.DeleteNotices(c.target, c.delivered) })
	if err == nil {
		c.delivered = nil
	}
	return err
}

func pauseAfter(failure error, earlierFailures int) time.Duration {
	pause := firstRetry
	for ; earlierFailures > 0 && pause < longestRetry; earlierFailures-- {
		pause = min(2*pause, longestRetry)
	}
	pause -= rand.N(pause / 4)
	if refused, ok := errors.AsType[refusal](failure); ok {
		return max(pause, min(refused.retryAfter, giveUpAfter))
	}
	if refused, ok := errors.AsType[*telegram.Refusal](failure); ok {
		return max(pause, min(refused.RetryAfter, giveUpAfter))
	}
	return pause
}
