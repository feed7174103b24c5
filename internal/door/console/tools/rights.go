package tools

import (
	"slices"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/tool"
)

// rights is one page of the tools, as they stand for one agent.
type rights struct {
	form            *ui.Form
	agents, servers choice
	tools           []admin.AgentTool
	next            string
	// origins are the servers' titles, by name.
	origins map[string]string
}

func (r *rights) read(v *ui.Visit, listing *ui.Listing, all agents, servers []admin.Server) error {
	if len(all) == 0 {
		return nil
	}
	r.agents, r.servers = choice{field: "agent", options: all}, choice{field: "server"}
	r.origins = make(map[string]string, len(servers))
	for _, s := range servers {
		label := server{s}.label()
		r.origins[s.Name], r.servers.options = label, append(r.servers.options, ui.Option{Value: s.Name, Label: label})
	}
	slices.SortFunc(r.servers.options, func(a, b ui.Option) int { return strings.Compare(a.Label, b.Label) })
	r.agents.resolve(v.Ctx, r.form)
	if r.servers.resolve(v.Ctx, r.form); r.unresolved() {
		return nil
	}
	if !slices.ContainsFunc(all, func(o ui.Option) bool { return o.Value == r.agent() }) {
		r.form.Values.Set("agent", all[0].Value)
	}

	agent, err := v.Admin.Agent(v.Ctx, admin.Named{Name: r.agent()})
	only := r.form.Text("server")
	agent.Tools = slices.DeleteFunc(agent.Tools, func(t admin.AgentTool) bool {
		return tool.IsBuiltIn(refOf(t).Server) || only != "" && refOf(t).Server != only
	})
	var next *string
	if r.tools, next = cut(agent.Tools, r.form.Text("cursor")); next != nil {
		r.next = listing.Address("agent", r.agent(), "server", only, "cursor", *next, "new", "") + "#rights"
	}
	return err
}

func (r *rights) unresolved() bool { return r.agents.problem != "" || r.servers.problem != "" }

func (r *rights) agent() string { return r.form.Text("agent") }

func refOf(t admin.AgentTool) tool.Ref {
	ref, _ := tool.ParseRef(t.Tool)
	return ref
}
