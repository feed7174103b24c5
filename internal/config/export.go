package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// YAML writes the document so that [Parse] reads it back equal, with names in
// alphabetical order. It writes any secret that the document holds.
func (d Document) YAML() ([]byte, error) { return toYAML(d) }

func toYAML(v any) ([]byte, error) {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	root, err := nodeOfJSON(data)
	if err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	restyle(root, false)
	return yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

// restyle escapes variables, and drops JSON's quotes where that is safe.
func restyle(n *yaml.Node, isKey bool) {
	for i, child := range n.Content {
		restyle(child, n.Kind == yaml.MappingNode && i%2 == 0)
	}
	if n.Tag != "!!str" {
		return
	}
	if !isKey {
		n.Value = strings.ReplaceAll(n.Value, "${", "$${")
	}
	if !needsQuotes(n.Value) {
		n.Style = 0 // the emitter still quotes what it must
	}
}

func needsQuotes(text string) bool {
	unprintable := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	oldBooleans := []string{"y", "n", "yes", "no", "on", "off"} // to other YAML readers
	return text == "" || text == "<<" || unicode.IsSpace(rune(text[0])) || strings.ContainsFunc(text, unprintable) ||
		jsontext.Value(text).IsValid() || slices.Contains(oldBooleans, strings.ToLower(text))
}
