package policy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/schema"
)

// Check returns what is wrong with the grant's rules and presets, by paths that
// begin inside the grant. covered has the arguments of each tool that the
// grant covers, and is empty while those are not known.
func (g *Grant) Check(covered []schema.Arguments) (details []fault.Detail) {
	check := func(names []string, err error, path ...string) {
		if err != nil {
			details = append(details, fault.Detail{Path: path, Message: err.Error()})
		}
		for _, name := range names {
			if message := g.lacking(name, covered); message != "" {
				details = append(details, fault.Detail{Path: path, Message: message})
			}
		}
	}
	for i, rule := range g.rules {
		names, err := rule.Arguments()
		check(names, err, "rules", strconv.Itoa(i), "when")
	}
	for _, name := range slices.Sorted(maps.Keys(g.Presets)) {
		_, err := fill(g.Presets[name], func(string) (jsontext.Value, error) { return jsontext.Value("0"), nil })
		check([]string{name}, err, "presets", name)
	}
	return details
}

func (g *Grant) lacking(name string, covered []schema.Arguments) string {
	if len(covered) == 0 || slices.ContainsFunc(covered, func(a schema.Arguments) bool { return a.Open || a.Has(name) }) {
		return ""
	}
	var names []string
	for _, arguments := range covered {
		names = append(names, arguments.Names()...)
	}
	message := fmt.Sprintf("%s has no argument %q", g.Ref, name)
	if nearest, ok := config.Nearest(name, names); ok {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return message
}
