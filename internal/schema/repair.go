package schema

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Each repair mends one kind of slip in the keywords of one schema.

func (m *mender) dropNulls(s rawjson.Object, path []string) rawjson.Object {
	return slices.DeleteFunc(s, func(member rawjson.Member) bool {
		isData := member.Name == "const" || member.Name == "default" || member.Name == "example" || strings.HasPrefix(member.Name, "x-")
		if isData || member.Value.Kind() != 'n' {
			return false
		}
		m.note(path, "%q was null and was dropped", member.Name)
		return true
	})
}

func (m *mender) nameTypes(s rawjson.Object, path []string) rawjson.Object {
	declared := s.Get("type")
	if declared == nil {
		return s
	}
	types := typesOf(declared)
	if types == nil {
		m.note(path, "the type %s was dropped, so any value is accepted", declared)
		return s.Without("type")
	}
	if slices.Equal(types, textsOf(declared)) {
		return s
	}
	mended := rawjson.Strings(types)
	if declared.Kind() != '[' {
		mended = rawjson.Quote(types[0])
	}
	m.note(path, "the type %s was read as %s", declared, mended)
	return s.With("type", mended)
}

// typesOf returns the types that a declaration means, and nil for any type.
func typesOf(declared jsontext.Value) []string {
	if rawjson.IsAbsent(declared) {
		return nil
	}
	names := textsOf(declared)
	for i, name := range names {
		if names[i] = typeNamed(name); names[i] == "" {
			return nil
		}
	}
	return distinct(names)
}

// typeNamed translates the type names of programming languages. It returns ""
// for any type, and an unknown name as it is.
func typeNamed(name string) string {
	switch lower := strings.ToLower(name); lower {
	case "string", "integer", "number", "boolean", "array", "object", "null":
		return lower
	case "str", "text", "char", "date", "datetime", "date-time", "time", "uuid":
		return "string"
	case "int", "long", "short", "int32", "int64", "uint", "uint32", "uint64", "bigint":
		return "integer"
	case "float", "double", "decimal", "float32", "float64", "numeric":
		return "number"
	case "bool":
		return "boolean"
	case "list", "tuple", "set":
		return "array"
	case "dict", "map", "record":
		return "object"
	case "", "none", "nonetype", "nil":
		return "null"
	case "any", "unknown", "mixed", "*":
		return ""
	}
	return name
}

// listRequired makes required a list of distinct names, and moves into it each
// property's own "required": true.
func (m *mender) listRequired(s rawjson.Object, path []string) rawjson.Object {
	before := m.repairs
	var names []string
	switch required := s.Get("required"); required.Kind() {
	case 't', 'f':
		m.note(path, `"required": %s was dropped`, required)
	case '"', '[':
		names = distinct(textsOf(required))
		if len(names) != len(rawjson.Elements(required)) || len(names) == 0 && m.draft == 4 {
			m.note(path, `"required" was made a list of distinct names`)
		}
	}
	properties, moved := s.Object("properties"), false
	for i, p := range properties {
		if property := rawjson.Members(p.Value); property.True("required") {
			m.note(append(slices.Clip(path), "properties", p.Name), `"required": true was moved to its object's list`)
			properties[i].Value, names, moved = property.Without("required").JSON(), append(names, p.Name), true
		}
	}
	if moved {
		s = s.With("properties", properties.JSON())
	}
	switch {
	case m.repairs == before:
		return s
	case len(names) == 0:
		return s.Without("required")
	default:
		return s.With("required", rawjson.Strings(distinct(names)))
	}
}

func (m *mender) unquoteNumbers(s rawjson.Object, path []string) rawjson.Object {
	for _, keyword := range []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
	} {
		if n := jsontext.Value(s.Text(keyword)); n.Kind() == '0' && n.IsValid() {
			m.note(path, "%q was text and was read as a number", keyword)
			s = s.With(keyword, n)
		}
	}
	return s
}

// moveExclusiveBounds translates the flags of draft-04 and OpenAPI 3.0.
func (m *mender) moveExclusiveBounds(s rawjson.Object, path []string) rawjson.Object {
	for _, pair := range [][2]string{{"exclusiveMinimum", "minimum"}, {"exclusiveMaximum", "maximum"}} {
		flag, bound := pair[0], pair[1]
		if kind := s.Get(flag).Kind(); m.draft == 4 || kind != 't' && kind != 'f' {
			continue
		}
		m.note(path, "%q was rewritten from its draft-04 form", flag)
		if s.True(flag) && s.Get(bound) != nil {
			s = s.With(flag, s.Get(bound)).Without(bound)
		} else {
			s = s.Without(flag)
		}
	}
	return s
}

// moveTuple translates the tuple of a draft-07 schema that does not say it is one.
func (m *mender) moveTuple(s rawjson.Object, path []string) rawjson.Object {
	items := s.Get("items")
	if m.draft != 2020 || items.Kind() != '[' || isEmptyArray(items) {
		return s
	}
	m.note(path, `the list in "items" was moved to "prefixItems"`)
	s = s.Without("prefixItems")
	for i, member := range s {
		switch member.Name {
		case "items":
			s[i].Name = "prefixItems"
		case "additionalItems":
			s[i].Name = "items"
		}
	}
	return s
}

func (m *mender) listValues(s rawjson.Object, path []string) rawjson.Object {
	if examples := s.Get("examples"); examples != nil && examples.Kind() != '[' {
		m.note(path, `"examples" was made a list`)
		s = s.With("examples", rawjson.Array(examples))
	}
	choices := rawjson.Elements(s.Get("enum"))
	if once := distinct(choices); len(once) < len(choices) {
		m.note(path, `the repeats in "enum" were dropped`)
		s = s.With("enum", rawjson.Array(once...))
	}
	return s
}

// textsOf reads one string or a list of them. Any other value stands as it is
// written, except null, which is "".
func textsOf(v jsontext.Value) []string {
	elements := []jsontext.Value{v}
	if v.Kind() == '[' {
		elements = rawjson.Elements(v)
	}
	texts := make([]string, len(elements))
	for i, e := range elements {
		if texts[i] = string(e); e.Kind() == '"' || e.Kind() == 'n' {
			texts[i] = rawjson.Unquote(e)
		}
	}
	return texts
}

// distinct keeps the first of equal values, in their order.
func distinct[T ~string | ~[]byte](values []T) []T {
	var kept []T
	seen := map[string]bool{}
	for _, v := range values {
		if !seen[string(v)] {
			seen[string(v)] = true
			kept = append(kept, v)
		}
	}
	return kept
}
