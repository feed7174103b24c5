package admin

import (
	"context"
	"fmt"
	"slices"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

// A Right is an agent's right to one tool, or to all of a server's.
type Right struct {
	Tool  string     `json:"tool" doc:"SERVER/TOOL or SERVER/*"`
	Right tool.Right `json:"right" enum:"allow,confirm,deny"`
}

// SetRight changes one right. The tool keeps its presets, rules and limit, also
// those that it had under a *, so that this never loosens anything unasked.
// A denied tool has no rules, and when it is opened again takes those of its *.
func (s *Service) SetRight(ctx context.Context, in Put[Right]) (Agent, error) {
	ref, _ := tool.ParseRef(in.Body.Tool)
	var warning string
	view, err := s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		grants := policy.NewGrants(spec.Grants)
		present, grant := grants.For(ref), s.withRight(grants, ref, in.Body.Right)
		switch {
		case grant.Right == tool.Deny && present.Ref == ref && len(present.Rules) > 0:
			warning = fmt.Sprintf("A denied tool has no rules, so those of %s were removed. The audit trail has them.", ref)
		case bypassed(grant):
			warning = fmt.Sprintf("A rule of %s still lets some calls through unasked.", ref)
		}
		spec.Grants[in.Body.Tool] = grant
		return nil
	})
	if warning != "" {
		view.Warnings = append(view.Warnings, warning)
	}
	return view, err
}

// withRight returns a tool's grant as [Service.SetRight] changes it.
func (s *Service) withRight(grants policy.Grants, ref tool.Ref, right tool.Right) config.Grant {
	present := grants.For(ref)
	grant := s.ownGrant(present, ref)
	switch grant.Right = right; {
	case right == tool.Deny:
		grant.Rules = nil
	case present.Right == tool.Deny:
		grant.Rules = grants.For(tool.Ref{Server: ref.Server, Name: tool.Every}).Rules
	}
	return grant
}

// ownGrant writes the grant that covers a tool as the tool's own. Of a *'s
// presets it keeps those that the tool has arguments for.
func (s *Service) ownGrant(covering *policy.Grant, ref tool.Ref) config.Grant {
	grant := covering.Grant
	if t := s.Catalog.Snapshot().Tool(ref); t != nil && covering.Ref != ref {
		grant.Presets = covering.PresetsFor(t.Arguments())
	}
	return grant
}

// conditional reports whether rules, presets or a limit go with the right to a tool.
func conditional(grant *policy.Grant, t *catalog.Tool) bool {
	return grant.Right != tool.Deny && len(grant.Rules)+len(grant.PresetsFor(t.Arguments()))+grant.Limit.Calls > 0
}

// bypassed reports whether the right is confirm, and yet a rule lets some calls through unasked.
func bypassed(grant config.Grant) bool {
	return grant.Right == tool.Confirm && slices.ContainsFunc(grant.Rules, func(r config.Rule) bool { return r.Then == tool.Allow })
}

// A Granted names one grant of an agent.
type Granted struct {
	Name string `path:"name"`
	Tool string `query:"tool" required:"true" doc:"SERVER/TOOL or SERVER/*"`
}

// RemoveGrant removes one grant with its presets, rules and limit. The tool
// then falls under its server's *, or else is denied.
func (s *Service) RemoveGrant(ctx context.Context, in Granted) (Agent, error) {
	view, err := s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		_, err := find("grant", spec.Grants, in.Tool)
		delete(spec.Grants, in.Tool)
		return err
	})
	ref, _ := tool.ParseRef(in.Tool)
	if left := policy.NewGrants(view.Grants).For(ref); left.Right == tool.Allow || left.Right == tool.Confirm {
		view.Warnings = append(view.Warnings, fmt.Sprintf("%s now falls under %s, whose right is %s.", ref, left.Ref, left.Right))
	}
	return view, err
}
