package schemaform

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// maxSteps bounds the references and unions that are followed for one field.
const maxSteps = 32

// A shape is a schema with its references and unions folded into it.
type shape struct {
	keywords   rawjson.Object // where two parts have one, the outer part's
	properties rawjson.Object
	required   []string
	types      []string
	choices    []jsontext.Value
	nullable   bool
	// refs are the references that led here.
	refs []string
	// mixed is set for a union of unlike things, and opaque for what was not followed.
	mixed, opaque bool
}

// A resolver reads the parts of one schema.
type resolver struct {
	root    jsontext.Value
	targets map[string]jsontext.Value
	steps   int
}

func (r *resolver) shapeOf(schema jsontext.Value) shape {
	var s shape
	r.steps = 0
	r.fold(&s, schema)
	return s
}

func (r *resolver) fold(s *shape, schema jsontext.Value) {
	if r.steps++; r.steps > maxSteps {
		s.opaque = true
		return
	}
	part := rawjson.Members(schema)
	s.take(part)
	if ref := part.Text("$ref"); ref != "" {
		s.refs = append(s.refs, ref)
		r.fold(s, r.target(ref))
	}
	for _, also := range rawjson.Elements(part.Get("allOf")) {
		r.fold(s, also)
	}
	r.foldUnion(s, slices.Concat(rawjson.Elements(part.Get("anyOf")), rawjson.Elements(part.Get("oneOf"))))
}

// foldUnion can express one thing or null, and a list of constants.
func (r *resolver) foldUnion(s *shape, branches []jsontext.Value) {
	others := slices.DeleteFunc(slices.Clone(branches), func(b jsontext.Value) bool { return rawjson.Members(b).Text("type") == "null" })
	s.nullable = s.nullable || len(others) < len(branches)
	if len(others) == 1 {
		r.fold(s, others[0])
		return
	}
	for _, branch := range others {
		var one shape
		one.take(rawjson.Members(branch))
		s.choices, s.mixed = append(s.choices, one.choices...), s.mixed || one.choices == nil
	}
}

func (s *shape) take(part rawjson.Object) {
	s.keywords = slices.Concat(part, s.keywords)
	for _, property := range part.Object("properties") {
		if s.properties.Get(property.Name) == nil && len(s.properties) <= maxFields {
			s.properties = append(s.properties, property)
		}
	}
	for _, name := range rawjson.Elements(part.Get("required")) {
		s.required = append(s.required, rawjson.Unquote(name))
	}
	for _, listed := range append(rawjson.Elements(part.Get("type")), part.Get("type")) {
		if name := rawjson.Unquote(listed); name == "null" {
			s.nullable = true
		} else if name != "" && !slices.Contains(s.types, name) {
			s.types = append(s.types, name)
		}
	}
	if s.choices == nil {
		s.choices = rawjson.Elements(part.Get("enum"))
	}
	if constant := part.Get("const"); constant != nil {
		s.choices = []jsontext.Value{constant}
	}
}

// target returns what a reference points to, or nil if that is not in the schema.
func (r *resolver) target(ref string) jsontext.Value {
	if known, ok := r.targets[ref]; ok {
		return known
	}
	var value jsontext.Value
	if pointer, err := url.PathUnescape(ref); err == nil && (ref == "#" || strings.HasPrefix(ref, "#/")) {
		value = r.root
		for name := range jsontext.Pointer(pointer[1:]).Tokens() {
			value = rawjson.Members(value).Get(name)
		}
	}
	r.targets[ref] = value
	return value
}

func (s *shape) kind() Kind {
	is := func(name string) bool { return len(s.types) == 1 && s.types[0] == name }
	switch {
	case s.opaque:
		return Raw
	case len(s.properties) > 0 && (is("object") || s.types == nil):
		return Group
	case s.mixed:
		return Raw
	case len(s.choices) > 0 || is("boolean"):
		return Choice
	case is("string"):
		return Text
	case is("number") || is("integer"):
		return Number
	case is("array") && s.keywords.Get("prefixItems") == nil:
		return List
	}
	return Raw
}
