package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"toolgate/internal/clock"
)

const (
	// pollWait is under the 30 s after which many proxies drop a silent connection.
	pollWait = 25 * time.Second
	// A failed poll is made again after a pause, which doubles up to longestPause.
	firstPause, longestPause = 100 * time.Millisecond, 15 * time.Second
)

// The kinds of update that a bot may ask for.
const (
	Messages = "message"
	Presses  = "callback_query"
)

// A Status says whether a bot gets its updates.
type Status string

// The statuses of a bot.
const (
	// Off is where no bot is set up.
	Off        Status = "off"
	Connecting Status = "connecting"
	Online     Status = "online"
	Offline    Status = "offline"
	// Unauthorized is a token that Telegram does not know.
	Unauthorized Status = "unauthorized"
	// Conflict is a bot whose updates go to another program too.
	Conflict Status = "conflict"
)

// Failing reports whether a bot should get updates, and has been found not to.
func (s Status) Failing() bool { return s == Offline || s == Unauthorized || s == Conflict }

// A State is how a bot's polling stands.
type State struct {
	Status   Status    `json:"status" enum:"off,connecting,online,offline,unauthorized,conflict"`
	Reason   string    `json:"reason,omitzero" doc:"Why it is not online, and what to do."`
	Since    time.Time `json:"since,omitzero"`
	Username string    `json:"username,omitzero" doc:"Known once Telegram has answered."`
}

// Link returns where people find the bot, or nothing while that is unknown.
func (s State) Link() string {
	if s.Username == "" {
		return ""
	}
	return "https://t.me/" + s.Username
}

// State returns how [Bot.Poll] stands.
func (b *Bot) State() State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

// A Receiver is what a bot's updates are given to.
type Receiver struct {
	// Kinds are the updates to ask for. Older ones of other kinds may still come.
	Kinds []string
	// Take is given each batch in order. Telegram is told to forget a batch only
	// after Take has returned nil, so after an error or a restart it comes again.
	// An update that cannot be read has only its ID.
	Take func(context.Context, []Update) error
	// Changed, if set, is told of each new status.
	Changed func(State)
}

// Poll receives updates until ctx ends, whatever fails meanwhile.
func (b *Bot) Poll(ctx context.Context, receiver Receiver) {
	p := poller{Bot: b, Receiver: receiver}
	for ctx.Err() == nil {
		p.follow(ctx, b.network.current.Load())
	}
}

type poller struct {
	*Bot
	Receiver
	username string
	// offset confirms the last batch. It is not kept beyond that: after a quiet
	// week Telegram starts its ids anew, perhaps lower.
	offset int64
}

// follow polls by one route until that is replaced.
func (p *poller) follow(ctx context.Context, by *way) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(by.life, cancel)()
	p.username, p.offset = "", 0
	for pause := firstPause; ; {
		err := p.poll(ctx, by)
		if ctx.Err() != nil {
			return
		}
		p.report(err)
		if err == nil {
			pause = firstPause
			continue
		}
		clock.Sleep(ctx, max(pause, retryAfter(err)))
		pause = min(2*pause, longestPause)
	}
}

func (p *poller) poll(ctx context.Context, by *way) error {
	// A poll that does not wait shows at once that the bot is back. Only one
	// that waits shows that a rival has gone.
	var wait time.Duration
	if status := p.State().Status; p.username != "" && (status == Online || status == Conflict) {
		wait = pollWait
	}
	if p.username == "" {
		var me User
		if err := p.request(ctx, by, "getMe", fields{}, 0, &me); err != nil {
			return err
		}
		p.username = me.Username
	}
	var batch []json.RawMessage
	parameters := fields{"offset": p.offset, "timeout": int(wait.Seconds()), "allowed_updates": p.Kinds}
	if err := p.request(ctx, by, "getUpdates", parameters, wait, &batch); err != nil {
		return err
	}
	if p.offset = 0; len(batch) == 0 {
		return nil
	}
	updates, err := readUpdates(batch)
	if err != nil {
		return err
	}
	if err := p.Take(ctx, updates); err != nil {
		return fmt.Errorf("its messages cannot be stored, and wait at Telegram: %w", err)
	}
	p.offset = updates[len(updates)-1].ID + 1
	return nil
}

// readUpdates reads each on its own, so that a strange one holds up no other.
func readUpdates(batch []json.RawMessage) ([]Update, error) {
	updates := make([]Update, len(batch))
	for i, raw := range batch {
		if json.Unmarshal(raw, &updates[i]) == nil {
			continue
		}
		var head struct {
			ID int64 `json:"update_id"`
		}
		if json.Unmarshal(raw, &head) != nil {
			return nil, errors.New("Telegram sent an update that has no id")
		}
		updates[i] = Update{ID: head.ID}
	}
	return updates, nil
}

func (p *poller) report(err error) {
	next := State{Status: statusAfter(err), Since: time.Now(), Username: p.username}
	if err != nil {
		next.Reason = err.Error()
	}
	p.mu.Lock()
	changed := next.Status != p.state.Status
	if !changed {
		next.Since = p.state.Since
	}
	p.state = next
	p.mu.Unlock()
	if changed && p.Changed != nil {
		p.Changed(next)
	}
}

func statusAfter(err error) Status {
	switch refusal, refused := errors.AsType[*Refusal](err); {
	case err == nil:
		return Online
	case refused && refusal.ofToken():
		return Unauthorized
	case refused && refusal.Code == http.StatusConflict:
		return Conflict
	}
	return Offline
}
