package api

import (
	"cmp"
	"net/http"
	"strconv"

	"toolgate/internal/chat"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/store"
)

type messageList struct {
	Items []chat.Entry `json:"items"`
	Seq   int          `json:"seq" doc:"What to give as after next time."`
}

// listMessages gives a hosted agent's history, and so its late answers.
func (d *Door) listMessages(w http.ResponseWriter, r *http.Request, key store.Key) error {
	after, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("after"), "0"))
	if err != nil || after < 0 {
		return fault.New(fault.Invalid, "after must be the seq of a message, such as 4.")
	}
	wait, err := config.ParseWait(r.URL.Query().Get("wait"), 0)
	if err != nil {
		return err
	}
	c, err := d.Conversations.Find(r.Context(), key.Owner, r.PathValue("id"))
	if err != nil {
		return err
	}
	list := messageList{Seq: after}
	list.Items, err = d.Host.Await(r.Context(), store.ChatID{Agent: c.Agent, Conversation: c.ID}, after, min(wait, config.MaxHold.Std()))
	if err == nil {
		_, err = d.AgentKey(r) // it may have been revoked during the wait
	}
	if err != nil {
		return err
	}
	if len(list.Items) > 0 {
		list.Seq = list.Items[len(list.Items)-1].Seq
	}
	return respond(w, http.StatusOK, list)
}
