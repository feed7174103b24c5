package rawjson

import (
	"bytes"
	"iter"
	"math"

	"github.com/go-json-experiment/json/jsontext"
)

// InTurn yields the elements of a JSON array, which alias it, up to any mistake. It is
// for an array of a peer's choosing, where [Elements] may take forty times its size.
func InTurn(v jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		dec := jsontext.NewDecoder(bytes.NewBuffer(v), Tolerant)
		if opening, _ := dec.ReadToken(); opening.Kind() != '[' {
			return
		}
		for {
			element, err := dec.ReadValue() // which fails at the array's end too
			if end := int(dec.InputOffset()); err != nil || !yield(v[end-len(element):end:end]) {
				return
			}
		}
	}
}

// Elements returns the elements of a JSON array, which alias it, and nil for any other value.
func Elements(v jsontext.Value) []jsontext.Value { return First(v, math.MaxInt) }

// First is [Elements] for at most the first n of them.
func First(v jsontext.Value, n int) []jsontext.Value {
	if v.Kind() != '[' || !v.IsValid(Tolerant) {
		return nil
	}
	elements := []jsontext.Value{}
	for element := range InTurn(v) {
		if len(elements) >= n {
			break
		}
		elements = append(elements, element)
	}
	return elements
}

// Any reports whether an element of an array matches.
func Any(v jsontext.Value, match func(jsontext.Value) bool) bool {
	for element := range InTurn(v) {
		if match(element) {
			return true
		}
	}
	return false
}

// HasElements reports whether v is an array that is not empty.
func HasElements(v jsontext.Value) bool { return Any(v, func(jsontext.Value) bool { return true }) }
