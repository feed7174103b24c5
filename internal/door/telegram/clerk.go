package telegram

import (
	"context"
	"slices"
	"strings"
	"time"

	"toolgate/internal/chat"
	"toolgate/internal/clock"
	"toolgate/internal/replica"
	"toolgate/internal/store"
)

const (
	// typeEvery is under the five seconds for which Telegram shows it.
	typeEvery = 4 * time.Second
	// Work that has failed is tried again after a pause, which doubles up to longestPause.
	firstPause, longestPause = 100 * time.Millisecond, 30 * time.Second
	// maxLines bounds the lines to say that wait in a chat.
	maxLines = 8
)

// A clerk does all that happens in one chat, in order, and leaves when nothing is left.
type clerk struct {
	*bot
	store.BotChat
	woken   chan struct{}
	typedAt time.Time
	// apologised is set once the person knows that their turn cannot begin yet.
	apologised bool

	lines []line // guarded by the bot's mutex
}

// A line goes with a call: it is what a grant says while that runs, or the notice
// that stands for an action on a phone. It is of no use later, so it is not owed.
type line struct {
	conversation string
	seq          int
	text         string
	notice       notice
}

// overhear wakes a chat's clerk when a turn moves on, also one that nobody asked for.
func (d *Door) overhear(id store.ChatID, e chat.Event) {
	telegramChat, ours := chatOf(id.Conversation)
	if !ours || e.Kind == chat.Wrote {
		return
	}
	switch b := d.botOf(id.Agent); {
	case b == nil && e.Kind == chat.TurnEnded: // this replica has handed the bot over meanwhile
		d.Replicas.Tell(topicChats, id.Agent+"/"+id.Conversation)
	case b == nil:
	case e.Kind == chat.CallBegan && e.Entry.Say != "":
		b.wake(telegramChat, line{conversation: id.Conversation, seq: e.Entry.Seq, text: e.Entry.Say})
	case e.Kind == chat.CallEnded && e.Entry.Action != nil:
		b.wake(telegramChat, line{conversation: id.Conversation, seq: e.Entry.Seq, notice: actionNotices[e.Entry.Action.Type]})
	default:
		b.wake(telegramChat)
	}
}

// topicChats has AGENT/CONVERSATION of the turns that have ended at a replica with no bots.
const topicChats replica.Topic = "telegram chats"

// hearOfTurns leaves those that it has missed to the next sweep.
func (d *Door) hearOfTurns(_ context.Context, turns []string) error {
	for _, turn := range turns {
		if agent, conversation, _ := strings.Cut(turn, "/"); d.botOf(agent) != nil {
			d.overhear(store.ChatID{Agent: agent, Conversation: conversation}, chat.Event{Kind: chat.TurnEnded})
		}
	}
	return nil
}

// wake has a chat looked at, and starts its clerk if there is none.
func (b *bot) wake(id int64, lines ...line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil || b.token == "" {
		return
	}
	c := b.clerks[id]
	if c == nil {
		c = &clerk{bot: b, BotChat: store.BotChat{Agent: b.agent, Chat: id}, woken: make(chan struct{}, 1)}
		b.clerks[id] = c
		b.workers.Go(func() { c.work(b.life) })
	}
	if len(c.lines) < maxLines {
		c.lines = append(c.lines, lines...)
	}
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

func (c *clerk) work(ctx context.Context) {
	for pause := firstPause; ctx.Err() == nil; {
		speaking, err := c.catchUp(ctx)
		switch {
		case err != nil:
			if pause == firstPause && ctx.Err() == nil {
				c.logger.Warn("a Telegram chat has to wait", "chat", c.Chat, "error", err)
			}
			clock.Sleep(ctx, pause)
			pause = min(2*pause, longestPause)
			continue
		case speaking:
			c.showTyping(ctx)
			select {
			case <-time.After(time.Until(c.typedAt.Add(typeEvery))):
			case <-c.woken:
			case <-ctx.Done():
			}
		case c.leave():
			return
		}
		pause = firstPause
	}
}

// catchUp sends what is owed, and then takes the next letter, until none is left or the agent is speaking.
func (c *clerk) catchUp(ctx context.Context) (speaking bool, _ error) {
	for more := true; more; {
		threads, err := store.Get(ctx, c.db, func(tx *store.Tx) ([]store.Thread, error) { return tx.Threads(c.BotChat) })
		if err != nil {
			return false, err
		}
		// Asked before the histories are read: a turn that is over by now has its answer in them.
		speaking = slices.ContainsFunc(threads, func(t store.Thread) bool { return c.Host.Speaking(t.ChatID) })
		for _, thread := range threads {
			if err := c.tell(ctx, thread); err != nil {
				return false, err
			}
		}
		if speaking {
			return true, nil
		}
		if more, err = c.hearNext(ctx); err != nil {
			return false, err
		}
	}
	return false, nil
}

// leave reports whether the clerk may go, which it may not if it has been woken meanwhile.
func (c *clerk) leave() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.woken:
		return false
	default:
		delete(c.clerks, c.Chat)
		return true
	}
}

func (c *clerk) showTyping(ctx context.Context) {
	if time.Since(c.typedAt) < typeEvery {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, typeEvery/2)
	defer cancel()
	c.typedAt = time.Now()
	_ = c.api.Typing(ctx, c.Chat) // a courtesy
}
