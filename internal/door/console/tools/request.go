package tools

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"toolgate/internal/admin"
	"toolgate/internal/catalog"
	"toolgate/internal/config"
	"toolgate/internal/door/console/toolform"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
	"toolgate/internal/policy"
	"toolgate/internal/tool"
)

// withDescribed is [withServer] for the pages that only an API and a robot have.
func withDescribed(serve func(*ui.Visit, server) error) func(*ui.Visit) error {
	return withServer(func(v *ui.Visit, s server) error {
		if !s.Described() {
			return fault.New(fault.NotFound, "The server %s lists its own tools.", s.Name)
		}
		return serve(v, s)
	})
}

// opener returns the request with which a call of the tool begins.
func opener(spec config.Tool) (method, path string) {
	if spec.Start != nil {
		return cmp.Or(spec.Start.Method, http.MethodPost), spec.Start.Path
	}
	return cmp.Or(spec.Method, http.MethodGet), spec.Path
}

// showRequests lists the tools as they are stored, which it can while their server is away.
func showRequests(v *ui.Visit, s server) error {
	search, tools := v.Form("search"), s.spec().Tools
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(tools)), func(name string) bool {
		method, path := opener(tools[name])
		return !ui.Matches(search.Text("q"), name, method, path, tools[name].Title, tools[name].Description)
	})
	shown, next := cut(names, search.Text("cursor"))
	return v.Show(s.page("", nil), requestsPage(s, search, shown, v.NextPage(next)))
}

func (s server) offered() map[string]bool {
	names := make(map[string]bool, len(s.Tools))
	for _, t := range s.Tools {
		names[t.Name] = true
	}
	return names
}

// A draft is the form of one tool.
type draft struct {
	server server
	// tool is its stored name, and empty while it is new.
	tool string
	form *ui.Form
	// added is the row that has just been added.
	added string
}

func (s server) describedTool(v *ui.Visit) (string, config.Tool, error) {
	name := v.Request.URL.Query().Get("tool")
	spec, found := s.spec().Tools[name]
	if !found {
		return name, spec, fault.New(fault.NotFound, "The server %s lists no tool %q.", s.Name, name)
	}
	return name, spec, nil
}

func (d draft) path() string {
	if d.tool == "" {
		return d.server.path("request")
	}
	return d.server.toolPath("request", d.tool)
}

func (d draft) show(v *ui.Visit) error {
	return v.Show(d.server.page(d.path(), d.form), draftPage(d))
}

func showDraft(v *ui.Visit, s server) error {
	d := draft{server: s, form: ui.NewForm("tool")}
	if v.Request.FormValue("tool") == "" {
		toolform.AddRow(d.form.Values)
		return d.show(v)
	}
	name, spec, err := s.describedTool(v)
	if err != nil {
		return err
	}
	d.tool, d.form.Values = name, toolform.Fill(spec)
	d.form.Edits(spec).Values.Set("name", name)
	return d.show(v)
}

// submitDraft saves the tool only if no button that reshapes the form was pressed.
func submitDraft(v *ui.Visit, s server) error {
	d := draft{server: s, tool: v.Request.URL.Query().Get("tool"), form: v.Form("tool")}
	switch sent := d.form.Values; {
	case sent.Has("add"):
		d.added = toolform.AddRow(sent)
	case sent.Has("remove"):
		toolform.RemoveRow(sent, sent.Get("remove"))
	default:
		edited, err := d.save(v)
		if err != nil {
			return err
		}
		if !d.form.Failed() {
			return v.Redirect(s.path("requests"), saved(v, edited.Warnings))
		}
	}
	return d.show(v)
}

// save puts what the sender can mend on the form, and that is no error.
func (d *draft) save(v *ui.Visit) (edited admin.Server, err error) {
	name, typed := d.form.Text("name"), toolform.Read(d.server.Kind, d.form.Values)
	for field, problem := range typed.Problems {
		d.form.Fail(field, problem.Explain(v.Ctx))
	}
	if name == "" {
		d.form.Fail("name", words.T(v.Ctx, "tools.problem.missing"))
	}
	switch {
	case d.form.Failed():
		return edited, nil
	case d.tool == "":
		edited, err = v.Admin.AddTools(v.Ctx, admin.NewTools{Server: d.server.Name, Body: map[string]config.Tool{name: typed.Tool}})
	default:
		edited, err = v.Admin.PutTool(v.Ctx, admin.ToolChange{Server: d.server.Name, Tool: d.tool, Rename: name, Body: typed.Tool, Guard: d.guard(v.Ctx)})
	}
	if errors.Is(err, errStale) {
		return edited, nil
	}
	return edited, d.form.Absorb(v.Ctx, rerouted(err, []string{"servers", d.server.Name, "tools", name}, func(rest []string, message string) {
		field, within := typed.FieldAt(rest)
		if len(rest) == 0 {
			field = "name"
		}
		d.form.Fail(field, explained(v.Ctx, within, message))
	}))
}

// guard stops a stale form once. A tool that is gone makes the form that of a new one.
func (d *draft) guard(ctx context.Context) admin.ToolGuard {
	return func(stored map[string]config.Tool) error {
		if spec, found := stored[d.tool]; found {
			d.form.CheckEdition(ctx, spec)
		} else {
			d.tool = ""
			d.form.Fail("", words.T(ctx, "kinds.tool.gone"))
		}
		if d.form.Failed() {
			return errStale
		}
		return nil
	}
}

// A holder is an agent that may use a tool.
type holder struct {
	label string
	right tool.Right
}

func askDelete(v *ui.Visit, s server) error {
	name, spec, err := s.describedTool(v)
	if err != nil {
		return err
	}
	return showDelete(v, s, name, ui.NewForm("delete").Edits(spec))
}

func showDelete(v *ui.Visit, s server, name string, form *ui.Form) error {
	all, err := v.Admin.Agents(v.Ctx, ui.Everything())
	if err != nil {
		return err
	}
	var holders []holder
	for _, agent := range all.Items {
		if grants, ref := policy.NewGrants(agent.Grants), (tool.Ref{Server: s.Name, Name: name}); grants.Offers(ref) {
			holders = append(holders, holder{cmp.Or(agent.Title, catalog.Humanise(agent.Name)), grants.For(ref).Right})
		}
	}
	return v.Show(s.page(s.toolPath("delete", name), form), deletePage(s, name, holders, form))
}

func deleteTool(v *ui.Visit, s server) error {
	name, _, err := s.describedTool(v)
	if err != nil {
		return err
	}
	d := draft{server: s, tool: name, form: v.Form("delete")}
	_, err = v.Admin.DeleteTool(v.Ctx, admin.ToolRemoval{Server: s.Name, Tool: name, Guard: d.guard(v.Ctx)})
	switch {
	case err == nil:
		return v.Redirect(s.path("requests"), words.T(v.Ctx, "kinds.delete.done", "Tool", name))
	case errors.Is(err, errStale):
		return showDelete(v, s, name, d.form)
	}
	return err
}
