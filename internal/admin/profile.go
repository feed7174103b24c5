package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"toolgate/internal/catalog"
	"toolgate/internal/fault"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A Profile is an agent in human words, fit for an operator's eyes.
type Profile struct {
	// Handle finds it again: its name for an admin, and an opaque id for an operator.
	Handle             string
	Title, Description string
	// Skills counts the tools that it may use. Confirmed and Unavailable are among those.
	Skills, Confirmed, Unavailable int
	// Hosted says that Toolgate runs it, and Stranded that its model cannot call its tools.
	Hosted, Stranded bool
	// Model is its model's title. That may be a machine name, so an operator gets none.
	Model string
	// HasFlow says that a skill works only in the nodes that name it.
	HasFlow bool
}

// Profiles lists all the agents by title.
func (s *Service) Profiles(ctx context.Context, _ struct{}) (profiles []Profile, _ error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return nil, err
	}
	snapshot := s.Catalog.Snapshot()
	for _, agent := range snapshot.Permanent {
		profiles = append(profiles, profileOf(ctx, snapshot, agent))
	}
	slices.SortFunc(profiles, func(a, b Profile) int { return cmp.Or(byTitle(a.Title, b.Title), cmp.Compare(a.Handle, b.Handle)) })
	return profiles, nil
}

// Profile returns one agent, by either of its handles.
func (s *Service) Profile(ctx context.Context, in Named) (Profile, error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return Profile{}, err
	}
	snapshot := s.Catalog.Snapshot()
	agent, err := agentByHandle(snapshot, in.Name)
	if err != nil {
		return Profile{}, err
	}
	return profileOf(ctx, snapshot, agent), nil
}

func profileOf(ctx context.Context, snapshot *catalog.Snapshot, agent *catalog.Agent) Profile {
	p := Profile{Handle: opaqueID(agent.Name), Title: agent.Title(), Description: agent.Spec.Description}
	p.Hosted, p.Stranded, p.HasFlow = agent.Spec.Model != "", snapshot.Stranded(agent), agent.Spec.Flow != nil
	if roleOf(ctx).AtLeast(store.Admin) {
		p.Handle = agent.Name
		if model := snapshot.Models[agent.Spec.Model]; model != nil {
			p.Model = model.Title()
		}
	}
	granted := map[string]*catalog.Server{}
	for ref := range agent.Grants {
		granted[ref.Server] = snapshot.Servers[ref.Server]
	}
	for _, server := range granted {
		online := statusOf(server) == Online
		for _, t := range server.Tools.All {
			right := agent.Grants.For(t.Ref).Right
			if right == tool.Deny || !server.Offers(agent.Fitted(t)) {
				continue
			}
			p.Skills++
			if right == tool.Confirm {
				p.Confirmed++
			}
			if !online {
				p.Unavailable++
			}
		}
	}
	return p
}

// opaqueID stands for a machine name. No name starts as it does.
func opaqueID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("_%x", sum[:10])
}

// agentByHandle offers no nearest name, since an operator may be asking.
func agentByHandle(snapshot *catalog.Snapshot, handle string) (*catalog.Agent, error) {
	if agent := snapshot.Permanent[handle]; agent != nil {
		return agent, nil
	}
	for name, agent := range snapshot.Permanent {
		if opaqueID(name) == handle {
			return agent, nil
		}
	}
	return nil, fault.New(fault.NotFound, "There is no such agent.")
}

func byTitle(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) }
