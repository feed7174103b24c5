//go:build unix

package e2e

import (
	"toolgate/internal/admin"
)

// addConfirmedAgent adds an agent whose calls to one SERVER/TOOL wait for a person.
func (g *gateway) addConfirmedAgent(name, confirmed, hold string) agent {
	g.t.Helper()
	a := g.addAgent(name)
	g.setHold(name, confirmed, hold)
	return a
}

// setHold says how long the agent's callers are held. "" is the default.
func (g *gateway) setHold(name, confirmed, hold string) {
	g.t.Helper()
	spec := object{"grants": object{confirmed: "confirm"}}
	if hold != "" {
		spec["hold"] = hold
	}
	g.manage("PUT /agents/"+name, spec, nil)
}

// pending returns what an approver is shown. It may be used from any goroutine.
func (g *gateway) pending() ([]admin.Approval, error) {
	var page admin.Page[admin.Approval]
	err := g.send(adminKey, "GET /approvals", nil, &page)
	return page.Items, err
}

// approve waits for the outcome. It may be used from any goroutine.
func (g *gateway) approve(id string) (decision admin.Decision, err error) {
	err = g.send(adminKey, "POST /approvals/"+id+"/approve?wait="+patience.String(), nil, &decision)
	return decision, err
}
