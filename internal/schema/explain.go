package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"toolgate/internal/tool"
)

// The bounds of a message, which a model reads and the log keeps.
const (
	maxProblems     = 8
	maxAlternatives = 4
	maxPhrase       = 200 // bytes of one name, pattern or list of choices
	maxProblem      = 500 // bytes
)

// A problem is what one place should be. It is made from names and from the
// schema alone: the validator's own messages quote values.
type problem struct {
	path []string
	text string
	// wantTypes is set if the value is of the wrong type altogether.
	wantTypes []string
	// isChoice says that the value is not among those listed.
	isChoice bool
}

// explain lists what is wrong, calling the whole value root.
func explain(invalid *jsonschema.ValidationError, root string) string {
	return join(sentences(problemsOf(invalid), root), "; ", maxProblems)
}

func sentences(problems []problem, root string) []string {
	slices.SortFunc(problems, func(a, b problem) int {
		return cmp.Or(slices.CompareFunc(a.path, b.path, compareSteps), strings.Compare(a.text, b.text))
	})
	var lines []string
	for _, p := range problems {
		lines = append(lines, pathOf(p.path, root)+": "+clipTo(p.text, maxProblem))
	}
	return slices.Compact(lines)
}

// compareSteps puts item 2 before item 10.
func compareSteps(a, b string) int {
	if isIndex(a) && isIndex(b) && len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

func isIndex(step string) bool { return step != "" && strings.Trim(step, "0123456789") == "" }

func join(lines []string, separator string, limit int) string {
	if len(lines) > limit {
		lines = append(lines[:limit:limit], fmt.Sprintf("and %d more", len(lines)-limit))
	}
	return strings.Join(lines, separator)
}

func problemsOf(e *jsonschema.ValidationError) []problem {
	path := e.InstanceLocation
	each := func(names []string, text string) (problems []problem) {
		for _, name := range names {
			problems = append(problems, problem{path: append(slices.Clip(path), name), text: text})
		}
		return problems
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var problems []problem
		for _, cause := range e.Causes {
			problems = append(problems, problemsOf(cause)...)
		}
		return problems
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) == 0 {
			return []problem{{path: path, text: "must fit exactly one of its alternatives, and fits several"}}
		}
		return problemsOfUnion(e)
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.Dependency:
		return each(k.Missing, "is required with "+k.Prop)
	case *kind.DependentRequired:
		return each(k.Missing, "is required with "+k.Prop)
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not a known name; leave it out")
	case *kind.PropertyNames:
		// The validator reuses this error's location, so only the name is sure.
		return []problem{{text: fmt.Sprintf("the name %q is not allowed", clip(k.Property))}}
	case *kind.Type:
		return []problem{wrongType(path, k.Want)}
	case *kind.Enum:
		return []problem{{path: path, text: "must be one of " + literals(k.Want...), isChoice: true}}
	case *kind.Const:
		return []problem{{path: path, text: "must be " + literals(k.Want), isChoice: true}}
	default:
		return []problem{{path: path, text: expectation(k)}}
	}
}

func wrongType(path, want []string) problem {
	want = slices.Compact(slices.Sorted(slices.Values(want)))
	return problem{path: path, text: "must be of type " + strings.Join(want, " or "), wantTypes: want}
}

// problemsOfUnion speaks of the alternatives that the caller seems to have
// meant: those of the right type and, among them, of the right tag.
func problemsOfUnion(e *jsonschema.ValidationError) []problem {
	path := e.InstanceLocation
	var types []string
	var typed, tagged [][]problem
	for _, cause := range e.Causes {
		branch := problemsOf(cause)
		if len(branch) == 1 && branch[0].wantTypes != nil && len(branch[0].path) == len(path) {
			types = append(types, branch[0].wantTypes...)
			continue
		}
		typed = append(typed, branch)
		if !slices.ContainsFunc(branch, func(p problem) bool { return p.isChoice && len(p.path) == len(path)+1 }) {
			tagged = append(tagged, branch)
		}
	}
	if tagged != nil {
		typed = tagged
	}
	switch len(typed) {
	case 0:
		return []problem{wrongType(path, types)}
	case 1:
		return typed[0]
	}
	var alternatives []string
	for _, branch := range typed {
		for i := range branch {
			branch[i].path = branch[i].path[min(len(path), len(branch[i].path)):]
		}
		alternatives = append(alternatives, "("+join(sentences(branch, "it"), ", ", maxAlternatives)+")")
	}
	return []problem{{path: path, text: "must fit one alternative: " + join(slices.Compact(alternatives), " or ", maxAlternatives)}}
}

func expectation(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be greater than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.Pattern:
		return "must match the pattern " + clip(k.Want)
	case *kind.Format:
		return "must have the format " + k.Want
	case *kind.MinItems:
		return fmt.Sprintf("must have %d or more items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have %d or fewer items", k.Want)
	case *kind.AdditionalItems:
		return "has too many items"
	case *kind.UniqueItems:
		return fmt.Sprintf("must not repeat an item, as %d and %d do", k.Duplicates[0], k.Duplicates[1])
	case *kind.MinProperties:
		return fmt.Sprintf("must have %d or more properties", k.Want)
	case *kind.MaxProperties:
		return fmt.Sprintf("must have %d or fewer properties", k.Want)
	case *kind.Contains:
		return `must have an item that fits the schema's "contains"`
	case *kind.FalseSchema:
		return "is not allowed; leave it out"
	case *kind.Not:
		return `is ruled out by the schema's "not"`
	default:
		return fmt.Sprintf("does not fit the schema's %q", strings.Join(k.KeywordPath(), "/"))
	}
}

func decimal(n *big.Rat) string {
	digits, _ := n.FloatPrec()
	return clip(n.FloatString(digits))
}

func literals(values ...any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, v := range values {
		if text.Len() > maxPhrase {
			break
		}
		_ = encoder.Encode(v) // it was decoded from JSON
	}
	return clip(strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", ", "))
}

// pathOf writes a place as items[2].name.
func pathOf(steps []string, root string) string {
	if len(steps) == 0 {
		return root
	}
	var path strings.Builder
	for i, step := range steps {
		switch {
		case i == 0:
			path.WriteString(clip(step))
		case isIndex(step):
			path.WriteString("[" + clip(step) + "]")
		default:
			path.WriteString("." + clip(step))
		}
	}
	return clip(path.String())
}

func clip(text string) string { return clipTo(text, maxPhrase) }

// clipTo makes other people's text one short line.
func clipTo(text string, limit int) string {
	return strings.Map(func(r rune) rune { return max(r, ' ') }, tool.Shorten(text, limit))
}
