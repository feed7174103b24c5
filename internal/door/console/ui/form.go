package ui

import (
	"cmp"
	"context"
	"encoding"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"toolgate/internal/door/console/words"
	"toolgate/internal/fault"
)

// A Form is what was typed, and what is wrong with it. Fields are named by the
// path of their key inside the object, such as url or limits.call_timeout.
type Form struct {
	// ID keeps the fields of two forms on one page apart.
	ID     string
	Values url.Values

	errors  map[string]string
	general []string
}

// NewForm returns a form filled with pairs of a name and its value.
func NewForm(id string, pairs ...string) *Form {
	f := &Form{ID: id, Values: url.Values{}}
	for i := 0; i+1 < len(pairs); i += 2 {
		f.Values.Add(pairs[i], pairs[i+1])
	}
	return f
}

// Form returns the form that was sent.
func (v *Visit) Form(id string) *Form { return &Form{ID: id, Values: v.Request.Form} }

// Text returns a field without the spaces around it, and with plain line ends.
func (f *Form) Text(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(f.Values.Get(name), "\r\n", "\n"))
}

// rows is the height of a text area, which grows to show a short text whole.
func (f *Form) rows(field Field) int {
	const usual, tallest = 3, 10
	lines := strings.Count(strings.TrimRight(f.Values.Get(field.Name), "\r\n"), "\n") + 1
	return max(cmp.Or(field.Rows, usual), min(lines, tallest))
}

// Checked reports whether a checkbox is ticked.
func (f *Form) Checked(name string) bool { return f.Values.Get(name) != "" }

// Ticked returns the values of a group of checkboxes, each once. Those that are
// stored keep their order, and the others follow.
func (f *Form) Ticked(name string, stored []string) (ticked []string) {
	left := map[string]bool{}
	for _, value := range f.Values[name] {
		left[value] = true
	}
	for _, value := range slices.Concat(stored, f.Values[name]) {
		if left[value] {
			left[value], ticked = false, append(ticked, value)
		}
	}
	return ticked
}

// Parse reads a field that is not empty into a duration, a size or the like,
// and fails the field if it cannot.
func (f *Form) Parse(ctx context.Context, name string, into encoding.TextUnmarshaler) {
	if text := f.Text(name); text != "" {
		if err := into.UnmarshalText([]byte(text)); err != nil {
			f.Fail(name, words.Explain(ctx, err.Error()))
		}
	}
}

// Fail says what is wrong with a field or, with no name, with the whole form.
func (f *Form) Fail(name, text string) {
	switch {
	case name == "":
		f.general = append(f.general, text)
	case f.errors == nil:
		f.errors = map[string]string{name: text}
	case f.errors[name] == "":
		f.errors[name] = text
	}
}

// Error returns what is wrong with a field, or "".
func (f *Form) Error(name string) string { return f.errors[name] }

// Failed reports whether anything is wrong.
func (f *Form) Failed() bool { return len(f.errors)+len(f.general) > 0 }

// Status is the status of the page that shows the form.
func (f *Form) Status() int {
	if f.Failed() {
		return http.StatusUnprocessableEntity
	}
	return http.StatusOK
}

// Absorb puts on the form an error that its sender can mend, and returns any
// other. A detail goes to the field named by the longest end of its path; one
// about the object itself goes to the field "name".
func (f *Form) Absorb(ctx context.Context, err error) error {
	if !fault.Is(err, fault.Invalid) && !fault.Is(err, fault.Conflict) {
		return err
	}
	shown := fault.From(err)
	if len(shown.Details) == 0 {
		f.Fail("", words.Explain(ctx, shown.Message))
	}
	for _, detail := range shown.Details {
		text := words.Explain(ctx, detail.Message)
		if name := f.fieldAt(detail.Path); name != "" {
			f.Fail(name, text)
		} else {
			f.Fail("", fault.Detail{Path: detail.Path, Message: text}.String())
		}
	}
	return nil
}

func (f *Form) fieldAt(path []string) string {
	if len(path) == 2 && path[0] != "settings" && path[0] != "notify" && f.Values.Has("name") {
		return "name"
	}
	for i := range path {
		if name := strings.Join(path[i:], "."); f.Values.Has(name) {
			return name
		}
	}
	return ""
}

func (f *Form) fieldID(name string) string { return f.ID + "-" + url.QueryEscape(name) }
