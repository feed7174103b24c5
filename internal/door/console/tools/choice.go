package tools

import (
	"context"
	"slices"
	"strings"

	"toolgate/internal/door/console/ui"
	"toolgate/internal/door/console/words"
)

const (
	// mostInSelect is the longest list that is picked from a select. From a longer one, a name is typed.
	mostInSelect = 200
	// mostOffered bounds the matches that a typed choice offers.
	mostOffered = 10
)

// A choice is one field of the form that picks an agent and a server.
type choice struct {
	field   string
	options []ui.Option
	// problem says why the typed text picks nothing.
	problem string
	// matches are what the typed text could mean, if that is more than one.
	matches []ui.Option
}

func (c *choice) typed() bool { return len(c.options) > mostInSelect }

// resolve turns typed text into the name that it means: by the name, or else by
// the whole title, or else by words. It has a problem unless exactly one fits.
func (c *choice) resolve(ctx context.Context, form *ui.Form) {
	text := form.Text(c.field)
	if !c.typed() || text == "" {
		return
	}
	for _, fits := range []func(ui.Option) bool{
		func(o ui.Option) bool { return o.Value == text },
		func(o ui.Option) bool { return strings.EqualFold(o.Label, text) },
		func(o ui.Option) bool { return ui.Matches(text, o.Value, o.Label) },
	} {
		found := slices.DeleteFunc(slices.Clone(c.options), func(o ui.Option) bool { return !fits(o) })
		if len(found) == 1 {
			form.Values.Set(c.field, found[0].Value)
			return
		}
		if len(found) > 1 {
			c.matches = found[:min(len(found), mostOffered)]
			c.problem = words.N(ctx, "tools.rights.several", len(found))
			return
		}
	}
	c.problem = words.T(ctx, "tools.rights.unknown")
}
