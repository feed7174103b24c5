package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// maxNotes keeps a schema with one slip in every property from filling a page.
const maxNotes = 10

// Mend returns a tool's input schema in a form that compiles and that every
// client accepts, with a note for each repair. A good schema comes back byte
// for byte. An error says why the tool cannot be offered.
func Mend(input jsontext.Value) (mended jsontext.Value, notes []string, err error) {
	if rawjson.IsAbsent(input) || input.Kind() == 't' || isEmptyArray(input) {
		return jsontext.Value(`{"type":"object"}`), []string{"The input schema is missing, so any arguments are accepted."}, nil
	}
	if _, err := decode(input, maxDepth); err != nil {
		return nil, nil, fmt.Errorf("the schema cannot be read: %w", err)
	}
	root, err := rawjson.ParseObject(input)
	if err != nil {
		return nil, nil, errors.New("the schema is not a JSON object")
	}
	m := mender{draft: draftOf(root.Text("$schema"))}
	if root, err = m.root(root); err != nil {
		return nil, nil, err
	}
	if mended = input; m.repairs > 0 {
		mended = root.JSON()
	}
	if _, err := Compile(mended); err != nil {
		mended = m.schema(mended, nil)
		if _, err := Compile(mended); err != nil {
			return nil, nil, err
		}
	}
	if m.repairs > maxNotes {
		m.notes = append(m.notes, fmt.Sprintf("There were %d more repairs.", m.repairs-maxNotes))
	}
	return mended, m.notes, nil
}

type mender struct {
	draft   int
	repairs int
	notes   []string
}

func (m *mender) note(path []string, format string, args ...any) {
	if m.repairs++; m.repairs <= maxNotes {
		m.notes = append(m.notes, "At "+pathOf(path, "the root")+", "+clip(fmt.Sprintf(format, args...))+".")
	}
}

// root repairs what is valid JSON Schema and yet not valid MCP.
func (m *mender) root(root rawjson.Object) (rawjson.Object, error) {
	if declared := root.Get("type"); rawjson.Unquote(declared) != "object" {
		if types := typesOf(declared); types != nil && !slices.Contains(types, "object") {
			return nil, fmt.Errorf("the schema has the type %s, and a tool's arguments must be an object", clip(string(declared)))
		}
		root = root.With("type", rawjson.Quote("object"))
		m.note(nil, `the type was set to "object"`)
	}
	properties, before := root.Object("properties"), m.repairs
	for i, p := range properties {
		switch p.Value.Kind() {
		case 't':
			properties[i].Value = jsontext.Value(`{}`)
		case 'f':
			properties[i].Value = jsontext.Value(`{"not":{}}`)
		default:
			continue
		}
		m.note([]string{"properties", p.Name}, "the schema %s was written as %s", p.Value, properties[i].Value)
	}
	if m.repairs > before {
		root = root.With("properties", properties.JSON())
	}
	return root, nil
}

// schema repairs one schema and those inside it. What needs no repair keeps
// its bytes, and data such as a default is never taken for a schema.
func (m *mender) schema(value jsontext.Value, path []string) jsontext.Value {
	before := m.repairs
	object := rawjson.Members(value)
	switch {
	case value.Kind() == 'n' || isEmptyArray(value):
		m.note(path, "%s was read as a schema that accepts anything", value)
		return jsontext.Value(`{}`)
	case value.Kind() == '"':
		m.note(path, "%s was read as a type", value)
		object = rawjson.Object{}.With("type", value)
	}
	for _, repair := range []func(rawjson.Object, []string) rawjson.Object{
		m.dropNulls, m.nameTypes, m.listRequired, m.unquoteNumbers, m.moveExclusiveBounds, m.moveTuple, m.listValues,
	} {
		object = repair(object, path)
	}
	for i, member := range object {
		object[i].Value = m.inside(member.Name, member.Value, append(slices.Clip(path), member.Name))
	}
	if m.repairs == before {
		return value
	}
	return object.JSON()
}

// inside repairs the schemas that one keyword holds.
func (m *mender) inside(keyword string, value jsontext.Value, path []string) jsontext.Value {
	switch keyword {
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
		return m.byName(value, path)
	case "items", "prefixItems", "allOf", "anyOf", "oneOf":
		if value.Kind() == '[' && !isEmptyArray(value) {
			return m.inOrder(value, path)
		}
		if keyword == "items" {
			return m.schema(value, path)
		}
	case "additionalProperties", "unevaluatedProperties", "propertyNames",
		"additionalItems", "unevaluatedItems", "contains", "not", "if", "then", "else":
		return m.schema(value, path)
	}
	return value
}

func (m *mender) byName(value jsontext.Value, path []string) jsontext.Value {
	if isEmptyArray(value) {
		m.note(path, "[] was read as {}")
		return jsontext.Value(`{}`)
	}
	schemas, before := rawjson.Members(value), m.repairs
	for i, s := range schemas {
		schemas[i].Value = m.schema(s.Value, append(slices.Clip(path), s.Name))
	}
	if m.repairs == before {
		return value
	}
	return schemas.JSON()
}

func (m *mender) inOrder(value jsontext.Value, path []string) jsontext.Value {
	schemas, before := rawjson.Elements(value), m.repairs
	for i, s := range schemas {
		schemas[i] = m.schema(s, append(slices.Clip(path), strconv.Itoa(i)))
	}
	if m.repairs == before {
		return value
	}
	return rawjson.Array(schemas...)
}

// isEmptyArray spots the way PHP writes an empty object.
func isEmptyArray(v jsontext.Value) bool { return v.Kind() == '[' && len(rawjson.Elements(v)) == 0 }
