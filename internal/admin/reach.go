package admin

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"toolgate/internal/fault"
	"toolgate/internal/store"
)

// readOnly marks, in the API's description, the actions that a read-only key may take.
const readOnly = "x-read-only"

// Reads reports whether a read-only key may take the action.
func Reads(action *huma.Operation) bool { return action.Extensions[readOnly] != nil }

type editorKey struct{}

// ThroughEditor returns a context in which any admin key may do only what an editor's may.
func ThroughEditor(ctx context.Context) context.Context {
	return context.WithValue(ctx, editorKey{}, true)
}

// lendRole gives a read-only key or an editor the role of an admin, for one action
// that is listed for them. Until then they have none, so whatever is not listed
// is refused, in the table or outside it.
func lendRole(ctx context.Context, action *huma.Operation) (context.Context, error) {
	switch a := actorIn(ctx); {
	case a.reader && !Reads(action), a.editor && !slices.ContainsFunc(offers, func(o Offer) bool { return o.Action == action.OperationID }):
		return ctx, a.outOfReach()
	case a.reader, a.editor:
		a.role = store.Admin
		return context.WithValue(ctx, actorKey{}, a), nil
	}
	return ctx, nil
}

func (a actor) outOfReach() error {
	if a.reader {
		return fault.New(fault.Forbidden, "This key is read-only. A person does this, in the console or with a full admin key.")
	}
	return fault.New(fault.Forbidden, "An AI editor may not do this. A person does it, in the console or with a full admin key.")
}

func isReader(ctx context.Context) bool { return actorIn(ctx).reader }

func isEditor(ctx context.Context) bool { return actorIn(ctx).editor }

// withinReach makes an edit, and fails if it comes to more than the actor may change.
func withinReach(ctx context.Context, tx *store.Tx, before store.Config, edit func(*store.Tx, store.Config) error) error {
	switch a := actorIn(ctx); {
	case a.reader:
		return a.outOfReach()
	case a.editor:
		return (&editorChange{tx: tx, editor: a.name, before: before}).make(edit)
	}
	return edit(tx, before)
}
