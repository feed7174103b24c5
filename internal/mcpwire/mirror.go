package mcpwire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"toolgate/internal/rawjson"
)

const mirrorKeyword = "x-mcp-header"

// A Mirror is an argument that a modern request repeats in a header.
type Mirror struct {
	Header string
	path   []string
}

// Mirrors returns what a tool's input schema asks to have mirrored. An error means
// that clients must drop the tool.
func Mirrors(schema jsontext.Value) ([]Mirror, error) {
	if !bytes.Contains(schema, []byte(mirrorKeyword)) {
		return nil, nil
	}
	var mirrors []Mirror
	if err := collectMirrors(rawjson.Members(schema), nil, &mirrors); err != nil {
		return nil, fmt.Errorf("%s: %w", mirrorKeyword, err)
	}
	if countMirrors(schema) > len(mirrors) {
		return nil, errors.New(mirrorKeyword + " may stand only on a property that is reached through properties alone")
	}
	return mirrors, nil
}

func collectMirrors(schema rawjson.Object, path []string, mirrors *[]Mirror) error {
	for _, property := range schema.Object("properties") {
		path, property := append(slices.Clip(path), property.Name), rawjson.Members(property.Value)
		if property.Get(mirrorKeyword) != nil {
			name := property.Text(mirrorKeyword)
			header := http.CanonicalHeaderKey(HeaderParamPrefix + name)
			switch {
			case !httpguts.ValidHeaderFieldName(name):
				return fmt.Errorf("%q is not a header name", name)
			case !slices.Contains([]string{"string", "boolean", "integer"}, property.Text("type")):
				return fmt.Errorf("%q is not on a string, a boolean or an integer", name)
			case slices.ContainsFunc(*mirrors, func(m Mirror) bool { return m.Header == header }):
				return fmt.Errorf("%q is used twice", name)
			}
			*mirrors = append(*mirrors, Mirror{Header: header, path: path})
		}
		if err := collectMirrors(property, path, mirrors); err != nil {
			return err
		}
	}
	return nil
}

// countMirrors counts the annotations wherever they stand.
func countMirrors(value jsontext.Value) (count int) {
	for _, element := range rawjson.Elements(value) {
		count += countMirrors(element)
	}
	for _, m := range rawjson.Members(value) {
		if m.Name == mirrorKeyword && m.Value.Kind() == '"' {
			count++
		}
		count += countMirrors(m.Value)
	}
	return count
}

// Text returns the mirrored argument as its header states it, before
// [EncodeHeader]. An absent or null argument has no header.
func (m Mirror) Text(arguments jsontext.Value) (string, bool) {
	switch value := m.argument(arguments); value.Kind() {
	case '"':
		return rawjson.Unquote(value), true
	case '0':
		return plainInteger(string(value)), true
	case 't', 'f':
		return string(value), true
	default:
		return "", false
	}
}

// Matches reports whether a request's headers agree with its arguments.
func (m Mirror) Matches(header http.Header, arguments jsontext.Value) bool {
	values := header.Values(m.Header)
	want, present := m.Text(arguments)
	if !present || len(values) != 1 {
		return !present && len(values) == 0
	}
	got, ok := DecodeHeader(values[0])
	if m.argument(arguments).Kind() == '0' {
		got = plainInteger(got)
	}
	return ok && got == want
}

func (m Mirror) argument(value jsontext.Value) jsontext.Value {
	for _, name := range m.path {
		value = rawjson.Members(value).Get(name)
	}
	return value
}

// plainInteger writes 4.0 and 4e0 as 4.
func plainInteger(number string) string {
	if f, err := strconv.ParseFloat(number, 64); err == nil && math.Abs(f) < 1<<53 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return number
}
