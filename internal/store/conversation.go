package store

import "time"

// A Conversation is what outlives the process of one chat or phone call.
type Conversation struct {
	Agent, ID string
	// Context is a JSON object, fixed when the conversation opens.
	Context string
	UsedAt  time.Time
}

func (c *Conversation) columns() []any {
	return []any{&c.Agent, &c.ID, &c.Context, (*micros)(&c.UsedAt)}
}

// Conversation returns nil if the agent has no conversation with that id.
func (tx *Tx) Conversation(agent, id string) (*Conversation, error) {
	return first(tx, (*Conversation).columns,
		`SELECT agent, id, context, used_at FROM conversations WHERE agent = $1 AND id = $2`, agent, id)
}

// OpenConversation stores c unless its id is taken, and returns the one that
// is stored: of two that race, both see the same context.
func (tx *Tx) OpenConversation(c Conversation) (*Conversation, error) {
	err := tx.exec(`INSERT INTO conversations (agent, id, context, used_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (agent, id) DO UPDATE SET used_at = excluded.used_at`, c.Agent, c.ID, c.Context, micros(c.UsedAt))
	if err != nil {
		return nil, err
	}
	return tx.Conversation(c.Agent, c.ID)
}

// TouchConversation records that a conversation is still in use.
func (tx *Tx) TouchConversation(agent, id string, at time.Time) error {
	return tx.exec(`UPDATE conversations SET used_at = $3 WHERE agent = $1 AND id = $2`, agent, id, micros(at))
}

// DeleteConversation reports whether there was such a conversation.
func (tx *Tx) DeleteConversation(agent, id string) (bool, error) {
	deleted, err := tx.change(`DELETE FROM conversations WHERE agent = $1 AND id = $2`, agent, id)
	return deleted > 0, err
}

// IdleConversations returns up to limit conversations last used before a time.
func (tx *Tx) IdleConversations(before time.Time, limit int) ([]Conversation, error) {
	return list(tx, (*Conversation).columns,
		`SELECT agent, id, context, used_at FROM conversations WHERE used_at < $1 LIMIT $2`, micros(before), limit)
}
