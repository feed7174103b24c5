package catalog

import (
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/tool"
)

// Misfits warns of what the configuration says and the known tools belie: the
// name of a tool that is not listed, or of an argument that it lacks, and each
// [Gap]. A misspelt deny beside a * would otherwise allow in silence.
// For a server's own spec, match is asked with no agent.
func (s *Snapshot) Misfits(match func(agent, server string) bool) (warnings []string) {
	var details []fault.Detail
	checkName := func(ref tool.Ref, path ...string) {
		if server := s.Servers[ref.Server]; server != nil && len(server.Tools.All) > 0 && ref.Name != tool.Every && s.Tool(ref) == nil {
			details = append(details, fault.Detail{Path: path, Message: s.NoSuchTool(ref)})
		}
	}
	for name, server := range s.Servers {
		if match("", name) {
			for _, only := range server.Spec.Only {
				checkName(tool.Ref{Server: name, Name: only}, "servers", name, "only")
			}
			for reworded := range server.Spec.Wording {
				checkName(tool.Ref{Server: name, Name: reworded}, "servers", name, "wording")
			}
		}
	}
	for name, agent := range s.Agents {
		details = append(details, s.crowded(agent, match)...)
		if !config.IsTrial(name) {
			details = append(details, agent.unfit(match)...)
		}
		for _, gap := range s.Gaps(agent) {
			if ref, _ := tool.ParseRef(gap.Tool); match(name, ref.Server) {
				details = append(details, fault.Detail{Path: []string{"agents", name, "flow", "nodes", gap.Node, "tools"}, Message: gap.Message})
			}
		}
		for ref, grant := range agent.Grants {
			if config.IsTrial(name) || !match(name, ref.Server) {
				continue
			}
			checkName(ref, "agents", name, "grants")
			if grant.Right != tool.Deny {
				details = append(details, s.CheckGrant(name, grant)...)
			}
		}
	}
	for _, detail := range details {
		warnings = append(warnings, printable(detail.String()))
	}
	slices.Sort(warnings)
	return warnings
}

// MisfitsOf is [Snapshot.Misfits] for a document's servers and agents, as if it
// were applied. Of a server that it adds or moves, no tool is known.
func (s *Snapshot) MisfitsOf(document config.Document, prune bool) []string {
	next := &Snapshot{Servers: map[string]*Server{}, Agents: map[string]*Agent{}, specs: map[string]config.Agent{}}
	maps.Copy(next.Servers, s.Servers)
	if prune {
		maps.DeleteFunc(next.Servers, func(name string, _ *Server) bool { return !tool.IsBuiltIn(name) })
	} else {
		maps.Copy(next.Agents, s.Agents)
		maps.Copy(next.specs, s.specs)
	}
	for name, spec := range document.Servers {
		next.Servers[name] = &Server{Spec: spec, Tools: new(Tools), only: setOf(spec.Only)}
		if known := s.Servers[name]; known != nil && known.Spec.URL == spec.URL {
			next.Servers[name].Tools = known.Tools
		}
	}
	next.Models = s.modelsWith(document)
	for name, spec := range document.Agents {
		next.Agents[name] = next.newAgent(name, spec)
	}
	return next.Misfits(func(agent, server string) bool {
		_, hasAgent := document.Agents[agent]
		_, hasServer := document.Servers[server]
		return hasAgent || hasServer
	})
}

// NoSuchTool says that a server does not list a tool, and which was likely meant.
func (s *Snapshot) NoSuchTool(ref tool.Ref) string {
	missing := fmt.Sprintf("%s lists no tool %q", ref.Server, ref.Name)
	var names []string
	if server := s.Servers[ref.Server]; server != nil {
		if len(server.Tools.All) == 0 {
			return missing + ", nor any other yet."
		}
		for _, t := range server.Tools.All {
			if t.Function == ref.Name {
				return fmt.Sprintf("%s; that is a function's name, and its tool is %q.", missing, t.Ref.Name)
			}
			names = append(names, t.Ref.Name)
		}
	}
	if nearest, ok := config.Nearest(ref.Name, names); ok {
		return fmt.Sprintf("%s; did you mean %q?", missing, nearest)
	}
	return missing + "."
}
