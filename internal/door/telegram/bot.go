package telegram

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"toolgate/internal/clock"
	"toolgate/internal/store"
	botapi "toolgate/internal/telegram"
)

const (
	sweepEvery = time.Minute
	// remembered outlasts the day for which Telegram keeps an update, and ends
	// before the quiet week after which it may use the same id again.
	remembered = 3 * 24 * time.Hour
	// sendGrace lets a message that is on its way be noted as sent, or the next process would repeat it.
	sendGrace = 2 * time.Second
)

// A bot is one agent's poller, and a clerk for each chat in which there is work.
type bot struct {
	*Door
	agent, token string
	api          *botapi.Bot
	logger       *slog.Logger

	// sending ends a little after life.
	life, sending context.Context
	end           context.CancelFunc
	workers       sync.WaitGroup

	mu     sync.Mutex
	clerks map[int64]*clerk
}

func (d *Door) start(ctx context.Context, agent, token string) *bot {
	b := &bot{Door: d, agent: agent, token: token, api: d.network.Bot(token), logger: d.Logger.With("agent", agent), clerks: map[int64]*clerk{}}
	b.life, b.end = context.WithCancel(ctx)
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	b.sending = sending
	context.AfterFunc(b.life, func() { time.AfterFunc(sendGrace, stopSending) })
	if token != "" {
		b.workers.Go(func() {
			b.api.Poll(b.life, botapi.Receiver{Kinds: []string{botapi.Messages}, Take: b.take, Changed: b.changed})
		})
		b.workers.Go(b.sweep)
	}
	return b
}

// stop takes the mutex, so that no clerk starts after it.
func (b *bot) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end()
}

func (b *bot) wait() { b.workers.Wait() }

func (b *bot) changed(state botapi.State) {
	b.changes.Add(1)
	if state.Status == botapi.Online {
		b.logger.Info("a Telegram bot is online", "bot", state.Username)
	} else {
		b.logger.Warn("a Telegram bot gets no messages", "status", state.Status, "reason", state.Reason)
	}
}

// sweep finds the work that an earlier process has left, and forgets old updates.
func (b *bot) sweep() {
	for {
		busy, err := store.Get(b.life, b.db, func(tx *store.Tx) ([]int64, error) { return tx.BusyBotChats(b.agent) })
		for _, id := range busy {
			b.wake(id)
		}
		if err == nil {
			err = b.db.Chore(b.life, func(tx *store.Tx, limit int) (bool, error) {
				forgotten, err := tx.ForgetBotUpdates(b.agent, time.Now().Add(-remembered), limit)
				return forgotten == limit, err
			})
		}
		if err != nil && b.life.Err() == nil {
			b.logger.Error("could not look through a Telegram bot's chats", "error", err)
		}
		if !clock.Sleep(b.life, sweepEvery) {
			return
		}
	}
}
