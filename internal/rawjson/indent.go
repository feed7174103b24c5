package rawjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// maxIndentation bounds the spaces of one layout. They grow as length times depth, so 18 KB of brackets would take 160 MB.
const maxIndentation = 4 << 20

// Indented returns a copy of v that is laid out for people, unless that is no JSON or would be vast.
func Indented(v jsontext.Value) jsontext.Value {
	const indent = "  "
	v = v.Clone()
	dec := jsontext.NewDecoder(bytes.NewBuffer(v), Tolerant)
	for spaces := 0; spaces <= maxIndentation; spaces += len(indent) * dec.StackDepth() {
		if _, err := dec.ReadToken(); err != nil {
			_ = v.Format(Tolerant, jsontext.WithIndent(indent)) // it fails whole
			break
		}
	}
	return v
}
