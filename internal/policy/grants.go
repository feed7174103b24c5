// Package policy decides what an agent may do. It is pure: no transport, no
// storage and no clock of its own.
package policy

import (
	"toolgate/internal/config"
	"toolgate/internal/tool"
)

// Grants are all the rights of one agent.
type Grants map[tool.Ref]config.Grant

// NewGrants reads the grants of an agent's spec.
func NewGrants(specs map[string]config.Grant) Grants {
	grants := make(Grants, len(specs))
	for key, spec := range specs {
		if ref, ok := tool.ParseRef(key); ok {
			grants[ref] = spec
		}
	}
	return grants
}

// For returns the grant that covers a tool. An exact name beats *, and no
// grant at all denies.
func (g Grants) For(ref tool.Ref) config.Grant {
	if grant, ok := g[ref]; ok {
		return grant
	}
	if grant, ok := g[tool.Ref{Server: ref.Server, Name: tool.Every}]; ok {
		return grant
	}
	return config.Grant{Right: tool.Deny}
}

// Offers reports whether the agent may see and ask for a tool.
func (g Grants) Offers(ref tool.Ref) bool { return g.For(ref).Right == tool.Allow }

// Reach reports whether any grant opens a tool of the server.
func (g Grants) Reach(server string) bool {
	for ref := range g {
		if ref.Server == server && g.Offers(ref) {
			return true
		}
	}
	return false
}
