package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/conversation"
	"toolgate/internal/door"
	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
)

type newConversation struct {
	ID      string         `json:"id,omitzero" doc:"Left out, one is made."`
	Context jsontext.Value `json:"context,omitzero" doc:"A JSON object, fixed from now on."`
}

type conversationState struct {
	ID     string `json:"id"`
	Node   string `json:"node" doc:"Where it is in the agent's flow; empty if there is no flow."`
	Prompt string `json:"prompt" doc:"The agent's prompt, and then the node's, with the context filled in. Empty once it has ended."`
	State  string `json:"state" enum:"open,ended"`
}

// tell answers with a conversation that is open.
func (d *Door) tell(w http.ResponseWriter, status int, key store.Key, c *conversation.Conversation) error {
	agent, err := d.Catalog.Snapshot().AgentOf(key)
	if err != nil {
		return err
	}
	node := agent.NodeOf(c.Node())
	return respond(w, status, conversationState{ID: c.ID, Node: node, Prompt: agent.Prompt(node, c.Context), State: "open"})
}

func (d *Door) openConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	var in newConversation
	body, err := door.ReadBody(w, r, d.Catalog.Limits().RequestSize)
	if err == nil && len(body) > 0 {
		if _, err := rawjson.ParseStrictObject(body, d.Catalog.Limits().JSONDepth); err != nil && !errors.Is(err, rawjson.ErrNotObject) {
			return fault.New(fault.Malformed, "The body must be one JSON object: %v.", err)
		}
		err = decode(body, &in)
	}
	if err != nil {
		return err
	}
	ref := conversation.Ref{ID: cmp.Or(in.ID, "conv_"+strings.ToLower(rand.Text()))}
	if !rawjson.IsAbsent(in.Context) {
		ref.Context = in.Context
	}
	agent, err := d.Catalog.Snapshot().AgentOf(key)
	if err == nil {
		err = door.CheckOutsider(agent, ref)
	}
	if err != nil {
		return err
	}
	c, err := d.Gate.Open(r.Context(), key.Owner, ref)
	if err != nil {
		return err
	}
	return d.tell(w, http.StatusCreated, key, c)
}

func (d *Door) getConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	c, err := d.Conversations.Find(r.Context(), key.Owner, r.PathValue("id"))
	if err != nil {
		return err
	}
	return d.tell(w, http.StatusOK, key, c)
}

func (d *Door) endConversation(w http.ResponseWriter, r *http.Request, key store.Key) error {
	agent, err := d.Catalog.Snapshot().AgentOf(key)
	if err != nil {
		return err
	}
	id := r.PathValue("id")
	node, err := d.Conversations.NodeOf(r.Context(), key.Owner, id)
	if err == nil || fault.Is(err, fault.Malformed) { // no conversation has such an id, as End will say
		err = d.Conversations.End(r.Context(), key.Owner, id)
	}
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, conversationState{ID: id, Node: agent.NodeOf(node), State: "ended"})
}
