package schemaform

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// A Problem is why a field cannot be read.
type Problem string

// The problems.
const (
	Missing   Problem = "missing"
	NotNumber Problem = "not_number"
	NotJSON   Problem = "not_json"
	NotListed Problem = "not_listed"
	TooMany   Problem = "too_many"
)

// Problems are by the names of their fields.
type Problems map[string]Problem

// Value returns what was typed, without the fields that have a problem. What
// is optional and empty is left out, and so is an empty item.
func (f *Form) Value() (jsontext.Value, Problems) {
	problems := Problems{}
	if f.items > maxItems {
		problems[""] = TooMany
	}
	return f.Root.value(problems), problems
}

func (f *Field) value(problems Problems) jsontext.Value {
	switch blank := f.blank(); {
	case blank && !f.Required:
		return nil
	case blank && f.nullable:
		return jsontext.Value("null")
	case f.Kind == Group:
		var object rawjson.Object
		for _, child := range f.Children {
			if value := child.value(problems); value != nil {
				object = append(object, rawjson.Member{Name: child.Key, Value: value})
			}
		}
		return object.JSON()
	case f.Kind == List:
		var items []jsontext.Value
		for _, child := range f.Children {
			if value := child.value(problems); value != nil {
				items = append(items, value)
			}
		}
		return rawjson.Array(items...)
	case blank:
		problems[f.Name] = Missing
		return nil
	}
	value, problem := f.read()
	if problem != "" {
		problems[f.Name] = problem
	}
	return value
}

func (f *Field) read() (jsontext.Value, Problem) {
	value := jsontext.Value(strings.TrimSpace(f.typed))
	switch {
	case f.Kind == Text:
		return rawjson.Quote(f.typed), ""
	case f.Kind == Choice && !slices.Contains(f.Choices, f.typed):
		return nil, NotListed
	case f.Kind == Number && (value.Kind() != '0' || !value.IsValid()):
		return nil, NotNumber
	case !value.IsValid():
		return nil, NotJSON
	}
	return value, ""
}

func (f *Field) blank() bool {
	switch f.Kind {
	case Group, List:
		return !slices.ContainsFunc(f.Children, func(child *Field) bool { return !child.blank() })
	case Text:
		return f.typed == ""
	default:
		return strings.TrimSpace(f.typed) == ""
	}
}
