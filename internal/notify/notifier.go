// Package notify tells people that a call waits, or that a server has gone or
// returned. Each webhook, recipient and Telegram chat is a target, with a queue
// in the database and a courier of its own. A notice arrives at least once.
package notify

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"toolgate/internal/catalog"
	"toolgate/internal/clock"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/telegram"
)

const (
	// lookEvery is how often new notices and the servers' health are looked at.
	// Nothing wakes the notifier, so that it costs a call nothing.
	lookEvery = 250 * time.Millisecond
	// troublePause keeps a failing database from filling the log.
	troublePause = 5 * time.Second
	// maxQueue bounds the notices that wait for one target. The oldest give way.
	maxQueue = 10_000
)

// Options are what a notifier is built from.
type Options struct {
	DB      *store.DB
	Box     *secret.Box
	Catalog *catalog.Catalog
	// Transport carries webhooks, and lends its dialer and its CA to email.
	Transport *http.Transport
	// Telegram carries the approvers' bot, and Face words a call for one of its people.
	Telegram *telegram.Network
	Face     func(ctx context.Context, to store.User, card store.Card, arguments bool) (Face, error)
	// PublicURL is what links start with. It has no slash at its end.
	PublicURL string
	// Recipients, if set, returns whom to write to besides notify.email.to.
	Recipients func(*store.Tx) ([]string, error)
	Logger     *slog.Logger
}

// A Notifier delivers notices.
type Notifier struct {
	options Options
	outages outages

	mu    sync.Mutex
	token string
	bot   *telegram.Bot

	// These belong to Run.
	couriers map[string]*courier // by target
	working  sync.WaitGroup
	seen     *catalog.Snapshot // the one that the couriers were appointed under
}

// New returns a notifier, which does nothing until it is run.
func New(options Options) *Notifier {
	return &Notifier{options: options}
}

// Run announces outages and delivers notices until ctx ends. What is left is
// delivered by the next run, on whichever replica leads then.
func (n *Notifier) Run(ctx context.Context) {
	defer n.working.Wait()
	n.couriers, n.seen, n.outages.spells, n.outages.started = map[string]*courier{}, nil, nil, time.Now()
	for pause := time.Duration(0); clock.Sleep(ctx, pause); {
		pause = lookEvery
		if err := n.look(ctx); err != nil && ctx.Err() == nil {
			n.options.Logger.Error("could not queue notices", "error", err)
			pause = troublePause
		}
	}
}

func (n *Notifier) look(ctx context.Context) error {
	snapshot := n.options.Catalog.Snapshot()
	if err := n.outages.announce(ctx, n.options.DB, snapshot); err != nil {
		return err
	}
	for {
		ids, err := store.Get(ctx, n.options.DB, (*store.Tx).Announced)
		if err != nil || len(ids) == 0 && snapshot == n.seen {
			return err
		}
		if err := n.handOut(ctx, ids); err != nil {
			return err
		}
		n.seen = snapshot
	}
}

// handOut reads the channels in its own transaction, so that a notice never
// misses one that was added before it.
func (n *Notifier) handOut(ctx context.Context, ids []string) error {
	var channels map[string]channel
	err := n.options.DB.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
		if channels, err = n.channels(tx); err != nil {
			return err
		}
		targets := slices.Collect(maps.Keys(channels))
		if err := tx.HandOut(ids, targets); err != nil {
			return err
		}
		for target, to := range channels {
			dropped, err := tx.TrimNotices(target, maxQueue)
			if err != nil {
				return err
			}
			if dropped > 0 {
				n.options.Logger.Warn("a queue of notices is full, so its oldest were dropped", "to", to.label().To, "dropped", dropped)
			}
		}
		if n.seen != nil && !n.anyRemoved(channels) {
			return nil
		}
		return tx.KeepTargets(targets)
	})
	if err == nil {
		n.appoint(ctx, channels)
	}
	return err
}

func (n *Notifier) anyRemoved(channels map[string]channel) bool {
	for target := range n.couriers {
		if channels[target] == nil {
			return true
		}
	}
	return false
}

// appoint leaves each target with one courier, awake and with its newest channel.
func (n *Notifier) appoint(ctx context.Context, channels map[string]channel) {
	for target, c := range n.couriers {
		if channels[target] == nil {
			c.dismiss()
			delete(n.couriers, target)
		}
	}
	for target, to := range channels {
		if c := n.couriers[target]; c != nil {
			c.wake(to)
			continue
		}
		c := newCourier(n.options, target, to)
		life, dismiss := context.WithCancel(ctx)
		c.dismiss, n.couriers[target] = dismiss, c
		n.working.Go(func() { c.run(life) })
	}
}
