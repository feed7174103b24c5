package tools

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"toolgate/internal/admin"
	"toolgate/internal/config"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/openapi"
)

// What a picker can be narrowed to.
const (
	showTicked  = "ticked"
	showSkipped = "skipped"
)

// A picker is one page of a spec's operations, which it knows by their numbers.
type picker struct {
	*preview
	server server
	form   *ui.Form
	ticked map[int]bool

	found, shown []int
	// previous and next are cursors, or empty.
	previous, next string
}

func (im *importer) withPicker(serve func(*ui.Visit, *picker) error) func(*ui.Visit) error {
	return withDescribed(func(v *ui.Visit, s server) error {
		p := &picker{preview: im.find(v.Request.FormValue("preview"), v.User.ID, s.Name), server: s, form: v.Form("picker"), ticked: map[int]bool{}}
		if p.preview == nil {
			return v.Redirect(s.path("import"), words.T(v.Ctx, "kinds.import.expired"))
		}
		for number := range strings.FieldsSeq(strings.Join(p.form.Values["ticked"], " ")) {
			if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(p.Operations) {
				p.tick(i, true)
			}
		}
		return serve(v, p)
	})
}

func (p *picker) tick(i int, on bool) {
	if delete(p.ticked, i); on && p.Operations[i].Skipped == "" {
		p.ticked[i] = true
	}
}

func (p *picker) search() {
	query, tag, only := p.form.Text("q"), p.form.Text("tag"), p.form.Text("show")
	for i, o := range p.Operations {
		wanted := (only != showTicked || p.ticked[i]) && (only != showSkipped || o.Skipped != "") && (tag == "" || slices.Contains(o.Tags, tag))
		if wanted && (query == "" || ui.Matches(query, o.Name, o.Method, o.Path, o.Tool.Title, o.Tool.Description)) {
			p.found = append(p.found, i)
		}
	}
}

func (p *picker) show(v *ui.Visit) error {
	var next *string
	if p.shown, next = cut(p.found, p.form.Text("cursor")); next != nil {
		p.next = *next
	}
	if from, _ := strconv.Atoi(p.form.Text("cursor")); from > 0 {
		p.previous = strconv.Itoa(max(from-pageSize, 0))
	}
	return v.Show(p.server.page(p.path(p.server), p.form), pickerPage(p))
}

// namesakes returns those of a server's tools that an operation would replace.
func (p *picker) namesakes(stored map[string]config.Tool) map[string]config.Tool {
	tools := map[string]config.Tool{}
	for _, o := range p.Operations {
		if spec, found := stored[o.Name]; found && o.Skipped == "" {
			tools[o.Name] = spec
		}
	}
	return tools
}

func showPicker(v *ui.Visit, p *picker) error {
	p.form.Edits(p.namesakes(p.server.spec().Tools))
	p.search()
	return p.show(v)
}

func (im *importer) submitPicker(v *ui.Visit, p *picker) error {
	p.search()
	switch sent := p.form.Values; {
	case sent.Has("all") || sent.Has("none"):
		for _, i := range p.found {
			p.tick(i, sent.Has("all"))
		}
	case sent.Has("add") && len(p.ticked) == 0:
		p.form.Fail("", words.T(v.Ctx, "kinds.import.none_ticked"))
	case sent.Has("add"):
		if err := p.add(v); err != nil {
			return err
		}
		if !p.form.Failed() {
			im.forget(p.preview)
			return v.Redirect(p.server.path("requests"), words.N(v.Ctx, "kinds.import.done", len(p.ticked)))
		}
	}
	return p.show(v)
}

// add puts what the sender can mend on the form, and that is no error.
func (p *picker) add(v *ui.Visit) error {
	in := admin.NewTools{Server: p.server.Name, Replace: true, Body: map[string]config.Tool{}, Guard: func(stored map[string]config.Tool) error {
		if p.form.CheckEdition(v.Ctx, p.namesakes(stored)); p.form.Failed() {
			return errStale
		}
		return nil
	}}
	for i := range p.ticked {
		in.Body[p.Operations[i].Name] = p.Operations[i].Tool
	}
	_, err := v.Admin.AddTools(v.Ctx, in)
	if errors.Is(err, errStale) {
		return nil
	}
	return p.form.Absorb(v.Ctx, rerouted(err, []string{"servers", p.server.Name, "tools"}, func(within []string, message string) {
		p.form.Fail("", explained(v.Ctx, within, message))
	}))
}

// unseen returns the ticked operations that are not on this page.
func (p *picker) unseen() (numbers []string) {
	for _, i := range slices.Sorted(maps.Keys(p.ticked)) {
		if !slices.Contains(p.shown, i) {
			numbers = append(numbers, strconv.Itoa(i))
		}
	}
	return numbers
}

func (p *picker) tags(ctx context.Context) []ui.Option {
	counts := map[string]int{}
	for _, o := range p.Operations {
		for _, tag := range o.Tags {
			counts[tag]++
		}
	}
	options := []ui.Option{{Label: words.T(ctx, "kinds.import.all_tags")}}
	for _, tag := range slices.Sorted(maps.Keys(counts)) {
		options = append(options, ui.Option{Value: tag, Label: tag + " (" + words.Number(ctx, counts[tag]) + ")"})
	}
	return options
}

func (p *picker) tally(ctx context.Context) string {
	skipped := 0
	for _, i := range p.found {
		if p.Operations[i].Skipped != "" {
			skipped++
		}
	}
	return words.T(ctx, "kinds.import.tally", "Found", words.Number(ctx, len(p.found)), "All", words.Number(ctx, len(p.Operations)), "Skipped", words.Number(ctx, skipped))
}

// elsewhere reports whether the spec gives its paths a base that the server's address may lack.
func (p *picker) elsewhere() bool {
	return !strings.HasSuffix(strings.TrimSuffix(p.server.URL, "/"), strings.TrimSuffix(p.URL, "/"))
}

// listed is the operation as a list shows it. One that is skipped has no tool.
func listed(o openapi.Operation) config.Tool {
	o.Tool.Method, o.Tool.Path = o.Method, o.Path
	return o.Tool
}
