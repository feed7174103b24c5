package api

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/conversation"
	"toolgate/internal/door"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

type newConversation struct {
	ID      string         `json:"id,omitzero" doc:"Left out, one is made."`
	Context jsontext.Value `json:"context,omitzero" doc:"A JSON object, fixed from now on."`
}

type conversationState struct {
	ID    string `json:"id"`
	State string `json:"state" enum:"open,ended"`
}

func (d *Door) openConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	var in newConversation
	body, err := door.ReadBody(w, r, d.Catalog.Limits().RequestSize)
	if err == nil && len(body) > 0 {
		err = decode(body, &in)
	}
	if err != nil {
		return err
	}
	ref := conversation.Ref{ID: cmp.Or(in.ID, "conv_"+strings.ToLower(rand.Text()))}
	if !rawjson.IsAbsent(in.Context) {
		ref.Context = in.Context
	}
	if _, err := d.Conversations.Open(r.Context(), key.Owner, ref); err != nil {
		return err
	}
	return respond(w, http.StatusCreated, conversationState{ID: ref.ID, State: "open"})
}

func (d *Door) getConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	c, err := d.Conversations.Find(r.Context(), key.Owner, r.PathValue("id"))
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, conversationState{ID: c.ID, State: "open"})
}

func (d *Door) endConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	if err := d.Conversations.End(r.Context(), key.Owner, r.PathValue("id")); err != nil {
		return err
	}
	return respond(w, http.StatusOK, conversationState{ID: r.PathValue("id"), State: "ended"})
}
