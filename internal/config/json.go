package config

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"toolgate/internal/rawjson"
)

// nodeOfJSON returns JSON as a YAML tree, with its lines, order and digits.
func nodeOfJSON(data jsontext.Value) (*yaml.Node, error) {
	repeats := jsontext.AllowDuplicateNames(true) // reported later, with their lines
	if !data.IsValid(repeats) {
		return nil, errors.New("not valid JSON")
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), repeats)
	open := []*yaml.Node{{}}
	for line, counted := 1, 0; len(open) > 1 || open[0].Content == nil; {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		end := int(dec.InputOffset())
		line, counted = line+bytes.Count(data[counted:end], []byte("\n")), end

		parent, n := open[len(open)-1], &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			n.Kind, open = yaml.MappingNode, append(open, n)
		case '[':
			n.Kind, open = yaml.SequenceNode, append(open, n)
		case '"':
			n.Tag, n.Style, n.Value = "!!str", yaml.DoubleQuotedStyle, token.String()
		default:
			n.Value = token.String()
		}
		parent.Content = append(parent.Content, n)
	}
	return open[0].Content[0], nil
}

// anyJSON reads a place that may hold any JSON. Numbers keep their digits.
func (d *decoder) anyJSON(n *yaml.Node, secret bool, at path) jsontext.Value {
	null := jsontext.Value("null")
	if n = d.enter(n, at); n == nil {
		return null
	}
	switch n.Kind {
	case yaml.MappingNode:
		var object rawjson.Object
		for _, e := range d.entries(n, at) {
			value := d.anyJSON(e.value, secret, d.mark(e.key, at, e.key.Value))
			object = append(object, rawjson.Member{Name: e.key.Value, Value: value})
		}
		return object.JSON()
	case yaml.SequenceNode:
		elements := make([]jsontext.Value, len(n.Content))
		for i, element := range n.Content {
			elements[i] = d.anyJSON(element, secret, d.markItem(element, at, i))
		}
		return rawjson.Array(elements...)
	}
	switch literal := jsontext.Value(n.Value); {
	case isNull(n):
		return null
	case n.ShortTag() == "!!bool":
		return bytes.ToLower(literal)
	case n.Style == 0 && literal.Kind() == '0' && literal.IsValid():
		return literal
	case n.ShortTag() == "!!int" || n.ShortTag() == "!!float":
		d.fail(n, at, "could be a number or text; write a plain decimal number, or put it in quotes")
		return null
	}
	text, _ := d.expand(n, secret, at)
	return rawjson.Quote(text)
}
