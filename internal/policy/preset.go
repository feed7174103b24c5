package policy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

var (
	placeholder = regexp.MustCompile(`\{\{\s*context((?:\.[^\s.{}]+)+)\s*\}\}`)
	anyBraces   = regexp.MustCompile(`\{\{.*?\}\}|\{\s*context\.[^{}]*\}`)
)

// Preset returns the arguments with the grant's presets in place of whatever
// the caller sent for them.
func (g *Grant) Preset(arguments rawjson.Object, declared schema.Arguments, context jsontext.Value) (rawjson.Object, error) {
	for _, name := range slices.Sorted(maps.Keys(g.Presets)) {
		// Many servers read "Phone" as "phone".
		arguments = arguments.WithoutFunc(func(sent string) bool {
			return sent == name || strings.EqualFold(sent, name) && !declared.Has(sent)
		})
		if !g.sets(name, declared) {
			continue
		}
		value, err := fill(g.Presets[name], func(path string) (jsontext.Value, error) { return lookUp(context, path) })
		if err != nil {
			return nil, fmt.Errorf("%w, which %q is set from. Whoever opens the conversation must give it", err, name)
		}
		arguments = arguments.With(name, value)
	}
	return arguments, nil
}

// PresetsFor returns those of the presets that a tool with these arguments gets.
func (g *Grant) PresetsFor(declared schema.Arguments) map[string]jsontext.Value {
	presets := maps.Clone(g.Presets)
	maps.DeleteFunc(presets, func(name string, _ jsontext.Value) bool { return !g.sets(name, declared) })
	return presets
}

// sets is false for a preset of a * grant that is meant for the server's other tools.
func (g *Grant) sets(name string, declared schema.Arguments) bool {
	return g.Ref.Name != tool.Every || declared.Has(name) || declared.Open
}

func lookUp(value jsontext.Value, path string) (jsontext.Value, error) {
	for name := range strings.SplitSeq(path[1:], ".") {
		value = rawjson.Members(value).Get(name)
	}
	if rawjson.IsAbsent(value) {
		return nil, fmt.Errorf("the conversation has no context%s", path)
	}
	return value, nil
}

// fill replaces the placeholders in every string of a template. A string that
// is one placeholder takes the value as it is, a number or an object too. What
// is put in is never read as a template itself.
func fill(template jsontext.Value, lookUp func(path string) (jsontext.Value, error)) (_ jsontext.Value, err error) {
	switch template.Kind() {
	case '{':
		members := rawjson.Members(template)
		for i := 0; i < len(members) && err == nil; i++ {
			members[i].Value, err = fill(members[i].Value, lookUp)
		}
		return members.JSON(), err
	case '[':
		elements := rawjson.Elements(template)
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = fill(elements[i], lookUp)
		}
		return rawjson.Array(elements...), err
	case '"':
		return fillText(rawjson.Unquote(template), lookUp)
	default:
		return template, nil
	}
}

func fillText(text string, lookUp func(path string) (jsontext.Value, error)) (_ jsontext.Value, failure error) {
	if whole := placeholder.FindStringSubmatch(text); whole != nil && whole[0] == text {
		return lookUp(whole[1])
	}
	filled := anyBraces.ReplaceAllStringFunc(text, func(braces string) string {
		match := placeholder.FindStringSubmatch(braces)
		if match == nil {
			failure = errors.New("a placeholder is written {{context.NAME}}")
			return ""
		}
		value, err := lookUp(match[1])
		if err != nil {
			failure = err
		}
		return asText(value)
	})
	return rawjson.Quote(filled), failure
}

// asText spells a string without its quotes, and the rest as JSON.
func asText(value jsontext.Value) string {
	if value.Kind() == '"' {
		return rawjson.Unquote(value)
	}
	return string(value)
}
