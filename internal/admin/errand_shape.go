package admin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// maxShapeParts bounds how far unions and references are followed, circular ones too.
const maxShapeParts = 32

// A shape is all that a schema says of one place in a value, through its
// references and unions. It remembers what lies below it, so that a long list
// costs no more reading of the schema than a short one.
type shape struct {
	root       jsontext.Value
	parts      []rawjson.Object
	properties map[string][]jsontext.Value
	tuple      []jsontext.Value
	below      map[string]*shape
}

func newShape(root jsontext.Value) *shape { return shapeOf(root, []jsontext.Value{root}) }

func shapeOf(root jsontext.Value, schemas []jsontext.Value) *shape {
	s := &shape{root: root, properties: map[string][]jsontext.Value{}, below: map[string]*shape{}}
	schemas = slices.Clip(schemas)
	for i := 0; i < len(schemas) && i < maxShapeParts; i++ {
		part := rawjson.Members(schemas[i])
		s.parts = append(s.parts, part)
		for _, property := range part.Object("properties") {
			s.properties[property.Name] = append(s.properties[property.Name], property.Value)
		}
		if s.tuple == nil {
			s.tuple = append(rawjson.Elements(part.Get("prefixItems")), rawjson.Elements(part.Get("items"))...)
		}
		if pointer, local := strings.CutPrefix(part.Text("$ref"), "#"); local {
			schemas = append(schemas, valueAt(root, jsontext.Pointer(pointer)))
		}
		for _, union := range []string{"allOf", "anyOf", "oneOf"} {
			schemas = append(schemas, rawjson.Elements(part.Get(union))...)
		}
	}
	return s
}

func valueAt(value jsontext.Value, pointer jsontext.Pointer) jsontext.Value {
	for token := range pointer.Tokens() {
		elements := rawjson.Elements(value)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(elements) {
			value = elements[i]
		} else {
			value = rawjson.Members(value).Get(token)
		}
	}
	return value
}

func (s *shape) member(name string) (_ *shape, declared bool) {
	if schemas := s.properties[name]; schemas != nil {
		return s.descend("."+name, schemas), true
	}
	return s.descend("others", s.keyword("additionalProperties")), false
}

func (s *shape) item(i int) *shape {
	if i < len(s.tuple) {
		return s.descend(strconv.Itoa(i), s.tuple[i:i+1])
	}
	return s.descend("items", s.keyword("items"))
}

func (s *shape) descend(key string, schemas []jsontext.Value) *shape {
	if s.below[key] == nil {
		s.below[key] = shapeOf(s.root, schemas)
	}
	return s.below[key]
}

// keyword returns the schemas that the parts have under a name.
func (s *shape) keyword(name string) (schemas []jsontext.Value) {
	for _, part := range s.parts {
		if schema := part.Get(name); schema.Kind() == '{' {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// isMap reports whether the schema describes values and leaves their keys free.
func (s *shape) isMap() bool {
	return len(s.properties) == 0 && len(s.keyword("additionalProperties")) > 0
}

// isClosed reports whether the schema names its members and speaks of no others.
func (s *shape) isClosed() bool {
	return len(s.properties) > 0 && len(s.keyword("additionalProperties"))+len(s.keyword("patternProperties")) == 0
}

// own is the schema as it stands at this place. A declared member has one.
func (s *shape) own() rawjson.Object { return s.parts[0] }

func (s *shape) text(keyword string) string {
	for _, part := range s.parts {
		if text := part.Text(keyword); text != "" {
			return text
		}
	}
	return ""
}
