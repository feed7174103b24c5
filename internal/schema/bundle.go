package schema

import (
	"bytes"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// DefinitionPrefix starts every reference inside a [Bundle].
const DefinitionPrefix = "#/$defs/"

// A Bundle is a schema in draft 2020-12 with only one kind of reference, and
// with nothing that the validator does not reach. It is about as large as its source.
type Bundle struct {
	Root jsontext.Value
	// Definitions holds all that is referred to, by reference. Only a reference
	// to one of JSON Schema's own meta-schemas has none.
	Definitions map[string]jsontext.Value
}

// Bundle rewrites the schema, keeping its order, its digits and its annotations.
func (s *Schema) Bundle() Bundle {
	b := bundler{parts: map[string]*node{}, refs: map[string]string{}}
	for _, part := range s.parts {
		b.parts[part.Location] = part
		for _, target := range references(part) {
			b.refs[target.Location] = target.Location
		}
	}
	targets := slices.DeleteFunc(slices.Sorted(maps.Keys(b.refs)), func(location string) bool { return b.parts[location] == nil })
	taken := map[string]bool{}
	for i, location := range targets {
		name, _ := url.PathUnescape(path.Base(strings.Replace(location, rootLocation, "arguments", 1))) // the validator escaped it
		for name = stemOf(name); taken[name]; {
			name += "_" + strconv.Itoa(i)
		}
		taken[name], b.refs[location] = true, DefinitionPrefix+name
	}
	bundle, text := Bundle{b.inner(s.source, rootLocation), map[string]jsontext.Value{}}, newText(s.source)
	for _, location := range targets {
		bundle.Definitions[b.refs[location]] = b.rewrite(text.at(location), location)
	}
	return bundle
}

type bundler struct {
	parts map[string]*node  // by location
	refs  map[string]string // by the location of their target
}

// inner writes a schema where it stands. One that is referred to is written once, as a definition.
func (b bundler) inner(value jsontext.Value, location string) jsontext.Value {
	switch ref, isTarget := b.refs[location]; {
	case isTarget:
		return rawjson.Object{}.With("$ref", rawjson.Quote(ref)).JSON()
	case b.parts[location] == nil && value.Kind() != 't' && value.Kind() != 'f':
		return nil
	default:
		return b.rewrite(value, location)
	}
}

func (b bundler) rewrite(value jsontext.Value, location string) jsontext.Value {
	if value.Kind() != '{' {
		return value
	}
	part := b.parts[location]
	s := EditInner(lastOfEach(rawjson.Members(value)), func(inner jsontext.Value, steps ...string) jsontext.Value {
		if part.Ref != nil && part.DraftVersion < 2019 {
			return nil // these drafts ignore what stands beside a reference
		}
		return b.inner(inner, locationOf(location, steps...))
	})
	s = slices.DeleteFunc(modernise(s), isPlumbing)
	if part.Ref != nil && part.DraftVersion < 2019 {
		s = s.Without("properties", "required", "dependentRequired")
	}
	if targets := references(part); targets != nil {
		s = s.With("$ref", rawjson.Quote(b.refs[targets[0].Location]))
	}
	return s.JSON()
}

// isPlumbing spots what only serves to identify schemas, or would point nowhere.
func isPlumbing(m rawjson.Member) bool {
	switch m.Name {
	case "id", "definitions", "discriminator", "contentSchema", "nullable", "additionalItems", "dependencies":
		return true
	}
	return strings.HasPrefix(m.Name, "$") || strings.HasPrefix(m.Name, "x-") && bytes.Contains(m.Value, []byte(`"$ref"`))
}

// modernise translates the keywords of OpenAPI 3.0 and of the earlier drafts.
func modernise(s rawjson.Object) rawjson.Object {
	if name := s.Text("type"); s.True("nullable") && name != "" && name != "null" {
		s = s.With("type", rawjson.Strings([]string{name, "null"}))
	}
	for _, keyword := range []string{"dependentRequired", "dependentSchemas"} {
		belongsElsewhere := func(m rawjson.Member) bool { return (m.Value.Kind() == '[') != (keyword == "dependentRequired") }
		if moved := slices.DeleteFunc(s.Object("dependencies"), belongsElsewhere); len(moved) > 0 {
			s = s.With(keyword, lastOfEach(append(moved, s.Object(keyword)...)).JSON())
		}
	}
	m := mender{draft: 2020}
	return m.listValues(m.moveTuple(m.moveExclusiveBounds(s, nil), nil), nil)
}
