package flow

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/tool"
)

// toolsPerPage keeps the page quick when there are thousands. A search finds the rest.
const toolsPerPage = 100

// These begin the names of the node's fields that come once for each edge or tool.
const (
	nextField  = "next."
	dropField  = "drop."
	grantField = "grant."
)

func formOf(node config.Node) *ui.Form {
	form := ui.NewForm(nodeForm, "title", node.Title, "prompt", node.Prompt).Edits(node)
	form.Values["tools"] = node.Tools
	for to, when := range node.Next {
		form.Values.Set(nextField+to, when)
	}
	return form
}

// edgesIn returns the nodes that a form has an edge to.
func edgesIn(form *ui.Form) (targets []string) {
	for _, field := range slices.Sorted(maps.Keys(form.Values)) {
		if to, isEdge := strings.CutPrefix(field, nextField); isEdge {
			targets = append(targets, to)
		}
	}
	return targets
}

// edit answers both buttons of a node. A search keeps what was typed, and saves nothing.
func (v visit) edit() error {
	form := v.Form(nodeForm)
	if !v.has(v.node) {
		return v.show(http.StatusConflict, nodeLost(v, form.Text("prompt")))
	}
	if form.Text("do") == "search" {
		return v.showEditor(form)
	}
	form.CheckEdition(v.Ctx, v.flow.Nodes[v.node])
	edit := admin.NodeEdit{Grant: map[string]tool.Right{}, Node: config.Node{
		Title: form.Text("title"), Prompt: form.Text("prompt"),
		Tools: form.Ticked("tools", v.flow.Nodes[v.node].Tools), Next: v.readEdges(form),
	}}
	flash := words.T(v.Ctx, "agents.saved")
	for _, target := range edit.Tools {
		if right := form.Text(grantField + target); right != "" {
			edit.Grant[target], flash = tool.Right(right), words.T(v.Ctx, "flow.saved_and_granted")
		}
	}
	return v.submit(form, flash, func() (admin.FlowView, error) {
		return v.Admin.PutNode(v.Ctx, admin.NodePut[admin.NodeEdit]{Name: v.agent.Handle, Node: v.node, Body: edit})
	})
}

func (v visit) readEdges(form *ui.Form) map[string]string {
	next := map[string]string{}
	read := func(to, field string) {
		if next[to] = form.Text(field); next[to] == "" {
			form.Fail(field, words.T(v.Ctx, "agents.needed"))
		}
	}
	for _, to := range edgesIn(form) {
		if !form.Checked(dropField + to) {
			read(to, nextField+to)
		}
	}
	switch to := form.Text("to"); {
	case next[to] != "":
		form.Fail("to", words.T(v.Ctx, "flow.edge_twice"))
	case to != "":
		read(to, "when")
	case form.Text("when") != "":
		form.Fail("to", words.T(v.Ctx, "agents.needed"))
	}
	return next
}

// A picker is the list of tools to tick.
type picker struct {
	admin.Choices
	form           *ui.Form
	ticked, stored map[string]bool
}

func (e editor) picker() picker {
	form := e.forms[nodeForm]
	return picker{e.choices, form, setOf(form.Values["tools"]), setOf(e.flow.Nodes[e.node].Tools)}
}

// offered is the right that a tool's offer stands at. A tool that is newly
// ticked proposes one. One that was saved without stays so, until someone chooses.
func (p picker) offered(c admin.Choice) tool.Right {
	switch target := c.String(); {
	case p.form.Values.Has(grantField + target):
		return tool.Right(p.form.Text(grantField + target))
	case p.stored[target]:
		return ""
	}
	return c.Proposed
}

// unlisted returns the ticked tools that the page has no box for.
func (p picker) unlisted() []string {
	left := maps.Clone(p.ticked)
	for _, c := range slices.Concat(p.Servers...) {
		delete(left, c.String())
	}
	return slices.Sorted(maps.Keys(left))
}

// unfolded reports whether a server's tools are shown at first.
func (p picker) unfolded(server []admin.Choice) bool {
	return len(p.Servers) == 1 || p.form.Text("q") != "" ||
		slices.ContainsFunc(server, func(c admin.Choice) bool { return p.ticked[c.String()] || !c.Lacking })
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}
