package rawjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Each is [Map] for one of the object's members.
func (o Object) Each(name string, replace func(jsontext.Value) jsontext.Value) Object {
	if array := o.Get(name); array != nil {
		if mapped := Map(array, replace); !bytes.Equal(mapped, array) {
			return o.With(name, mapped)
		}
	}
	return o
}

// Map returns a valid array with every element replaced. If none changes, or v is no array, it returns v.
func Map(v jsontext.Value, replace func(jsontext.Value) jsontext.Value) jsontext.Value {
	var array []byte
	changed := false
	for element := range InTurn(v) {
		replaced := replace(element)
		array, changed = append(append(array, ','), replaced...), changed || !bytes.Equal(replaced, element)
	}
	if !changed {
		return v
	}
	array[0] = '['
	return append(array, ']')
}

// Strings encodes an array of strings.
func Strings(texts []string) jsontext.Value {
	quoted := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return Array(quoted...)
}
