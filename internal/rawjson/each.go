package rawjson

import "github.com/go-json-experiment/json/jsontext"

// Each returns the object with every element of one of its arrays replaced. If
// it has no such array, it is returned as it is.
func (o Object) Each(name string, replace func(jsontext.Value) jsontext.Value) Object {
	var array []byte
	for element := range InTurn(o.Get(name)) {
		array = append(append(array, ','), replace(element)...)
	}
	if array == nil {
		return o
	}
	array[0] = '['
	return o.With(name, append(array, ']'))
}

// Strings encodes an array of strings.
func Strings(texts []string) jsontext.Value {
	quoted := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return Array(quoted...)
}
