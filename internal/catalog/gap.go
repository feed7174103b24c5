package catalog

import (
	"fmt"
	"maps"
	"slices"

	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

// A Gap is a tool that a node names and yet cannot offer. It leaves the flow
// valid, so that a server or a grant can go without an edit of the flow.
type Gap struct {
	Node    string `json:"node"`
	Tool    string `json:"tool" doc:"SERVER/TOOL or SERVER/*, as the node names it."`
	Cause   string `json:"cause" enum:"no_server,no_tool,not_offered,not_granted"`
	Message string `json:"message"`
}

// The causes of a [Gap]. Only the last is mended by a grant.
const (
	NoServer   = "no_server"
	NoTool     = "no_tool"
	NotOffered = "not_offered"
	NotGranted = "not_granted"
)

// Gaps returns those of an agent's flow, by node.
func (s *Snapshot) Gaps(agent *Agent) (gaps []Gap) {
	flow := agent.Spec.Flow
	if flow == nil {
		return nil
	}
	for _, node := range slices.Sorted(maps.Keys(flow.Nodes)) {
		for _, target := range flow.Nodes[node].Tools {
			ref, _ := tool.ParseRef(target)
			if cause, message := s.gapAt(agent, ref); cause != "" {
				gaps = append(gaps, Gap{Node: node, Tool: target, Cause: cause, Message: message})
			}
		}
	}
	return gaps
}

func (s *Snapshot) gapAt(agent *Agent, ref tool.Ref) (cause, message string) {
	server, t := s.Servers[ref.Server], s.Tool(ref)
	switch {
	case server == nil:
		return NoServer, fmt.Sprintf("there is no server %q, so the node does not offer %s.", ref.Server, ref)
	case t == nil && ref.Name != tool.Every && len(server.Tools.All) > 0:
		return NoTool, s.NoSuchTool(ref)
	case t != nil && !server.Offers(t):
		return NotOffered, fmt.Sprintf("%s is filtered out, withheld or waiting for review; see `toolgate server show %s`.", ref, ref.Server)
	case t != nil && agent.Fitted(t).Withheld != "":
		return NotOffered, fmt.Sprintf("%s is not set up for %s, so the node does not offer it.", ref, agent.Name)
	case !opensAny(agent.Grants, ref):
		return NotGranted, fmt.Sprintf("%s has no right to %s, so the node does not offer it; grant it, or take it out of the node.", agent.Name, ref)
	}
	return "", ""
}

// opensAny reports whether the grants open a tool or, for SERVER/*, any of the server's.
func opensAny(grants policy.Grants, ref tool.Ref) bool {
	if ref.Name == tool.Every {
		return grants.Reach(ref.Server)
	}
	return grants.Offers(ref)
}
