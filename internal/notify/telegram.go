package notify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"toolgate/internal/store"
	"toolgate/internal/telegram"
	"toolgate/internal/tool"
)

const (
	// A person gets at most cardsInBurst calls as messages of their own within
	// burstSpan. For the others, one message in that span leads to the list.
	cardsInBurst = 10
	burstSpan    = time.Minute
	// maxAgentsListed keeps an outage within one message.
	maxAgentsListed = 10
)

// A Face is what a card shows: one message's text, and its buttons.
type Face struct {
	Text    string
	Buttons []telegram.Button
}

// A chat is one approver's, with the bot.
type chat struct {
	bot       *telegram.Bot
	to        store.Approver
	arguments bool
	options   *Options
}

func (c chat) label() Label { return Label{"telegram", c.to.User.Email} }

func (chat) gathers() bool { return false }

func (c chat) send(ctx context.Context, messages []message) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, sendTimeout, fmt.Errorf("it took over %v", sendTimeout))
	defer cancel()
	switch m := messages[0]; data := m.Data.(type) {
	case callData:
		err = c.showCall(ctx, data.ID, m.Type == store.CallWaits)
	case serverData:
		_, err = c.bot.Send(ctx, c.to.Chat, c.outage(m, data))
	case trialData:
		_, err = c.bot.Send(ctx, c.to.Chat, c.words().trial+"\n"+data.Link)
	}
	return err
}

func (c chat) words() words { return wordsIn(c.options.Catalog.Snapshot().Settings.Language) }

// showCall makes the person's card say how the call stands now. The card is
// stored before the call is read, so any later move has it drawn again.
func (c chat) showCall(ctx context.Context, call string, isNew bool) error {
	var card *store.Card
	var crowded bool
	err := c.options.DB.WriteUnsynced(ctx, func(tx *store.Tx) (err error) {
		if card, err = tx.CardOf(c.to.ID, call); err != nil || card != nil || !isNew {
			return err
		}
		recent, err := tx.CardsSince(c.to.ID, time.Now().Add(-burstSpan))
		if crowded = recent >= cardsInBurst; err == nil && !crowded {
			card, err = tx.AddCard(c.to.ID, call, time.Now())
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case crowded:
		return c.tellOfBurst(ctx)
	case card == nil || card.Message == 0 && !isNew:
		return nil
	}
	return c.draw(ctx, *card)
}

func (c chat) draw(ctx context.Context, card store.Card) error {
	face, err := c.options.Face(ctx, c.to.User, card, c.arguments)
	shown := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, card.ID, face)))
	switch {
	case err != nil || shown == card.Shown:
		return err
	case card.Message == 0:
		card.Message, err = c.bot.Send(ctx, c.to.Chat, face.Text, face.Buttons...)
	default:
		err = c.bot.Edit(ctx, c.to.Chat, card.Message, face.Text, face.Buttons...)
	}
	if err != nil {
		return err
	}
	card.Shown = shown
	return c.options.DB.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.PutCard(card) })
}

func (c chat) tellOfBurst(ctx context.Context) error {
	told, err := store.Get(ctx, c.options.DB, func(tx *store.Tx) (time.Time, error) { return tx.CrowdedAt(c.to.ID) })
	if err != nil || time.Since(told) < burstSpan {
		return err
	}
	waiting, err := store.Get(ctx, c.options.DB, func(tx *store.Tx) (int, error) { return tx.CountCalls(store.CallFilter{Status: tool.Pending}) })
	if err != nil {
		return err
	}
	if _, err := c.bot.Send(ctx, c.to.Chat, fmt.Sprintf(c.words().burst, waiting)+"\n"+c.options.PublicURL+"/approvals"); err != nil {
		return err
	}
	return c.options.DB.WriteUnsynced(context.WithoutCancel(ctx), func(tx *store.Tx) error { return tx.PutCrowdedAt(c.to.ID, time.Now()) })
}

// outage gives an operator neither the reason, which has machine names, nor a link that they cannot open.
func (c chat) outage(m message, data serverData) string {
	data.Agents = data.Agents[:min(len(data.Agents), maxAgentsListed)]
	if !c.to.User.Role.AtLeast(store.Admin) {
		data.Reason, data.Link = "", ""
	}
	return telegram.Clip(strings.TrimSpace(c.words().outage(m, data, c.options.Catalog.Snapshot().Location)), telegram.MaxText)
}
