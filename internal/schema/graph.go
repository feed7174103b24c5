package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type node = jsonschema.Schema

// gather lists the schemas in fields of the validator's several shapes.
func gather(fields ...any) []*node {
	var nodes []*node
	for _, field := range fields {
		switch v := field.(type) {
		case *node:
			if v != nil {
				nodes = append(nodes, v)
			}
		case []*node:
			nodes = append(nodes, v...)
		}
	}
	return nodes
}

func references(s *node) []*node {
	nodes := gather(s.Ref, s.RecursiveRef)
	if s.DynamicRef != nil {
		nodes = append(nodes, s.DynamicRef.Ref)
	}
	return nodes
}

// inPlace lists the schemas that s applies to its own value.
func inPlace(s *node) []*node {
	nodes := append(references(s), gather(s.AllOf, s.AnyOf, s.OneOf, s.Not, s.If, s.Then, s.Else)...)
	for _, dependency := range s.Dependencies {
		nodes = append(nodes, gather(dependency)...)
	}
	for _, dependent := range s.DependentSchemas {
		nodes = append(nodes, dependent)
	}
	return nodes
}

// children lists the schemas that s applies to its value or to a part of it.
func children(s *node) []*node {
	return append(inPlace(s), gather(
		slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)),
		s.AdditionalProperties, s.UnevaluatedProperties, s.PropertyNames,
		s.Items, s.Items2020, s.PrefixItems, s.AdditionalItems, s.UnevaluatedItems, s.Contains,
	)...)
}

// closure returns start and all that next leads to from there, each once.
func closure(start []*node, next func(*node) []*node) map[*node]bool {
	seen := map[*node]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			queue = append(queue, next(s)...)
		}
	}
	return seen
}

func reachable(root *node) []*node {
	return slices.Collect(maps.Keys(closure([]*node{root}, children)))
}

// loops reports whether a schema applies itself to the same value again, which
// no validator can finish. Recursion into a part of the value is fine.
func loops(all []*node) bool {
	open := map[*node]bool{}
	var visit func(*node) bool
	visit = func(s *node) bool {
		if isOpen, seen := open[s]; seen {
			return isOpen
		}
		open[s] = true
		found := slices.ContainsFunc(inPlace(s), visit)
		open[s] = false
		return found
	}
	return slices.ContainsFunc(all, visit)
}

// The steps that one validation may take. Unions that refer to themselves
// double the work at each level of the arguments, and the validator cannot be
// stopped once it runs.
const (
	baseSteps    = 100_000
	stepsPerByte = 8
)

func affordable(root *node, value any, size int) bool {
	b := budget(baseSteps + stepsPerByte*size)
	b.spend(value, root)
	return b >= 0
}

type budget int

// spend counts a step for each schema that the validator may apply to each
// part of value, and stops once the budget is overdrawn.
func (b *budget) spend(value any, schemas ...*node) {
	for _, s := range schemas {
		if *b--; *b < 0 {
			return
		}
		switch v := value.(type) {
		case map[string]any:
			for name, member := range v {
				b.spendOnMember(s, name, member)
			}
		case []any:
			each := gather(s.Items2020, s.AdditionalItems, s.UnevaluatedItems, s.Contains)
			tuple, isTuple := s.Items.([]*node)
			if !isTuple {
				tuple, each = s.PrefixItems, append(each, gather(s.Items)...)
			}
			for i, element := range v {
				b.spend(element, each...)
				if i < len(tuple) {
					b.spend(element, tuple[i])
				}
			}
		}
		b.spend(value, inPlace(s)...)
	}
}

func (b *budget) spendOnMember(s *node, name string, member any) {
	if property := s.Properties[name]; property != nil {
		b.spend(member, property)
	} else {
		b.spend(member, gather(s.AdditionalProperties, s.UnevaluatedProperties)...)
	}
	for names, property := range s.PatternProperties {
		if names.MatchString(name) {
			b.spend(member, property)
		}
	}
	if s.PropertyNames != nil {
		b.spend(name, s.PropertyNames)
	}
}
