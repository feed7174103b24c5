package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Numbers are compared exactly, so 1e999999999 would be written out in full.
const (
	maxNumberLength = 10_000
	maxExponent     = 1_000
)

// number is the type in which the validator takes a number with all its digits.
type number = json.Number

var errNotJSON = errors.New("not valid JSON")

type decoder struct {
	input  bytes.Buffer // read in place
	tokens jsontext.Decoder
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// decode returns data in the validator's types. Its errors quote no value.
func decode(data jsontext.Value, maxDepth int) (any, error) {
	d := decoders.Get().(*decoder)
	d.input = *bytes.NewBuffer(data)
	d.tokens.Reset(&d.input, rawjson.Tolerant)
	defer func() {
		d.input = bytes.Buffer{}
		d.tokens.Reset(&d.input)
		decoders.Put(d)
	}()

	value, err := d.value(maxDepth)
	if err != nil {
		return nil, err
	}
	if _, err := d.tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errNotJSON
	}
	return value, nil
}

func (d *decoder) value(maxDepth int) (any, error) {
	if d.tokens.PeekKind() == '"' {
		text, err := d.tokens.ReadValue() // a token's String would scan it again
		if err != nil {
			return nil, errNotJSON
		}
		return rawjson.Unquote(text), nil
	}
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, errNotJSON
	}
	if d.tokens.StackDepth() > maxDepth {
		return nil, fmt.Errorf("nested deeper than %d levels", maxDepth)
	}
	switch token.Kind() {
	case '{':
		return d.object(maxDepth)
	case '[':
		return d.array(maxDepth)
	case '0':
		return d.number(token.String())
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func (d *decoder) object(maxDepth int) (any, error) {
	object := map[string]any{}
	for {
		token, err := d.tokens.ReadToken()
		if err != nil {
			return nil, errNotJSON
		}
		if token.Kind() == '}' {
			return object, nil
		}
		name := token.String()
		if object[name], err = d.value(maxDepth); err != nil {
			return nil, err
		}
	}
}

func (d *decoder) array(maxDepth int) (any, error) {
	array := []any{}
	for d.tokens.PeekKind() != ']' {
		element, err := d.value(maxDepth)
		if err != nil {
			return nil, err
		}
		array = append(array, element)
	}
	if _, err := d.tokens.ReadToken(); err != nil {
		return nil, errNotJSON
	}
	return array, nil
}

func (d *decoder) number(text string) (any, error) {
	exponent := 0
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(text[i+1:]) // the nearest int, if it overflows
	}
	if len(text) > maxNumberLength || exponent > maxExponent || exponent < -maxExponent {
		return nil, fmt.Errorf("%s: a number may have at most %d digits and an exponent within ±%d",
			pathOf(slices.Collect(d.tokens.StackPointer().Tokens()), "the value"), maxNumberLength, maxExponent)
	}
	return number(text), nil
}
