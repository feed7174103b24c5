package function

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

const (
	// spareBytes is how much more than its own size a schema may have written out
	// in place of references.
	spareBytes = 16 << 10
	// rootFactor multiplies that room for the root, whose alternatives
	// often share one definition, and whose references cannot be kept.
	rootFactor = 16
	// maxEffort bounds the bytes that merging may read, which grow with the square of its parts.
	maxEffort = 1 << 20
	// maxInlineDepth counts steps such as properties, a name, or items.
	maxInlineDepth = 32
	maxLosses      = 10   // of one function
	maxWords       = 600  // bytes that stand for what one schema could not keep
	maxRule        = 2000 // bytes that stand for a union at the root
	maxPlace       = 200  // bytes
)

// A view is a schema as one provider is shown it.
type view struct {
	parameters jsontext.Value
	// rules are for the function's description: not every provider shows the root's.
	rules  []string
	losses []string
}

// view writes references out, since small models and some compatible servers
// do not follow them. Where that recurs or multiplies, it keeps them instead.
func (f Format) view(input *schema.Schema, hidden []string) view {
	bundle := input.Bundle()
	room := spareBytes + len(bundle.Root)
	for _, definition := range bundle.Definitions {
		room += len(definition)
	}
	for _, inline := range []bool{true, false} {
		w := writer{format: f, input: input, bundle: bundle, hidden: hidden, inline: inline, room: room}
		if w.write(); w.room >= 0 && w.compiles() {
			return w.view
		}
		room *= rootFactor
	}
	return outline(input, hidden)
}

// outline is the last resort: the names of the parameters, with their descriptions.
func outline(input *schema.Schema, hidden []string) view {
	var properties rawjson.Object
	for _, p := range input.Arguments().Declared.Without(hidden...) {
		if alias := input.Alias(p.Name); schema.IsLegalName(alias) {
			description := Introduce(p.Name, rawjson.Members(p.Value).Text("description"))
			properties = append(properties, rawjson.Member{Name: alias, Value: describe(nil, description).JSON()})
		}
	}
	return view{
		parameters: objectOf(properties),
		losses:     []string{"its schema is too intricate to rewrite, so only the names and descriptions of its parameters are shown"},
	}
}

func objectOf(properties rawjson.Object) jsontext.Value {
	return rawjson.Object{}.With("type", rawjson.Quote("object")).With("properties", properties.JSON()).JSON()
}

// A writer makes one attempt at a view. It gives up once room is below zero.
type writer struct {
	view
	format Format
	input  *schema.Schema
	bundle schema.Bundle
	hidden []string
	inline bool
	room   int
	effort int
}

func (w *writer) write() {
	root := w.root()
	if definitions := w.definitions(root); definitions != nil {
		root = root.With("$defs", definitions.JSON())
	}
	w.parameters = root.JSON()
	_ = w.parameters.Format(rawjson.Tolerant, jsontext.PreserveRawStrings(false)) // replaces broken Unicode; compiles has the last word
	if more := len(w.losses) - maxLosses; more > 0 {
		w.losses = append(w.losses[:maxLosses], fmt.Sprintf("there are %d more such losses", more))
	}
}

// compiles guards the whole list: a provider refuses it for one invalid schema.
func (w *writer) compiles() bool {
	_, err := schema.Compile(w.parameters)
	return err == nil && w.parameters.IsValid()
}

// definitions writes those that the root still leads to.
func (w *writer) definitions(root rawjson.Object) (definitions rawjson.Object) {
	written := map[string]jsontext.Value{}
	for queue := []rawjson.Object{root}; len(queue) > 0; queue = queue[1:] {
		if ref := queue[0].Text("$ref"); ref != "" && written[ref] == nil {
			written[ref] = w.schema(w.bundle.Definitions[ref], []string{"$defs", strings.TrimPrefix(ref, schema.DefinitionPrefix)})
			queue = append(queue, rawjson.Members(written[ref]))
		}
		schema.EditInner(queue[0], func(inner jsontext.Value, _ ...string) jsontext.Value {
			queue = append(queue, rawjson.Members(inner))
			return nil
		})
	}
	for _, ref := range slices.Sorted(maps.Keys(written)) {
		definitions = append(definitions, rawjson.Member{Name: strings.TrimPrefix(ref, schema.DefinitionPrefix), Value: written[ref]})
	}
	return definitions
}

// schema writes any schema but the root.
func (w *writer) schema(value jsontext.Value, path []string) jsontext.Value {
	s, unkept := w.adapt(w.inside(w.gather(value, w.inline, len(path)), path))
	if unkept != nil {
		s = describe(s, Paragraphs(s.Text("description"), w.inWords(unkept, path)))
	}
	return s.JSON()
}

// inside writes the schemas that s holds, and puts aliases in place of names.
func (w *writer) inside(s rawjson.Object, path []string) rawjson.Object {
	return w.rename(schema.EditInner(s, func(inner jsontext.Value, steps ...string) jsontext.Value {
		switch keyword := steps[0]; {
		case w.room < 0, keyword == "properties" && isNever(inner):
			return nil
		case inner.Kind() != '{' && (keyword == "items" || keyword == "additionalProperties" || strings.HasPrefix(keyword, "unevaluated")):
			return inner
		case keyword == "properties":
			return w.introduce(steps[1], rawjson.Members(inner).Text(schema.OriginalName), w.schema(inner, slices.Concat(path, steps)))
		default:
			return w.schema(inner, slices.Concat(path, steps))
		}
	}))
}

// introduce opens a property's description with the name that people know it by.
func (w *writer) introduce(name, original string, property jsontext.Value) jsontext.Value {
	if original == "" {
		original = name
	}
	if original == w.input.Alias(name) {
		return property
	}
	s := rawjson.Members(property)
	return describe(s, Introduce(original, s.Text("description"))).JSON()
}

func (w *writer) rename(s rawjson.Object) rawjson.Object {
	if !w.input.HasOtherNames() {
		return s
	}
	for i, m := range s {
		switch m.Name {
		case "required":
			s[i].Value = rawjson.Strings(w.aliases(textsOf(m.Value)))
		case "properties", "dependentSchemas", "dependentRequired":
			named := rawjson.Members(m.Value)
			for j, entry := range named {
				if named[j].Name = w.input.Alias(entry.Name); entry.Value.Kind() == '[' {
					named[j].Value = rawjson.Strings(w.aliases(textsOf(entry.Value)))
				}
			}
			s[i].Value = named.JSON()
		}
	}
	return s
}

func (w *writer) aliases(names []string) (aliases []string) {
	for _, name := range names {
		aliases = append(aliases, w.input.Alias(name))
	}
	return aliases
}

// inWords reports keywords as lost, and returns them as text for a description.
func (w *writer) inWords(unkept rawjson.Object, path []string) string {
	var keywords []string
	for _, m := range unkept {
		keywords = append(keywords, m.Name)
	}
	w.lose(path, strings.Join(keywords, ", "))
	text := unkept.JSON()
	_ = text.Compact() // if it fails, the spaces stay
	return "Its schema also says: " + tool.Shorten(string(text), maxWords)
}

func (w *writer) lose(path []string, what string) {
	place := "the root"
	if path != nil {
		place = tool.Shorten(strings.Join(path, "."), maxPlace)
	}
	w.losses = append(w.losses, fmt.Sprintf("at %s, %s could only be put in the description", place, what))
}
