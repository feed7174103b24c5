package admin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/secret"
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
}

// Profiles lists all the agents by title.
func (s *Service) Profiles(ctx context.Context, _ struct{}) (profiles []Profile, _ error) {
	if err := Permit(ctx, store.Operator); err != nil {
		return nil, err
	}
	snapshot := s.Catalog.Snapshot()
	for _, agent := range snapshot.Agents {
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
	if roleOf(ctx).AtLeast(store.Admin) {
		p.Handle = agent.Name
	}
	granted := map[string]*catalog.Server{}
	for ref := range agent.Grants {
		granted[ref.Server] = snapshot.Servers[ref.Server]
	}
	for _, server := range granted {
		online := statusOf(server) == Online
		for _, t := range server.Tools.All {
			right := agent.Grants.For(t.Ref).Right
			if right == tool.Deny || !server.Offers(t) {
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
	for name, agent := range snapshot.Agents {
		if name == handle || opaqueID(name) == handle {
			return agent, nil
		}
	}
	return nil, fault.New(fault.NotFound, "There is no such agent.")
}

func byTitle(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) }

// AddTitledAgent adds an agent under a free name that is made from its title.
func (s *Service) AddTitledAgent(ctx context.Context, in Post[config.Agent]) (Named, error) {
	var name string
	_, err := s.put(ctx, func(stored store.Config, document *config.Document) error {
		name = freeName(in.Body.Title, "agent", stored.Agents)
		document.Agents = map[string]config.Agent{name: in.Body}
		return nil
	})
	return Named{name}, err
}

// DescribeAgent sets an agent's title, description and hold. Its grants and keys stay.
func (s *Service) DescribeAgent(ctx context.Context, in Put[config.Agent]) (Agent, error) {
	return s.saveAgent(ctx, in.Name, func(stored store.Config) (config.Agent, error) {
		spec, err := find("agent", stored.Agents, in.Name)
		spec.Title, spec.Description, spec.Hold = in.Body.Title, in.Body.Description, in.Body.Hold
		return spec, err
	})
}

// ChooseAgentKey gives an agent a key of the admin's own choosing, and revokes the one chosen before.
func (s *Service) ChooseAgentKey(ctx context.Context, in Put[string]) (Agent, error) {
	refuse := func(message string) error {
		return fault.Refuse([]fault.Detail{{Path: []string{"agents", in.Name, "key"}, Message: message}})
	}
	return s.saveAgent(ctx, in.Name, func(stored store.Config) (config.Agent, error) {
		spec, err := find("agent", stored.Agents, in.Name)
		if err != nil {
			return spec, err
		}
		spec.Key = in.Body
		if err := config.CheckKey(spec.Key); err != nil {
			return spec, refuse(err.Error())
		}
		hash := secret.Hash(spec.Key)
		if slices.ContainsFunc(stored.Keys, func(k store.Key) bool { return k.Hash == hash && !k.Live() }) {
			return spec, refuse("it was revoked, and stays so; choose a new one")
		}
		return spec, nil
	})
}
