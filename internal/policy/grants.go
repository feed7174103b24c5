// Package policy decides what an agent may do. It is pure: no transport, no
// storage and no clock of its own.
package policy

import (
	"slices"

	"toolgate/internal/config"
	"toolgate/internal/tool"
)

// A Grant is one right of an agent, ready to apply.
type Grant struct {
	config.Grant
	// Ref is what it was written for: one tool, or [tool.Every] one of a server.
	Ref tool.Ref

	rules []*Rule
}

// Grants are all the rights of one agent.
type Grants map[tool.Ref]*Grant

// NewGrants reads the grants of an agent's spec.
func NewGrants(specs map[string]config.Grant) Grants {
	grants := make(Grants, len(specs))
	for key, spec := range specs {
		if ref, ok := tool.ParseRef(key); ok {
			grant := &Grant{Grant: spec, Ref: ref}
			for _, rule := range spec.Rules {
				grant.rules = append(grant.rules, NewRule(rule))
			}
			grants[ref] = grant
		}
	}
	return grants
}

// For returns the grant that covers a tool. An exact name beats *, and no
// grant at all denies.
func (g Grants) For(ref tool.Ref) *Grant {
	if grant, ok := g[ref]; ok {
		return grant
	}
	if grant, ok := g[tool.Ref{Server: ref.Server, Name: tool.Every}]; ok {
		return grant
	}
	return &Grant{Grant: config.Grant{Right: tool.Deny}, Ref: ref}
}

// Offers reports whether the agent may see and ask for a tool.
func (g Grants) Offers(ref tool.Ref) bool {
	right := g.For(ref).Right
	return right == tool.Allow || right == tool.Confirm
}

// Reach reports whether any grant opens a tool of the server.
func (g Grants) Reach(server string) bool {
	for ref := range g {
		if ref.Server == server && g.Offers(ref) {
			return true
		}
	}
	return false
}

// Exceptions returns the tools that a * grant does not cover, as they have their own.
func (g Grants) Exceptions(server string) (names []string) {
	for ref := range g {
		if ref.Server == server && ref.Name != tool.Every {
			names = append(names, ref.Name)
		}
	}
	return names
}

// MayConfirm reports whether a call under the grant can come to wait for a person.
func (g *Grant) MayConfirm() bool {
	return g.Right == tool.Confirm || slices.ContainsFunc(g.Rules, func(r config.Rule) bool { return r.Then == tool.Confirm })
}
