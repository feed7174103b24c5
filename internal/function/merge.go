package function

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

const never = `{"not":{}}`

// gather returns a schema with the parts of its allOf merged in, and if asked,
// the target of its reference. What does not merge stays in allOf.
func (w *writer) gather(value jsontext.Value, follow bool, depth int) rawjson.Object {
	if value.Kind() == 'f' {
		value = jsontext.Value(never)
	}
	s := rawjson.Members(value)
	parts := rawjson.Elements(s.Get("allOf"))
	if target, defined := w.bundle.Definitions[s.Text("$ref")]; defined && follow {
		if w.room -= len(target); depth > maxInlineDepth {
			w.room = -1
		}
		s, parts = s.Without("$ref"), slices.Insert(parts, 0, target)
	}
	s = s.Without("allOf")
	for _, part := range parts {
		if w.room < 0 {
			break
		}
		s = w.merge(s, w.gather(part, follow, depth+1))
	}
	return s
}

// merge returns a schema that asks for what a and b both do. It may be the more
// lenient for it, as when one of them forbids the other's properties.
func (w *writer) merge(a, b rawjson.Object) rawjson.Object {
	if w.effort += len(a.JSON()) + len(b.JSON()) + len(b)*(len(a)+len(b)); w.effort > maxEffort {
		w.room = -1
		return a
	}
	var clashes rawjson.Object
	twoConditions := a.Get("if") != nil && b.Get("if") != nil
	for _, m := range b {
		switch own := a.Get(m.Name); {
		case twoConditions && (m.Name == "if" || m.Name == "then" || m.Name == "else"):
			clashes = append(clashes, m)
		case own == nil:
			a = a.With(m.Name, m.Value)
		case same(own, m.Value):
		case m.Name == "description":
			a = describe(a, Paragraphs(rawjson.Unquote(own), rawjson.Unquote(m.Value)))
		case m.Name == "properties":
			a = a.With(m.Name, combine("allOf", slices.Concat(rawjson.Members(own), rawjson.Members(m.Value))).JSON())
		case m.Name == "required", m.Name == "allOf":
			a = a.With(m.Name, rawjson.Array(distinct(append(rawjson.Elements(own), rawjson.Elements(m.Value)...))...))
		case !isAnnotation(m.Name):
			clashes = append(clashes, m)
		}
	}
	if clashes != nil {
		a = a.With("allOf", rawjson.Array(append(rawjson.Elements(a.Get("allOf")), clashes.JSON())...))
	}
	return a
}

// combine makes one property of those that share a name, joined by the keyword.
func combine(keyword string, properties rawjson.Object) (combined rawjson.Object) {
	variants := map[string][]jsontext.Value{}
	for _, p := range properties {
		if variants[p.Name] == nil {
			combined = append(combined, p)
		}
		variants[p.Name] = append(variants[p.Name], p.Value)
	}
	for i, p := range combined {
		if schemas := distinct(variants[p.Name]); len(schemas) > 1 {
			combined[i].Value = rawjson.Object{}.With(keyword, rawjson.Array(schemas...)).JSON()
		}
	}
	return combined
}

func isAnnotation(keyword string) bool {
	return strings.HasPrefix(keyword, "x-") || slices.Contains([]string{"title", "default", "example", "examples", "deprecated", "readOnly", "writeOnly"}, keyword)
}

func isNever(value jsontext.Value) bool { return value.Kind() == 'f' || string(value) == never }

func same(a, b jsontext.Value) bool { return rawjson.Canonical(a) == rawjson.Canonical(b) }

func distinct(values []jsontext.Value) (kept []jsontext.Value) {
	seen := map[string]bool{}
	for _, value := range values {
		if canonical := rawjson.Canonical(value); !seen[canonical] {
			seen[canonical], kept = true, append(kept, value)
		}
	}
	return kept
}

func describe(s rawjson.Object, description string) rawjson.Object {
	return s.With("description", rawjson.Quote(description))
}

// textsOf reads one string, or a list of them.
func textsOf(value jsontext.Value) (texts []string) {
	if value.Kind() == '"' {
		return []string{rawjson.Unquote(value)}
	}
	for _, element := range rawjson.Elements(value) {
		texts = append(texts, rawjson.Unquote(element))
	}
	return texts
}

// withRequired sets the list, or leaves an empty one out.
func withRequired(s rawjson.Object, names []string) rawjson.Object {
	if len(names) == 0 {
		return s.Without("required")
	}
	return s.With("required", rawjson.Strings(names))
}
