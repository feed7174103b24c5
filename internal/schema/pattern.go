package schema

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A pattern is a JavaScript regular expression. One that Go cannot compile, as
// with look-ahead, is opaque: it matches everything, and the server decides.
type pattern struct {
	source     string
	compiled   *regexp.Regexp // nil if opaque
	seesSpaces bool
}

func newPattern(source string) *pattern {
	compiled, _ := regexp.Compile(source)
	return &pattern{source, compiled, strings.Contains(source, `\s`) || strings.Contains(source, `\S`)}
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool {
	if p.compiled == nil {
		return true
	}
	if p.seesSpaces {
		text = strings.Map(asciiSpace, text)
	}
	return p.compiled.MatchString(text)
}

// asciiSpace turns what only JavaScript's \s matches, such as a no-break space,
// into a character that Go's matches too.
func asciiSpace(r rune) rune {
	if r == '\v' || r == '\ufeff' || r > unicode.MaxASCII && unicode.Is(unicode.Z, r) {
		return '\f'
	}
	return r
}

func isOpaque(r jsonschema.Regexp) bool {
	p, ok := r.(*pattern)
	return ok && p.compiled == nil
}

// relax drops the checks that are not ours to make: format, and each keyword
// that would refuse a value because an opaque pattern matched too much.
func relax(all []*node) {
	var opaque []*node
	parents := map[*node][]*node{}
	for _, s := range all {
		s.Format = nil
		for _, child := range children(s) {
			parents[child] = append(parents[child], s)
		}
		if isOpaque(s.Pattern) {
			opaque = append(opaque, s)
		}
		for names := range s.PatternProperties {
			if isOpaque(names) {
				delete(s.PatternProperties, names)
				s.AdditionalProperties = nil
				opaque = append(opaque, s)
			}
		}
	}
	// A lenient schema may accept a value that its author would refuse.
	lenient := closure(opaque, func(s *node) []*node { return parents[s] })
	for s := range lenient {
		s.UnevaluatedProperties, s.UnevaluatedItems = nil, nil
		if lenient[s.Not] {
			s.Not = nil
		}
		if lenient[s.If] {
			s.If = nil
		}
		if lenient[s.Contains] {
			s.MaxContains = nil
		}
		if slices.ContainsFunc(s.OneOf, func(branch *node) bool { return lenient[branch] }) {
			if s.AnyOf == nil {
				s.AnyOf = s.OneOf
			}
			s.OneOf = nil
		}
	}
}
