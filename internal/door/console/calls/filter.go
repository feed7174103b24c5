package calls

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
	"toolgate/internal/tool"
)

// A filter is what the address asks for.
type filter struct {
	admin.CallFilter
	period  period
	form    *ui.Form
	choices admin.CallChoices
}

func readFilter(v *ui.Visit, now time.Time) (f filter, err error) {
	form := v.Form("filter")
	f.form, f.CallFilter = form, admin.CallFilter{
		Paging: admin.Paging{Limit: pageSize, Cursor: form.Text("cursor")},
		Agent:  form.Text("agent"), Server: form.Text("server"), Tool: form.Text("tool"),
		Status: form.Text("status"), Conversation: form.Text("conversation"),
	}
	if f.choices, err = v.Admin.CallChoices(v.Ctx, f.CallFilter); err != nil {
		return f, err
	}
	f.Server = f.choices.Server
	form.Values.Set("server", f.Server)
	if f.Status != "" && !slices.Contains(tool.Statuses(), tool.Status(f.Status)) {
		form.Fail("status", words.T(v.Ctx, "calls.choose"))
	}
	// A link to an agent's or a conversation's calls finds them, however old.
	name := cmp.Or(form.Text("period"), wholeLog)
	form.Values.Set("period", name)
	if i := slices.IndexFunc(periods(), func(p period) bool { return p.name == name }); i < 0 {
		form.Fail("period", words.T(v.Ctx, "calls.choose"))
	} else if f.period = periods()[i]; name != wholeLog {
		f.Since = f.period.edges(now)[0]
	}
	return f, nil
}

// named returns the filters that are set, but for the period, by their fields' names.
func (f filter) named() (names []string) {
	return slices.DeleteFunc([]string{"agent", "server", "tool", "status", "conversation"}, func(name string) bool { return f.form.Text(name) == "" })
}

func (f filter) narrows() bool { return len(f.named()) > 0 || f.period.name != wholeLog }

// at returns a path with the filter, from its first page.
func (f filter) at(path string) string {
	pairs := []string{"period", f.period.name}
	for _, name := range f.named() {
		pairs = append(pairs, name, f.form.Text(name))
	}
	return address(path, pairs...)
}

func address(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return path + "?" + query.Encode()
}

// titled keeps a chosen name that no longer exists, since the log outlives it.
func titled(ctx context.Context, titles map[string]string, chosen string) (options []ui.Option) {
	for name, title := range titles {
		options = append(options, ui.Option{Value: name, Label: title})
	}
	if chosen != "" && titles[chosen] == "" {
		options = append(options, ui.Option{Value: chosen, Label: chosen})
	}
	slices.SortFunc(options, func(a, b ui.Option) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Value, b.Value)) })
	return slices.Insert(options, 0, ui.Option{Label: words.T(ctx, "calls.any")})
}

func statusOptions(ctx context.Context) []ui.Option {
	options := []ui.Option{{Label: words.T(ctx, "calls.any")}}
	for _, status := range tool.Statuses() {
		options = append(options, ui.Option{Value: string(status), Label: words.T(ctx, "status."+string(status))})
	}
	return options
}

func periodOptions(ctx context.Context) (options []ui.Option) {
	for _, p := range periods() {
		options = append(options, ui.Option{Value: p.name, Label: words.T(ctx, "calls.period."+p.name)})
	}
	return options
}

func label(ctx context.Context, field string) string { return words.T(ctx, "calls.field."+field) }
