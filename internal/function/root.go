package function

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// root writes the schema of the arguments themselves, which providers take
// only as a plain object with properties.
func (w *writer) root() rawjson.Object {
	s, rules := w.flatten(w.bundle.Root, 0)
	if w.rules = rules; rules != nil {
		w.lose(nil, "the choice between sets of parameters")
	}
	s = w.inside(s.With("type", rawjson.Quote("object")).With("properties", s.Object("properties").JSON()), nil)
	s, unkept := split(s, func(m rawjson.Member) bool {
		return !slices.Contains([]string{"allOf", "not", "enum", "const"}, m.Name)
	})
	s, more := w.adapt(s)
	if unkept = append(unkept, more...); unkept != nil {
		w.rules = append(w.rules, w.inWords(unkept, nil))
	}
	return s
}

// flatten returns one object with the properties of all the alternatives and
// none that is hidden, and says in words which of them go together.
func (w *writer) flatten(value jsontext.Value, depth int) (s rawjson.Object, rules []string) {
	s = w.gather(value, true, depth)
	var rest []jsontext.Value
	parts := []rawjson.Object{s}
	for _, clash := range rawjson.Elements(s.Get("allOf")) {
		parts = append(parts, rawjson.Members(clash))
		if other := rawjson.Members(clash).Without("oneOf", "anyOf", "type"); len(other) > 0 {
			rest = append(rest, other.JSON())
		}
	}
	if s = s.Without("oneOf", "anyOf", "allOf"); rest != nil {
		s = s.With("allOf", rawjson.Array(rest...))
	}
	for _, part := range parts {
		for _, union := range []struct{ keyword, demand string }{{"oneOf", "exactly"}, {"anyOf", "at least"}} {
			if alternatives := rawjson.Elements(part.Get(union.keyword)); alternatives != nil && w.room >= 0 {
				var choice string
				s, choice = w.unite(s, alternatives, depth)
				rules = append(rules, tool.Shorten("Give "+union.demand+" one of these sets of parameters: "+choice+".", maxRule))
			}
		}
	}
	if properties := s.Object("properties"); properties != nil {
		s = s.With("properties", properties.Without(w.hidden...).JSON())
	}
	return withRequired(s, slices.DeleteFunc(textsOf(s.Get("required")), func(name string) bool { return slices.Contains(w.hidden, name) })), rules
}

// unite adds the properties of the alternatives to s. It requires those that they all do.
func (w *writer) unite(s rawjson.Object, alternatives []jsontext.Value, depth int) (_ rawjson.Object, choice string) {
	var properties rawjson.Object
	var required, phrases []string
	declaredBy := map[string]int{}
	for i, alternative := range alternatives {
		if w.room < 0 {
			break
		}
		branch, rules := w.flatten(alternative, depth+1)
		own := textsOf(branch.Get("required"))
		if i == 0 {
			required = own
		}
		required = slices.DeleteFunc(required, func(name string) bool { return !slices.Contains(own, name) })
		for _, p := range branch.Object("properties") {
			if !isNever(p.Value) {
				properties = append(properties, p)
				declaredBy[p.Name]++
			}
		}
		phrases = append(phrases, "("+strings.Join(append([]string{w.phrase(branch)}, rules...), ". ")+")")
	}
	// What only some alternatives say of a shared property does not hold for the others.
	shared := s.Object("properties")
	properties = properties.WithoutFunc(func(name string) bool { return declaredBy[name] < len(alternatives) && shared.Get(name) != nil })
	return w.merge(s, withRequired(nil, required).With("properties", combine("anyOf", properties).JSON())), strings.Join(phrases, " or ")
}

// phrase words one alternative, as in: kind = "sale", sum; optionally note.
func (w *writer) phrase(branch rawjson.Object) string {
	properties, required := branch.Object("properties"), textsOf(branch.Get("required"))
	term := func(name string) string {
		property := w.gather(properties.Get(name), false, 0)
		if values := rawjson.Elements(property.Get("enum")); len(values) == 1 {
			property = property.With("const", values[0])
		}
		if value := property.Get("const"); value != nil {
			return w.input.Alias(name) + " = " + string(value)
		}
		return w.input.Alias(name)
	}
	var needed, optional []string
	for _, name := range required {
		needed = append(needed, term(name))
	}
	for _, p := range properties {
		if !slices.Contains(required, p.Name) && !isNever(p.Value) {
			optional = append(optional, term(p.Name))
		}
	}
	text := cmp.Or(strings.Join(needed, ", "), "nothing")
	if optional != nil {
		text += "; optionally " + strings.Join(optional, ", ")
	}
	if description := branch.Text("description"); description != "" {
		text += ": " + tool.Shorten(description, maxWords)
	}
	return text
}
