package rawjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/diff"
)

// Diff returns the hunks of a unified diff between two values, each laid out
// with sorted keys. Either may be empty.
func Diff(before, after jsontext.Value) string {
	layOut := func(v jsontext.Value) []byte {
		if len(v) == 0 {
			return nil
		}
		return append(Indented(jsontext.Value(Canonical(v))), '\n')
	}
	unified := diff.Diff("before", layOut(before), "after", layOut(after))
	return string(unified[max(bytes.Index(unified, []byte("@@")), 0):])
}
