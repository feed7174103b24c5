package admin

import (
	"cmp"
	"context"
	"strings"

	"toolgate/internal/fault"
	"toolgate/internal/store"
)

// An actor is who an action is done for. Every action asks for the least role
// that it needs, so no door and no page decides who may do what.
type actor struct {
	name string
	role store.Role
	// person is the email of who acts, or of who answers for the key that acts.
	person string
	// syncs is the one server that a sync key may check. Such a key has no role.
	syncs string
	// A reader and an editor have no role but what lendRole gives them.
	reader, editor bool
}

type actorKey struct{}

// As returns a context whose actions are the gateway's own, under the given name.
func As(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor{name: name, role: store.Owner})
}

// AsKey returns a context whose actions are those of an admin key's or a sync key's holder.
func AsKey(ctx context.Context, key store.Key) context.Context {
	if key.Kind == store.SyncKey {
		return context.WithValue(ctx, actorKey{}, actor{name: key.ID, syncs: key.Owner})
	}
	a := actor{name: cmp.Or(key.Name, key.ID), person: key.Maker}
	a.reader, a.editor = key.Role == store.ReadOnly, key.Role == store.Editor || ctx.Value(editorKey{}) != nil
	switch {
	case a.editor: // names repeat, and ownsCredential must know the editor's own changes from all others
		a.name = strings.TrimSpace(key.Name + " (editor " + key.ID + ")")
	case !a.reader:
		a.role = key.Role
	}
	return context.WithValue(ctx, actorKey{}, a)
}

// AsUser returns a context whose actions are a person's.
func AsUser(ctx context.Context, user store.User) context.Context {
	return context.WithValue(ctx, actorKey{}, actor{name: user.Email, role: user.Role, person: user.Email})
}

func actorIn(ctx context.Context) actor {
	a, _ := ctx.Value(actorKey{}).(actor)
	return a
}

func actorOf(ctx context.Context) string { return actorIn(ctx).name }

func roleOf(ctx context.Context) store.Role { return actorIn(ctx).role }

func personOf(ctx context.Context) string { return actorIn(ctx).person }

// holdRole goes before handing out access. It refuses a person who has lost
// their role since the request began, and holds the role until tx ends.
func holdRole(ctx context.Context, tx *store.Tx) error {
	if err := tx.LockUsers(); err != nil || personOf(ctx) == "" {
		return err
	}
	user, err := tx.User(personOf(ctx))
	if err == nil && (user == nil || !user.Role.AtLeast(roleOf(ctx))) {
		return fault.New(fault.Forbidden, "Your role has just been changed. Sign in again.")
	}
	return err
}

// permitCheck lets through an admin, and the server's own sync key.
func permitCheck(ctx context.Context, server string) error {
	switch a := actorIn(ctx); a.syncs {
	case "":
		return Permit(ctx, store.Admin)
	case server:
		return nil
	default:
		return fault.New(fault.Forbidden, "This sync key is another server's. Make one with `toolgate key create --sync SERVER`.")
	}
}

// Permit refuses an actor whose role is lower than least, and a context with none.
func Permit(ctx context.Context, least store.Role) error {
	switch a := actorIn(ctx); {
	case a.role.AtLeast(least):
		return nil
	case a.reader, a.editor:
		return a.outOfReach()
	}
	return fault.New(fault.Forbidden, "This takes the role %s. Ask someone who has it.", least)
}
