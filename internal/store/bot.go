package store

import (
	"strings"
)

// A Bot is an agent's Telegram bot.
type Bot struct {
	Agent string
	ID    int64
	// Token is sealed, and empty once the secret key has been lost.
	Token []byte
}

// Label is what the token is sealed under.
func (b Bot) Label() string { return "agents." + b.Agent + ".telegram" }

// Bots returns every bot, by its agent.
func (tx *Tx) Bots() (map[string]Bot, error) {
	all, err := tx.bots()
	return byName(all, func(b Bot) string { return b.Agent }), err
}

func (tx *Tx) bots() ([]Bot, error) {
	return list(tx, func(b *Bot) []any { return []any{&b.Agent, &b.ID, &b.Token} }, `SELECT agent, id, token FROM bots ORDER BY agent`)
}

// BotToken returns the sealed token of an agent's bot, or nil.
func (tx *Tx) BotToken(agent string) ([]byte, error) {
	return scalar[[]byte](tx, `SELECT token FROM bots WHERE agent = $1`, agent)
}

// PutBot keeps the chats if the bot is the same one, with a new token.
func (tx *Tx) PutBot(b Bot) error {
	if err := tx.deleteBotUnless(b.Agent, b.ID); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO bots (agent, id, token) VALUES ($1, $2, $3)
		ON CONFLICT (agent) DO UPDATE SET token = excluded.token`, b.Agent, b.ID, b.Token)
}

// DeleteBot forgets an agent's bot, with its token and its chats.
func (tx *Tx) DeleteBot(agent string) error { return tx.deleteBotUnless(agent, 0) }

// deleteBotUnless deletes the histories too, which ends their turns: no tool may
// run on for someone who can no longer be answered.
func (tx *Tx) deleteBotUnless(agent string, id int64) error {
	err := tx.exec(`DELETE FROM chats WHERE agent = $1 AND conversation IN
		(SELECT conversation FROM bot_threads JOIN bots USING (agent) WHERE agent = $1 AND id <> $2)`, agent, id)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM bots WHERE agent = $1 AND id <> $2`, agent, id)
}

func (tx *Tx) sealedBots() (sealed []Sealed, _ error) {
	if lacks, err := tx.lacksTable("bots"); lacks {
		return nil, err
	}
	all, err := tx.bots()
	for _, b := range all {
		if len(b.Token) > 0 {
			sealed = append(sealed, Sealed{Kind: SealedBotToken, Label: b.Label(), Value: b.Token})
		}
	}
	return sealed, err
}

func (tx *Tx) resealBot(s Sealed) error {
	agent := strings.TrimSuffix(strings.TrimPrefix(s.Label, "agents."), ".telegram")
	return tx.exec(`UPDATE bots SET token = $2 WHERE agent = $1`, agent, s.Value)
}
