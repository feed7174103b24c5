package admin

import (
	"context"
	"time"

	"toolgate/internal/call"
	"toolgate/internal/store"
)

// SecretSet ends the detail of a change that set a secret.
const SecretSet = "Its secret was set."

// An Entry of the audit trail says who decided or changed what, and when.
type Entry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action" doc:"KIND.VERB, such as call.approved or agent.updated."`
	Subject string    `json:"subject" doc:"An object's name, a call's or a key's id, or SERVER/TOOL."`
	Detail  string    `json:"detail" doc:"A reason or a diff. It never holds a secret."`
}

// An EntryFilter picks entries of the audit trail.
type EntryFilter struct {
	Paging
	ID      string `query:"id"`
	Actor   string `query:"actor"`
	Action  string `query:"action"`
	Subject string `query:"subject"`
}

// Audit returns a page of the audit trail, newest first.
func (s *Service) Audit(ctx context.Context, in EntryFilter) (Page[Entry], error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Page[Entry]{}, err
	}
	filter := store.EntryFilter{
		ID: call.Storable(in.ID), Actor: call.Storable(in.Actor), Action: call.Storable(in.Action), Subject: call.Storable(in.Subject),
		Before: call.Storable(in.Cursor),
	}
	found, err := store.Get(ctx, s.DB, func(tx *store.Tx) ([]store.Entry, error) { return tx.Entries(filter, in.Limit+1) })
	return pageFrom(found, in.Paging, func(e store.Entry) (string, Entry) { return e.ID, Entry(e) }), err
}
