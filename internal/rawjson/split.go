package rawjson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Split is [Members] for a value that has been parsed before. It checks nothing,
// and so leaps over long strings, which a call's path would scan at every step.
func Split(v jsontext.Value) Object {
	if v.Kind() != '{' {
		return nil
	}
	object := make(Object, 0, 4)
	var name jsontext.Value
	depth, start := 0, 0 // start is that of the member's value, once its name is read
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := closingQuote(v, i)
			if start == 0 && end < len(v) {
				name = v[i : end+1]
			}
			i = end
		case ':':
			if depth == 1 {
				start = i + 1
			}
		case '{', '[':
			depth++
		case ',', '}', ']':
			if depth == 1 && start > 0 {
				object, start = append(object, Member{Unquote(name), slices.Clip(trimSpace(v[start:i]))}), 0
			}
			if c != ',' {
				if depth--; depth == 0 {
					return object
				}
			}
		}
	}
	return nil
}

// closingQuote returns where the string that opens at i ends, or len(v).
func closingQuote(v []byte, i int) int {
	for {
		next := bytes.IndexByte(v[i+1:], '"')
		if next < 0 {
			return len(v)
		}
		i += 1 + next
		if backslashes := i - len(bytes.TrimRight(v[:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
}
