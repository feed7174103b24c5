// Package httptool turns a tool that an admin has described into its definition
// and its HTTP requests. It is pure, so the code that builds a request also checks it on save.
package httptool

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

// maxAlias leaves room for a number that tells two apart.
const maxAlias = 58

var (
	legalAlias = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	illegalRun = regexp.MustCompile(`[^A-Za-z0-9_]+`)
)

// A Table is a tool's parameters, each with an alias that every model accepts.
type Table []config.Parameter

// NewTable gives an alias to each parameter that lacks one. The table is usable
// despite its problems, since an alias that will not do is replaced.
func NewTable(parameters []config.Parameter) (Table, []fault.Detail) {
	var found problems
	table, taken := Table(slices.Clone(parameters)), map[string]bool{}
	for i := range table {
		switch p, row := &table[i], strconv.Itoa(i); {
		case p.Name == "":
			found.add(at(row, "name"), "is needed")
		case p.Alias == "":
		case !legalAlias.MatchString(p.Alias):
			found.add(at(row, "alias"), "has up to 64 Latin letters, digits and _, and does not start with a digit")
			p.Alias = ""
		case taken[p.Alias]:
			found.add(at(row, "alias"), "is that of an earlier parameter; choose another")
			p.Alias = ""
		default:
			taken[p.Alias] = true
		}
	}
	for i, p := range table {
		if !rawjson.IsAbsent(p.Schema) && p.Schema.Kind() != '{' {
			found.add(at(strconv.Itoa(i), "schema"), "must be an object of JSON Schema, such as {enum: [small, large]}")
		}
	}
	// A name that needs no cleaning has the first claim to itself.
	for i, p := range table {
		if p.Alias == "" && legalAlias.MatchString(p.Name) && !taken[p.Name] {
			table[i].Alias, taken[p.Name] = p.Name, true
		}
	}
	for i := range table {
		for p, attempt := &table[i], 1; p.Alias == ""; attempt++ {
			if alias := latin(p.Name, attempt); !taken[alias] {
				p.Alias, taken[alias] = alias, true
			}
		}
	}
	return table, fault.Under(found, "parameters")
}

func latin(name string, attempt int) string {
	alias := strings.Trim(illegalRun.ReplaceAllString(tool.Transliterate(name), "_"), "_")
	if alias = alias[:min(len(alias), maxAlias)]; !legalAlias.MatchString(alias) {
		alias = "p" + alias
	}
	if attempt > 1 {
		alias += "_" + strconv.Itoa(attempt)
	}
	return alias
}

// Schema returns the input schema, whose properties are the aliases.
func (t Table) Schema() rawjson.Object {
	uses := map[string]int{}
	for _, p := range t {
		uses[p.Name]++
		uses[p.Alias]++
	}
	var properties rawjson.Object
	var required []string
	for _, p := range t {
		property := propertyOf(p)
		if uses[p.Name] == 1 {
			property = property.With(schema.OriginalName, rawjson.Quote(p.Name))
		}
		properties = append(properties, rawjson.Member{Name: p.Alias, Value: property.JSON()})
		if p.Required {
			required = append(required, p.Alias)
		}
	}
	input := rawjson.Object{}.With("type", rawjson.Quote("object")).With("properties", properties.JSON())
	if required != nil {
		input = input.With("required", rawjson.Strings(required))
	}
	// An argument that has no place would otherwise be dropped in silence.
	return input.With("additionalProperties", jsontext.Value("false"))
}

func propertyOf(p config.Parameter) rawjson.Object {
	if rawjson.IsAbsent(p.Schema) {
		p.Type = cmp.Or(p.Type, "string")
	}
	return withTexts(rawjson.Members(p.Schema), "type", p.Type, "title", p.Title, "description", p.Description)
}

// withTexts sets the members, given as names and texts in turn, that are not empty.
func withTexts(object rawjson.Object, pairs ...string) rawjson.Object {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			object = object.With(pair[0], rawjson.Quote(pair[1]))
		}
	}
	return object
}

// find returns the index of the parameter that a template names, or -1. An alias beats a name.
func (t Table) find(name string) int {
	if i := slices.IndexFunc(t, func(p config.Parameter) bool { return p.Alias == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t, func(p config.Parameter) bool { return p.Name == name })
}

type problems []fault.Detail

func (p *problems) add(path []string, format string, args ...any) {
	*p = append(*p, fault.Detail{Path: path, Message: fmt.Sprintf(format, args...)})
}

func at(path ...string) []string { return path }
