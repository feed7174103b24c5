package catalog

import (
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// vetEntries keeps the first entry under each key, and mends what would fail the
// whole list in the official clients, other servers' entries included.
func vetEntries(entries []jsontext.Value, key string) (kept []jsontext.Value) {
	seen := map[string]bool{"": true}
	for _, entry := range entries {
		object := rawjson.Members(entry)
		if seen[object.Text(key)] {
			continue
		}
		seen[object.Text(key)] = true
		if object = entryShape.fit(object); object.Get("name") == nil {
			object = object.With("name", object.Get(key))
		}
		kept = append(kept, object.JSON())
	}
	return kept
}

// A shape has a mender for each standard member of an object.
type shape map[string]mender

// A mender returns a value as clients accept it, or nil if it is to be left out.
type mender func(jsontext.Value) jsontext.Value

var entryShape = shape{
	"name": ofKind('"'), "title": ofKind('"'), "description": ofKind('"'), "mimeType": ofKind('"'), "size": ofKind('0'), "_meta": ofKind('{'),
	"arguments":   listOf(shape{"name": ofKind('"'), "title": ofKind('"'), "description": ofKind('"'), "required": ofKind('t', 'f')}.needing("name")),
	"icons":       listOf(shape{"src": ofKind('"'), "mimeType": ofKind('"'), "sizes": listOf(ofKind('"')), "theme": oneOf("light", "dark")}.needing("src")),
	"annotations": shape{"audience": listOf(oneOf("user", "assistant")), "priority": keptIf(isFraction), "lastModified": keptIf(isInstant)}.needing(),
}

func (s shape) fit(object rawjson.Object) rawjson.Object {
	fitted := rawjson.Object{}
	for _, m := range object {
		if mend := s[m.Name]; mend != nil {
			m.Value = mend(m.Value)
		}
		if m.Value != nil {
			fitted = append(fitted, m)
		}
	}
	return fitted
}

// needing returns the mender of an object that is of no use without these members.
func (s shape) needing(names ...string) mender {
	return func(value jsontext.Value) jsontext.Value {
		object := s.fit(rawjson.Members(value))
		if value.Kind() != '{' || slices.ContainsFunc(names, func(name string) bool { return object.Get(name) == nil }) {
			return nil
		}
		return object.JSON()
	}
}

func listOf(mend mender) mender {
	return func(value jsontext.Value) jsontext.Value {
		if value.Kind() != '[' {
			return nil
		}
		var kept []jsontext.Value
		for element := range rawjson.InTurn(value) {
			if element = mend(element); element != nil {
				kept = append(kept, element)
			}
		}
		return rawjson.Array(kept...)
	}
}

func keptIf(fits func(jsontext.Value) bool) mender {
	return func(value jsontext.Value) jsontext.Value {
		if !fits(value) {
			return nil
		}
		return value
	}
}

func ofKind(kinds ...jsontext.Kind) mender {
	return keptIf(func(value jsontext.Value) bool { return slices.Contains(kinds, value.Kind()) })
}

func oneOf(words ...string) mender {
	return keptIf(func(value jsontext.Value) bool { return slices.Contains(words, rawjson.Unquote(value)) })
}

func isFraction(value jsontext.Value) bool {
	n, err := strconv.ParseFloat(string(value), 64)
	return err == nil && n >= 0 && n <= 1
}

func isInstant(value jsontext.Value) bool {
	_, err := time.Parse(time.RFC3339, rawjson.Unquote(value))
	return err == nil
}
