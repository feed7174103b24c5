package builtin

import (
	"context"
	"slices"
	"time"

	"toolgate/internal/tool"
)

const (
	usualMessages = 20
	// maxMessageText keeps the most that one call may ask for within the usual model_text_size.
	maxMessageText = 1200
)

// A Message is what the user or the agent has said.
type Message struct {
	Number int       `json:"number"`
	From   string    `json:"from"`
	At     time.Time `json:"at"`
	Text   string    `json:"text"`
}

// ListMessages returns list_messages. read gives, in order, those of the call's
// conversation.
func ListMessages(read func(context.Context, Call) ([]Message, error)) Tool {
	return Tool{
		Name:        "list_messages",
		Title:       Words{EN: "Reread the conversation", RU: "Перечитать разговор", UK: "Перечитати розмову"},
		Description: "Lists what the user and you have said in this conversation, oldest first. Call it for earlier messages that you no longer see.",
		Parameters: []Parameter{{
			Name: "limit", Title: Words{EN: "How many", RU: "Сколько", UK: "Скільки"},
			Description: "How many of the latest messages to give; 20 by default.", Schema: `{"type":"integer","minimum":1,"maximum":50}`,
		}, {
			Name: "before", Title: Words{EN: "Before the message", RU: "До сообщения", UK: "До повідомлення"},
			Description: "Gives only messages whose number is lower, to read further back.", Schema: `{"type":"integer","minimum":1}`,
		}},
		ReadOnly: true,
		Run: func(ctx context.Context, call Call) (tool.Result, error) {
			asked := struct {
				Limit  float64 `json:"limit"` // to JSON Schema, 2.0 is an integer
				Before float64 `json:"before"`
			}{Limit: usualMessages}
			if err := call.Bind(&asked); err != nil {
				return tool.Result{}, err
			}
			all, err := read(ctx, call)
			if err != nil {
				return tool.Result{}, tool.Mark(err, tool.ErrNotSent)
			}
			if len(all) == 0 {
				return Text("The gateway keeps no messages of this conversation, so go by those that you see."), nil
			}
			all = slices.DeleteFunc(all, func(m Message) bool { return asked.Before > 0 && float64(m.Number) >= asked.Before })
			return latest(all, int(asked.Limit))
		},
	}
}

func latest(all []Message, limit int) (tool.Result, error) {
	earlier := max(len(all)-limit, 0)
	page := all[earlier:]
	for i := range page {
		page[i].Text = tool.Shorten(page[i].Text, maxMessageText)
	}
	return Data(struct {
		Messages []Message `json:"messages"`
		Earlier  int       `json:"earlier_messages"`
	}{page, earlier})
}
