package approver

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"toolgate/internal/admin"
	"toolgate/internal/clock"
	"toolgate/internal/notify"
	"toolgate/internal/telegram"
)

const (
	// troublePause keeps a failing database from filling the log.
	troublePause = 5 * time.Second
	// maxReplies bounds the replies on their way, each for at most replyTimeout.
	maxReplies   = 64
	replyTimeout = 30 * time.Second
)

// Run polls the approvers' bot until ctx ends, and follows its configuration.
func Run(ctx context.Context, service *admin.Service) {
	var polled *notify.Approvers
	stop := func() {}
	defer func() { stop() }()
	for ctx.Err() == nil {
		replaced, retry := service.Catalog.Snapshot().Replaced(), (<-chan time.Time)(nil)
		switch wanted, err := service.Notifier.Approvers(ctx); {
		case err != nil && ctx.Err() == nil:
			service.Logger.Error("could not read the approvers' bot", "error", err)
			retry = time.After(troublePause)
		case wanted == nil:
			stop()
			polled = nil
		case polled == nil || polled.Bot != wanted.Bot || polled.Spec.Arguments != wanted.Spec.Arguments:
			stop()
			polled, stop = wanted, (&desk{Approvers: wanted, admin: service}).open(ctx)
		}
		select {
		case <-replaced:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// A desk takes one bot's updates, one at a time.
type desk struct {
	*notify.Approvers
	admin   *admin.Service
	tries   tries
	replies errgroup.Group
}

// open polls until the function that it returns is called, which waits for that to end.
func (d *desk) open(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	d.replies.SetLimit(maxReplies)
	var polling sync.WaitGroup
	polling.Go(func() {
		// The token may have been read before the route that was saved with it was published.
		for d.admin.Catalog.Reload(ctx) != nil && ctx.Err() == nil {
			clock.Sleep(ctx, troublePause)
		}
		d.Bot.Poll(ctx, telegram.Receiver{
			Kinds:   []string{telegram.Messages, telegram.Presses},
			Take:    func(_ context.Context, updates []telegram.Update) error { return d.take(ctx, updates) },
			Changed: func(state telegram.State) { d.report(ctx, state) },
		})
	})
	return func() {
		cancel()
		polling.Wait()
		_ = d.replies.Wait() // each logs its own failure
	}
}

// take fails only if the database does. Telegram then sends the batch again, so no decision is lost.
func (d *desk) take(ctx context.Context, updates []telegram.Update) error {
	ctx = speaking(ctx, d.admin)
	for _, update := range updates {
		err := d.Once(ctx, update.ID, func() error {
			switch {
			case update.CallbackQuery != nil:
				return d.press(ctx, update.CallbackQuery)
			case update.Message != nil:
				return d.hear(ctx, update.Message)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *desk) report(ctx context.Context, state telegram.State) {
	if state.Reason != "" {
		d.admin.Logger.Warn("the approvers' bot cannot be polled", "reason", state.Reason)
	}
	if err := d.Report(ctx, state); err != nil && ctx.Err() == nil {
		d.admin.Logger.Error("could not store the state of the approvers' bot", "error", err)
	}
}

// reply is a courtesy, so it holds up no update, and in a flood it is dropped.
func (d *desk) reply(ctx context.Context, send func(context.Context) error) {
	d.replies.TryGo(func() error {
		ctx, cancel := context.WithTimeout(ctx, replyTimeout)
		defer cancel()
		if err := send(ctx); err != nil {
			d.admin.Logger.Debug("the approvers' bot could not reply", "error", err)
		}
		return nil
	})
}
