package admin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

const (
	maxLabel = 160
	// maxLaidOutItems and maxLaidOutDepth are where a list of plain values, or
	// nesting, stops being laid out. What lies beyond is still there, as JSON.
	maxLaidOutItems = 100
	maxLaidOutDepth = 100
)

// A Kind is what sort of thing a [Value] is.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	True
	False
	Text
	// Literal is a number, or JSON that is too much to lay out, as it was written.
	Literal
	Group
	List
)

// A Value is JSON as a person reads it.
type Value struct {
	Kind Kind
	Text string
	// Parts are the members of a group, or the items of a list.
	Parts []Value

	// Label names a member. With Aside, it is like no other in its group.
	Label string
	// Aside says which member it is, where the label may not.
	Aside string
	// Undeclared is set on an argument that its tool does not describe.
	Undeclared bool
}

// A wording puts one tool's calls in human words.
type wording struct {
	snapshot *catalog.Snapshot
	tool     *catalog.Tool // nil if it is gone
	// exact lets a member's own name stand where words cannot tell which it is.
	exact bool
}

func (s *Service) wordingFor(ctx context.Context, ref tool.Ref) wording {
	snapshot := s.shown(ctx)
	return wording{snapshot: snapshot, tool: snapshot.Tool(ref), exact: seesMachineNames(ctx)}
}

func (w wording) arguments(raw jsontext.Value) *Value {
	if len(raw) == 0 {
		return nil
	}
	return new(w.value(raw, newShape(cmp.Or(w.tool, &catalog.Tool{}).InputSchema), 0))
}

func (w wording) result(raw jsontext.Value) Value {
	return w.value(raw, newShape(cmp.Or(w.tool, &catalog.Tool{}).OutputSchema), 0)
}

func (w wording) value(raw jsontext.Value, schema *shape, depth int) Value {
	switch kind := raw.Kind(); {
	case kind == 'n':
		return Value{Kind: Null}
	case kind == 't':
		return Value{Kind: True}
	case kind == 'f':
		return Value{Kind: False}
	case kind == '"':
		return Value{Kind: Text, Text: rawjson.Unquote(raw)}
	case kind == '{' && depth < maxLaidOutDepth:
		return w.group(rawjson.Members(raw), schema, depth)
	case kind == '[' && depth < maxLaidOutDepth:
		items := rawjson.Elements(raw)
		if len(items) > maxLaidOutItems && !slices.ContainsFunc(items, func(v jsontext.Value) bool { return v.Kind() == '{' || v.Kind() == '[' }) {
			break
		}
		list := Value{Kind: List}
		for i, item := range items {
			list.Parts = append(list.Parts, w.value(item, schema.item(i), depth+1))
		}
		return list
	}
	return Value{Kind: Literal, Text: string(raw)}
}

func (w wording) group(members rawjson.Object, schema *shape, depth int) Value {
	parts, labelled := make([]Value, len(members)), map[string]int{}
	for i, m := range members {
		own, declared := schema.member(m.Name)
		parts[i] = w.value(m.Value, own, depth+1)
		switch {
		case declared:
			parts[i].Label, parts[i].Aside = w.label(m.Name, own)
		case schema.isMap() && depth > 0: // its keys are data
			parts[i].Label = cmp.Or(m.Name, `""`)
		default:
			parts[i].Label, parts[i].Undeclared = cmp.Or(catalog.Humanise(m.Name), `""`), schema.isClosed()
			if w.exact && !strings.EqualFold(parts[i].Label, strings.ReplaceAll(m.Name, "_", " ")) {
				parts[i].Aside = m.Name
			}
		}
		labelled[fold(parts[i].Label)]++
	}

	taken := map[[2]string]int{}
	for i, m := range members {
		part := &parts[i]
		if labelled[fold(part.Label)] == 1 {
			continue
		}
		if part.Aside = m.Name; !w.exact {
			part.Aside = unlessSaid(catalog.Humanise(m.Name), part.Label)
		}
		key := [2]string{fold(part.Label), fold(part.Aside)}
		if taken[key]++; taken[key] > 1 {
			part.Aside = strings.TrimSpace(fmt.Sprintf("%s #%d", part.Aside, taken[key]))
		}
	}
	return Value{Kind: Group, Parts: parts}
}

// label trusts only a member's own title to name it. A description may be
// "Optional", and a borrowed title names a type, so those get the name beside them.
func (w wording) label(name string, schema *shape) (label, aside string) {
	plain := cmp.Or(catalog.Humanise(name), `""`)
	if title := strings.TrimSpace(schema.own().Text("title")); title != "" && title != name {
		return w.prose(tool.Shorten(title, maxLabel)), ""
	}
	label = cmp.Or(catalog.FirstSentence(schema.text("description")), strings.TrimSpace(schema.text("title")))
	if label == "" || label == name {
		return plain, ""
	}
	label = w.prose(tool.Shorten(label, maxLabel))
	return label, unlessSaid(plain, label)
}

func unlessSaid(aside, label string) string {
	if fold(aside) == fold(label) {
		return ""
	}
	return aside
}

// fold makes labels equal that would look alike.
func fold(label string) string { return strings.ToLower(strings.Join(strings.Fields(label), " ")) }

// machineWord matches names such as book_slot and bookSlot, which no language has.
var machineWord = regexp.MustCompile(`[\w-]*(?:_|[a-z][A-Z])[\w-]*`)

// prose puts words in place of the machine names in a server's own sentence.
func (w wording) prose(text string) string {
	if w.tool == nil {
		return text
	}
	return machineWord.ReplaceAllStringFunc(text, func(word string) string {
		if t := cmp.Or(w.snapshot.Function(word), w.snapshot.Tool(tool.Ref{Server: w.tool.Ref.Server, Name: word})); t != nil {
			word = t.Ref.Name
		} else if !w.tool.Arguments().Has(word) && word != w.tool.Ref.Server {
			return word
		}
		return "“" + catalog.Humanise(word) + "”"
	})
}
