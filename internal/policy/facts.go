package policy

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Facts are what rules know of one call.
type Facts struct {
	Agent string
	// Arguments are final: presets are in. Both are JSON objects.
	Arguments, Context jsontext.Value
	// Now is in the installation's zone.
	Now time.Time

	converted map[string]any
}

func (f *Facts) variables() map[string]any {
	if f.converted == nil {
		f.converted = map[string]any{"args": members(f.Arguments), "context": members(f.Context), "agent": f.Agent, "now": f.Now}
	}
	return f.converted
}

func members(value jsontext.Value) map[string]any {
	object := map[string]any{}
	for _, m := range rawjson.Members(value) {
		object[m.Name] = native(m.Value)
	}
	return object
}

// native fails a whole list or object for one number in it that is not exact,
// as CEL would take that for equal to anything when it compares two of them.
func native(value jsontext.Value) any {
	switch value.Kind() {
	case '{':
		object := members(value)
		for _, member := range object {
			if _, failed := member.(*types.Err); failed {
				return member
			}
		}
		return object
	case '[':
		list := []any{}
		for _, element := range rawjson.Elements(value) {
			converted := native(element)
			if _, failed := converted.(*types.Err); failed {
				return converted
			}
			list = append(list, converted)
		}
		return list
	case '"':
		return rawjson.Unquote(value)
	case '0':
		return number(value)
	case 't', 'f':
		return value.Kind() == 't'
	default:
		return types.NullValue
	}
}

// number keeps an integer exact. One that CEL could only round fails any rule
// that reads it, so that it is never taken for its neighbour.
func number(literal []byte) any {
	if n, err := strconv.ParseInt(string(literal), 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(string(literal), 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(string(literal), 64); err == nil && bytes.ContainsAny(literal, ".eE") && math.Abs(f) < 1<<53 {
		return f
	}
	return types.NewErr("a number is too large to compare exactly")
}
