package admin

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// note tells the caller and the audit trail what became of an object. Its specs hold no secret.
func (e *edit) note(kind, name string, existed bool, before, after any, rekeyed bool) error {
	action, old := Updated, encode(before)
	if !existed {
		action, old = Created, nil
	}
	detail := rawjson.Diff(old, encode(after))
	if rekeyed {
		detail += SecretSet + "\n"
	}
	if detail == "" {
		action = Unchanged
	}
	change := Change{Kind: kind, Name: name, Action: action}
	if action == Updated {
		change.Diff = detail
	}
	e.changes = append(e.changes, change)
	if action == Unchanged {
		return nil
	}
	return e.tx.Audit(e.actor, kind+"."+action, name, detail)
}

// same compares specs as they would be stored.
func same[T any](a, b T) bool { return slices.Equal(encode(a), encode(b)) }

func encode(spec any) jsontext.Value {
	encoded, _ := json.Marshal(spec, json.Deterministic(true)) // a spec that does not encode is refused when stored
	return encoded
}
