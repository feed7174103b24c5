package admin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
)

// maxPinnedText is the longest text that is taken for a choice, not for prose.
const maxPinnedText = 120

var (
	celName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	celKeyword  = regexp.MustCompile(`^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$`)
	measureName = regexp.MustCompile(`(?i)(^| )(amount|price|cost|sum|total|quantity|qty|count|limit|discount|minutes|duration)$`)
	dateOrTime  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?|\d\d?:\d\d(:\d\d)?)$`)
)

// A Comparison is what a [Condition] asks of its subject.
type Comparison string

// The comparisons.
const (
	Equal Comparison = "equal"
	// AtMost also rules out what is below zero.
	AtMost   Comparison = "at_most"
	Filled   Comparison = "filled"
	NoLonger Comparison = "no_longer"
	// NoOthers allows a group no more members than the call's has.
	NoOthers Comparison = "no_others"
)

// A Condition is one part of a drafted rule, for a person to read.
type Condition struct {
	// Subject is an argument, after the groups that it is in. It is empty for the arguments as a whole.
	Subject    []Value
	Comparison Comparison
	// Length is the most characters that NoLonger allows.
	Length int

	cel string
}

func conditionsFor(arguments jsontext.Value, shown Value, declared schema.Arguments, presets map[string]jsontext.Value) (conditions []Condition) {
	sent := rawjson.Members(arguments)
	for i, m := range sent {
		if _, preset := presets[m.Name]; !preset && (declared.Has(m.Name) || declared.Open) {
			conditions = append(conditions, conditionsOn("args", m.Name, m.Value, []Value{shown.Parts[i]})...)
		}
	}
	unsent := slices.ContainsFunc(declared.Names(), func(name string) bool { return sent.Get(name) == nil })
	if unsent || declared.Open || len(conditions) == 0 {
		conditions = append(conditions, Condition{Comparison: NoOthers, cel: fmt.Sprintf("size(args) == %d", len(sent))})
	}
	return conditions
}

func conditionsOn(parent, name string, value jsontext.Value, subject []Value) (conditions []Condition) {
	path := parent + "[" + strconv.Quote(name) + "]"
	if celName.MatchString(name) && !celKeyword.MatchString(name) {
		path = parent + "." + name
	}
	c, shown := Condition{Subject: subject}, subject[len(subject)-1]
	switch length := utf8.RuneCountInString(shown.Text); {
	case shown.Kind == Group:
		for i, m := range rawjson.Members(value) {
			conditions = append(conditions, conditionsOn(path, m.Name, m.Value, append(slices.Clip(subject), shown.Parts[i]))...)
		}
		c.Comparison, c.cel = NoOthers, fmt.Sprintf("size(%s) == %d", path, len(shown.Parts))
	case value.Kind() == '0' && value[0] != '-' && measureName.MatchString(catalog.Humanise(name)):
		c.Comparison, c.cel = AtMost, path+" >= 0 && "+path+" <= "+celLiteral(value)
	case shown.Kind == Text && dateOrTime.MatchString(shown.Text):
		c.Comparison, c.cel = Filled, path+` != ""`
	case shown.Kind == Text && length > maxPinnedText:
		c.Comparison, c.Length, c.cel = NoLonger, length, fmt.Sprintf("size(%s) <= %d", path, length)
	default:
		c.Comparison, c.cel = Equal, path+" == "+celLiteral(value)
	}
	return append(conditions, c)
}

func celLiteral(value jsontext.Value) string {
	var parts []string
	switch value.Kind() {
	case '"':
		return strconv.Quote(rawjson.Unquote(value)) // CEL has all of Go's escapes
	case '[':
		for _, element := range rawjson.Elements(value) {
			parts = append(parts, celLiteral(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case '{':
		for _, m := range rawjson.Members(value) {
			parts = append(parts, strconv.Quote(m.Name)+": "+celLiteral(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if n, err := strconv.ParseUint(string(value), 10, 64); err == nil && n >= 1<<63 {
		return string(value) + "u"
	}
	return string(value)
}
