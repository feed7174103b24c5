// Package schemaform lays out a JSON Schema as the fields of a plain HTML form,
// and reads what was typed back as JSON. It keeps no state: the form's values
// say how many items each list has. Whether a value fits is the gate's to say.
package schemaform

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// Past these bounds a value is typed as JSON.
const (
	maxDepth = 12
	// maxFields bounds the root, and each item of a list by itself, so that
	// adding an item never changes a field that has been filled in.
	maxFields = 150
	// maxItems bounds the items of all lists together.
	maxItems = 100
	// maxFirstItems bounds the lists that start with an item to fill in.
	maxFirstItems = 8
	// longText is the maxLength from which a text gets several lines.
	longText = 256
)

// Root is the name of the whole value. A field's name is Root and a JSON Pointer.
const Root = "arg"

// A Kind is the control that a field gets.
type Kind int

// The kinds.
const (
	Raw    Kind = iota // JSON, for what no other kind can express
	Text               // kept exactly as typed
	Number             // never parsed, so every digit is kept
	Choice             // one of Choices, as JSON
	Group              // an object, with a child for each property
	List               // an array, with a child for each item; its own values are their keys
)

// A Field is one value of the form.
type Field struct {
	Kind Kind
	Name string
	// Key is its name in its object, and empty for an item.
	Key                string
	Title, Description string
	// Example is its default or its format.
	Example        string
	Required, Long bool
	Choices        []string
	Children       []*Field

	typed    string
	nullable bool
}

// A Form is the fields of one schema, filled with one set of values.
type Form struct {
	// Root is a [Group], or [Raw] if the schema can only be answered in JSON.
	Root *Field

	resolver resolver
	values   url.Values
	items    int
}

// New lays a schema out. It adds to values the first item of a list that they do not know.
func New(schema jsontext.Value, values url.Values) *Form {
	f := &Form{resolver: resolver{root: schema, targets: map[string]jsontext.Value{}}, values: values}
	f.Root = f.field(schema, place{name: Root, room: new(maxFields), refs: []string{"#"}})
	f.Root.Required = true
	if f.Root.Kind != Group {
		f.Root.Kind = Raw
		if takesNothing(f.resolver.shapeOf(schema)) {
			f.Root.Kind = Group
		}
	}
	return f
}

func takesNothing(s shape) bool {
	others := s.keywords.Get("additionalProperties").Kind()
	return len(s.properties)+len(s.required) == 0 && !s.mixed && !s.opaque &&
		others != 't' && others != '{' && s.keywords.Get("patternProperties") == nil
}

// Full reports whether no list can take another item.
func (f *Form) Full() bool { return f.items >= maxItems }

// A place is where a field stands.
type place struct {
	name   string
	depth  int
	inList bool
	// room is how many more fields there may be, and refs the references that
	// were followed, since the nearest item. Recursion through a list needs no
	// cutting, as it goes only as deep as items are added.
	room *int
	refs []string
}

func (f *Form) field(schema jsontext.Value, at place) *Field {
	s := f.resolver.shapeOf(schema)
	field := &Field{
		Kind: s.kind(), Name: at.name, Title: s.keywords.Text("title"), Description: s.keywords.Text("description"),
		Example: s.keywords.Text("format"), typed: strings.ReplaceAll(f.values.Get(at.name), "\r\n", "\n"), nullable: s.nullable,
	}
	if preset := s.keywords.Get("default"); !rawjson.IsAbsent(preset) {
		field.Example = Label(compact(preset))
	}
	recurs := slices.ContainsFunc(s.refs, func(ref string) bool { return slices.Contains(at.refs, ref) })
	switch kind := field.Kind; {
	case kind == Group && (recurs || len(s.properties) > *at.room), (kind == Group || kind == List) && at.depth >= maxDepth:
		field.Kind = Raw
	case kind == Group:
		f.addProperties(field, s, at)
	case kind == List:
		f.addItems(field, s.keywords.Get("items"), at)
	case kind == Choice:
		field.Choices = choicesOf(s)
	case kind == Text:
		length, _ := strconv.Atoi(string(s.keywords.Get("maxLength")))
		field.Long = length >= longText || strings.Contains(field.typed, "\n")
	}
	return field
}

func (f *Form) addProperties(group *Field, s shape, at place) {
	*at.room -= len(s.properties)
	at.depth, at.refs = at.depth+1, slices.Concat(at.refs, s.refs)
	for _, property := range s.properties {
		at.name = group.Name + string(jsontext.Pointer("").AppendToken(property.Name))
		child := f.field(property.Value, at)
		child.Key, child.Required = property.Name, slices.Contains(s.required, property.Name)
		group.Children = append(group.Children, child)
	}
}

func (f *Form) addItems(list *Field, schema jsontext.Value, at place) {
	if !f.values.Has(list.Name) && !at.inList && f.items < maxFirstItems {
		f.values.Set(list.Name, "0")
	}
	for _, key := range keysOf(f.values, list.Name) {
		if f.items++; f.items > maxItems {
			return
		}
		item := place{name: list.Name + "/" + strconv.Itoa(key), depth: at.depth + 1, inList: true, room: new(maxFields)}
		list.Children = append(list.Children, f.field(schema, item))
	}
}

func choicesOf(s shape) (choices []string) {
	for _, choice := range s.choices {
		choices = append(choices, compact(choice))
	}
	if choices == nil {
		return []string{"true", "false"}
	}
	return choices
}

func compact(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Compact(rawjson.Tolerant) // it is a part of a schema that has been read
	return string(value)
}

// Label is how a choice is shown: a string without its quotes.
func Label(choice string) string { return cmp.Or(rawjson.Unquote(jsontext.Value(choice)), choice) }
