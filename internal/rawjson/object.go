// Package rawjson edits JSON without interpreting it, so that what passes
// through keeps every digit, its order and the fields that we do not know.
package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Member is one name of an object, with its value as it was written.
type Member struct {
	Name  string
	Value jsontext.Value
}

// An Object is a JSON object, one level deep. No method changes its receiver.
type Object []Member

// ErrNotObject is returned for valid JSON of another kind.
var ErrNotObject = errors.New("not a JSON object")

// Tolerant reads what JavaScript reads: repeated names and lone surrogates.
var Tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// ParseObject splits data, [Tolerant]ly, into members that alias it.
func ParseObject(data []byte) (Object, error) {
	object, err := parseObject(data, Tolerant)
	return object, Plain(err)
}

// ParseStrictObject is [ParseObject] for what a caller sends. At any depth it
// refuses repeated names and broken Unicode, which two parsers could read
// differently, and nesting deeper than maxDepth.
func ParseStrictObject(data []byte, maxDepth int) (Object, error) {
	if deeperThan(data, maxDepth) {
		return nil, fmt.Errorf("nested deeper than the json_depth limit of %d levels", maxDepth)
	}
	object, err := parseObject(data, jsontext.AllowDuplicateNames(false))
	return object, Plain(err)
}

type parser struct {
	input   bytes.Buffer // the decoder reads a Buffer in place
	decoder jsontext.Decoder
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func parseObject(data []byte, options jsontext.Options) (Object, error) {
	p := parsers.Get().(*parser)
	p.input = *bytes.NewBuffer(data)
	dec := &p.decoder
	dec.Reset(&p.input, options)
	defer func() {
		p.input = bytes.Buffer{}
		dec.Reset(&p.input)
		parsers.Put(p)
	}()

	if dec.PeekKind() != '{' {
		if _, err := dec.ReadValue(); err != nil {
			return nil, unexpectedEnd(err)
		}
		return nil, ErrNotObject
	}
	if _, err := dec.ReadToken(); err != nil {
		return nil, err
	}
	object := make(Object, 0, 4)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			break
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return nil, err
		}
		end := int(dec.InputOffset())
		object = append(object, Member{name, data[end-len(value) : end : end]})
	}
	if len(trimSpace(data[dec.InputOffset():])) > 0 {
		return nil, errors.New("unexpected text after the JSON object")
	}
	return object, nil
}

func unexpectedEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Get returns the named value, or nil. Of repeated names the last one counts.
func (o Object) Get(name string) jsontext.Value {
	for _, m := range slices.Backward(o) {
		if m.Name == name {
			return m.Value
		}
	}
	return nil
}

// Text returns the named string, or "" if there is none.
func (o Object) Text(name string) string { return Unquote(o.Get(name)) }

// True reports whether the named value is true.
func (o Object) True(name string) bool { return o.Get(name).Kind() == 't' }

// Object returns the named object, or nil if there is none. Like [Split], it takes it for valid.
func (o Object) Object(name string) Object { return Split(o.Get(name)) }

// With returns the object with the named value set, in its old place if it had one.
func (o Object) With(name string, value jsontext.Value) Object {
	if o.Get(name) == nil {
		return append(slices.Clip(o), Member{name, value})
	}
	o = slices.Clone(o)
	for i := range o {
		if o[i].Name == name {
			o[i].Value = value
		}
	}
	return o
}

// Without returns the object without the named members.
func (o Object) Without(names ...string) Object {
	return o.WithoutFunc(func(name string) bool { return slices.Contains(names, name) })
}

// WithoutFunc returns the object without the members whose name matches.
func (o Object) WithoutFunc(match func(name string) bool) Object {
	matches := func(m Member) bool { return match(m.Name) }
	if !slices.ContainsFunc(o, matches) {
		return o
	}
	return slices.DeleteFunc(slices.Clone(o), matches)
}

// JSON encodes the object.
func (o Object) JSON() jsontext.Value { return o.Append(nil) }

// Append encodes the object at the end of dst.
func (o Object) Append(dst []byte) []byte {
	dst = append(slices.Grow(dst, o.Size()), '{')
	for i, m := range o {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(appendQuote(dst, m.Name), ':'), m.Value...)
	}
	return append(dst, '}')
}

// Size is room enough for the encoded object, unless its names need escapes.
func (o Object) Size() int {
	size := len("{}")
	for _, m := range o {
		size += len(m.Name) + len(m.Value) + len(`"":,`)
	}
	return size
}
