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
	var array []byte // nil until an element changes
	count := 0
	for element := range InTurn(v) {
		replaced := replace(element)
		if array == nil && !bytes.Equal(replaced, element) {
			array = appendFirst(make([]byte, 0, len(v)), v, count)
		}
		if count++; array != nil {
			array = append(append(array, ','), replaced...)
		}
	}
	if array == nil {
		return v
	}
	array[0] = '['
	return append(array, ']')
}

// appendFirst appends the first n elements of an array, each after a comma.
func appendFirst(dst []byte, v jsontext.Value, n int) []byte {
	for element := range InTurn(v) {
		if n--; n < 0 {
			break
		}
		dst = append(append(dst, ','), element...)
	}
	return dst
}

// Strings encodes an array of strings.
func Strings(texts []string) jsontext.Value {
	quoted := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return Array(quoted...)
}
