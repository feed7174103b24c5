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
func (s *Snapshot) Misfits(match func(agent, server string) bool) []string {
	var details []fault.Detail
	for name := range s.Servers {
		if match("", name) {
			details = append(details, s.serverMisfits(name)...)
		}
	}
	for _, agent := range s.Agents {
		details = append(details, s.agentMisfits(agent, match)...)
	}
	return warningsOf(details)
}

// ServerMisfits is [Snapshot.Misfits] for one server's own spec.
func (s *Snapshot) ServerMisfits(name string) []string { return warningsOf(s.serverMisfits(name)) }

// AgentMisfits is [Snapshot.Misfits] for one agent.
func (s *Snapshot) AgentMisfits(agent *Agent) []string {
	return warningsOf(s.agentMisfits(agent, func(string, string) bool { return true }))
}

func (s *Snapshot) serverMisfits(name string) (details []fault.Detail) {
	spec := &s.Servers[name].Spec
	for _, only := range spec.Only {
		details = append(details, s.unlisted(tool.Ref{Server: name, Name: only}, "servers", name, "only")...)
	}
	for reworded := range spec.Wording {
		details = append(details, s.unlisted(tool.Ref{Server: name, Name: reworded}, "servers", name, "wording")...)
	}
	return details
}

func (s *Snapshot) agentMisfits(agent *Agent, match func(agent, server string) bool) []fault.Detail {
	name, details := agent.Name, s.crowded(agent, match)
	for _, gap := range s.Gaps(agent) {
		if ref, _ := tool.ParseRef(gap.Tool); match(name, ref.Server) {
			details = append(details, fault.Detail{Path: []string{"agents", name, "flow", "nodes", gap.Node, "tools"}, Message: gap.Message})
		}
	}
	if config.IsTrial(name) {
		return details
	}
	for ref, grant := range agent.Grants {
		if !match(name, ref.Server) {
			continue
		}
		details = append(details, s.unlisted(ref, "agents", name, "grants")...)
		if grant.Right != tool.Deny {
			details = append(details, s.CheckGrant(name, grant)...)
		}
	}
	return append(details, agent.unfit(match)...)
}

// unlisted warns of a tool's name, at a path, that its server is known to lack.
func (s *Snapshot) unlisted(ref tool.Ref, path ...string) []fault.Detail {
	if server := s.Servers[ref.Server]; server == nil || len(server.Tools.All) == 0 || ref.Name == tool.Every || s.Tool(ref) != nil {
		return nil
	}
	return []fault.Detail{{Path: path, Message: s.NoSuchTool(ref)}}
}

func warningsOf(details []fault.Detail) (warnings []string) {
	for _, detail := range details {
		warnings = append(warnings, printable(detail.String()))
	}
	slices.Sort(warnings)
	return warnings
}

// logMisfits warns of what a server's new tools belie. Servers that are
// discovered together share one look at the agents.
func (c *Catalog) logMisfits(server string) {
	c.relisted.Store(server, true)
	c.warning.Lock()
	defer c.warning.Unlock()
	relisted := map[string]bool{}
	for name := range c.relisted.Range {
		c.relisted.Delete(name)
		relisted[name.(string)] = true
	}
	if len(relisted) == 0 {
		return
	}
	logger := c.options.Logger
	if len(relisted) == 1 && relisted[server] {
		logger = logger.With("server", server)
	}
	for _, misfit := range c.Snapshot().Misfits(func(_, server string) bool { return relisted[server] }) {
		logger.Warn(misfit)
	}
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
