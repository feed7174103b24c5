package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxDraft keeps a condition readable, and fit for an address.
const maxDraft = 1500

// A Draft is a rule that allows, which nobody has saved.
type Draft struct {
	Agent, AgentTitle string
	Tool              tool.Ref
	ToolTitle         string
	// When is empty if no short condition would cover the call.
	When string
	// Conditions are When, part by part.
	Conditions []Condition
	// Follows says that the tool has rules, which decide first. Shadowed says
	// that one of them stops this very call from being allowed.
	Follows, Shadowed bool
	// Inherited says that the tool falls under its server's *, and leaves it once the rule is saved.
	Inherited bool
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
	words := s.wordingFor(ctx, a.Tool)
	agent, t := words.snapshot.Permanent[a.Agent], words.tool
	if agent == nil || t == nil {
		return Draft{}, fault.New(fault.NotFound, "The agent or the tool of this call is gone, so there is nothing to allow.")
	}
	grant, arguments := agent.Grants.For(a.Tool), argumentsOf(a)
	draft := Draft{
		Agent: a.Agent, AgentTitle: agent.Title(), Tool: a.Tool, ToolTitle: words.prose(t.Title),
		Follows: len(grant.Rules) > 0, Inherited: grant.Right != tool.Deny && grant.Ref != a.Tool,
	}
	if len(arguments) == 0 {
		return draft, nil
	}
	facts := &policy.Facts{
		Agent: a.Agent, Arguments: arguments, Context: jsontext.Value(cmp.Or(a.Context.Text, "{}")), Now: a.StartedAt.In(words.snapshot.Location),
	}
	decides := func(rule config.Rule) bool {
		decided, _ := policy.NewRule(rule).Decides(facts)
		return decided
	}
	first := slices.IndexFunc(grant.Rules, decides)
	draft.Shadowed = first >= 0 && grant.Rules[first].Then != tool.Allow

	conditions := conditionsFor(arguments, *words.arguments(arguments), t.Arguments(), grant.Presets)
	var clauses []string
	for _, c := range conditions {
		clauses = append(clauses, c.cel)
	}
	// It fails on its own call if, say, a number is too large to compare exactly.
	if when := strings.Join(clauses, " && "); len(when) <= maxDraft && decides(config.Rule{When: when, Then: tool.Allow}) {
		draft.When, draft.Conditions = when, conditions
	}
	return draft, nil
}

// SaveDraft makes a draft the last rule of its tool, unless the tool has that
// rule already. The tool keeps all else that it had, also under a *.
func (s *Service) SaveDraft(ctx context.Context, in Draft) (Agent, error) {
	return s.editAgent(ctx, in.Agent, func(spec *config.Agent) error {
		grant := s.ownGrant(policy.NewGrants(spec.Grants).For(in.Tool), in.Tool)
		if grant.Right == tool.Deny {
			return fault.New(fault.Conflict, "The agent is denied this tool now. Tick the skill first.")
		}
		if rule := (config.Rule{When: in.When, Then: tool.Allow}); !slices.Contains(grant.Rules, rule) {
			grant.Rules = append(slices.Clip(grant.Rules), rule)
		}
		spec.Grants[in.Tool.String()] = grant
		return nil
	})
}
