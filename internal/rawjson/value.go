package rawjson

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote encodes s as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func Quote(s string) jsontext.Value { return appendQuote(nil, s) }

func appendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // its only error reports the replacement
	return dst
}

// Unquote returns the text of a JSON string, and "" for any other value.
func Unquote(v jsontext.Value) string {
	if v.Kind() != '"' {
		return ""
	}
	v = trimSpace(v)
	if end := 1 + bytes.IndexByte(v[1:], '"'); end > 0 && bytes.IndexByte(v[:end], '\\') < 0 && utf8.Valid(v[:end]) {
		return string(v[1:end]) // many times as fast as a scan
	}
	text, _ := jsontext.AppendUnquote(nil, v) // likewise
	return string(text)
}

// trimSpace drops what JSON counts as space, which is less than Unicode does.
func trimSpace(data []byte) []byte { return bytes.Trim(data, " \t\r\n") }

// Int encodes n.
func Int(n int64) jsontext.Value { return strconv.AppendInt(nil, n, 10) }

// Members returns the members of a JSON object, and nil for any other value.
func Members(v jsontext.Value) Object {
	if v.Kind() != '{' {
		return nil
	}
	object, _ := ParseObject(v)
	return object
}

// Array encodes the elements as a JSON array.
func Array(elements ...jsontext.Value) jsontext.Value {
	array := []byte{'['}
	for i, e := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, e...)
	}
	return append(array, ']')
}

// IsAbsent reports whether v is missing or null.
func IsAbsent(v jsontext.Value) bool { return len(v) == 0 || v.Kind() == 'n' }

// TrimBOM drops the byte order mark that Windows programs put before JSON.
func TrimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")) }

// Canonical returns v with its keys sorted and its strings and spacing in one
// form, for comparing and never for sending. Numbers stay as they were written.
func Canonical(v jsontext.Value) string {
	v = v.Clone()
	// What is not JSON is left as it is, and equals only itself.
	_ = v.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return string(v)
}
