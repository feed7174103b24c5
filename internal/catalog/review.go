package catalog

import (
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// AwaitsReview reports whether a tool is withheld until an admin accepts it.
func (s *Server) AwaitsReview(t *Tool) bool { return s.Spec.Review && t.changed && t.Withheld == "" }

// IsNew reports whether no definition of the tool was ever accepted.
func (t *Tool) IsNew() bool { return t.changed && t.accepted == "" }

// Diff shows how the tool differs from the definition that was last accepted.
func (t *Tool) Diff() string { return rawjson.Diff(jsontext.Value(t.accepted), t.Definition.JSON) }

// differ ignores the order of keys, which some servers shuffle at each start.
func differ(a, b string) bool {
	return a != b && rawjson.Canonical(jsontext.Value(a)) != rawjson.Canonical(jsontext.Value(b))
}

// recordChanges writes to the audit trail how a server changed its catalog,
// and accepts that if nobody reviews it.
func recordChanges(tx *store.Tx, server string, before, after []store.Tool) error {
	audit := func(verb, name, detail string) error {
		return tx.Audit("server "+server, "tool."+verb, tool.Ref{Server: server, Name: name}.String(), detail)
	}
	old := make(map[string]string, len(before))
	for _, t := range before {
		old[t.Name] = t.Definition
	}
	for _, t := range after {
		var err error
		if definition, known := old[t.Name]; !known {
			err = audit("added", t.Name, "")
		} else if differ(definition, t.Definition) {
			err = audit("changed", t.Name, rawjson.Diff(jsontext.Value(definition), jsontext.Value(t.Definition)))
		}
		if err != nil {
			return err
		}
		delete(old, t.Name)
	}
	for name := range old {
		if err := audit("removed", name, ""); err != nil {
			return err
		}
	}
	servers, err := tx.Servers()
	if err != nil || servers[server].Spec.Review {
		return err
	}
	return tx.AcceptTools(tool.Ref{Server: server, Name: tool.Every})
}
