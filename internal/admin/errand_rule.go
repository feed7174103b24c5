package admin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// maxPinnedText is the longest text that is taken for a choice, not for prose.
	maxPinnedText = 120
	// maxDraft keeps a condition readable, and fit for an address.
	maxDraft = 1500
)

var (
	celName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	celKeyword  = regexp.MustCompile(`^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$`)
	measureName = regexp.MustCompile(`(?i)(^| )(amount|price|cost|sum|total|quantity|qty|count|limit|discount|minutes|duration)$`)
	dateOrTime  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?|\d\d?:\d\d(:\d\d)?)$`)
)

// A Draft is a rule that nobody has saved.
type Draft struct {
	Agent string
	Tool  tool.Ref
	// When is empty if no short condition would cover the call.
	When string
}

// DraftRule proposes a condition for calls like a given one: the same choices,
// amounts no greater, prose no longer, any date or time, and no further arguments.
func (s *Service) DraftRule(ctx context.Context, in Identified) (Draft, error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return Draft{}, err
	}
	a, err := s.findApproval(ctx, in.ID)
	if err != nil {
		return Draft{}, err
	}
	snapshot := s.Catalog.Snapshot()
	agent, t := snapshot.Agents[a.Agent], snapshot.Tool(a.Tool)
	if agent == nil || t == nil {
		return Draft{}, fault.New(fault.NotFound, "The agent or the tool of this call is gone, so there is nothing to allow.")
	}
	return Draft{a.Agent, a.Tool, conditionFor(argumentsOf(a), t.Arguments(), agent.Grants.For(a.Tool).Presets)}, nil
}

func conditionFor(arguments jsontext.Value, declared schema.Arguments, presets map[string]jsontext.Value) string {
	var clauses []string
	sent := rawjson.Members(arguments)
	for _, m := range sent {
		if _, preset := presets[m.Name]; !preset && (declared.Has(m.Name) || declared.Open) {
			clauses = append(clauses, clausesFor("args", m.Name, m.Value)...)
		}
	}
	unsent := slices.ContainsFunc(declared.Names(), func(name string) bool { return sent.Get(name) == nil })
	if unsent || declared.Open || len(clauses) == 0 {
		clauses = append(clauses, fmt.Sprintf("size(args) == %d", len(sent)))
	}
	when := strings.Join(clauses, " && ")
	if len(arguments) == 0 || len(when) > maxDraft {
		return ""
	}
	// It fails on its own call if, say, a number is too large to compare exactly.
	if covers, _ := policy.NewRule(config.Rule{When: when, Then: tool.Allow}).Decides(&policy.Facts{Arguments: arguments}); !covers {
		return ""
	}
	return when
}

func clausesFor(parent, name string, value jsontext.Value) (clauses []string) {
	path := parent + "[" + strconv.Quote(name) + "]"
	if celName.MatchString(name) && !celKeyword.MatchString(name) {
		path = parent + "." + name
	}
	text := rawjson.Unquote(value)
	switch kind, length := value.Kind(), utf8.RuneCountInString(text); {
	case kind == '{':
		members := rawjson.Members(value)
		for _, m := range members {
			clauses = append(clauses, clausesFor(path, m.Name, m.Value)...)
		}
		return append(clauses, fmt.Sprintf("size(%s) == %d", path, len(members)))
	case kind == '0' && value[0] != '-' && measureName.MatchString(catalog.Humanise(name)):
		return []string{path + " >= 0", path + " <= " + celLiteral(value)}
	case dateOrTime.MatchString(text):
		return []string{path + ` != ""`}
	case length > maxPinnedText:
		return []string{fmt.Sprintf("size(%s) <= %d", path, length)}
	}
	return []string{path + " == " + celLiteral(value)}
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
