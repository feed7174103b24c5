// Package toolform turns a tool of an API or a robot into the fields of a form,
// and back. A field is named by the path of its key, such as poll.every. A
// parameter's fields are parameters.ROW.KEY, where a row keeps its number while
// others are added and removed.
package toolform

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
)

// Table is the field that lists the rows of parameters, in their order.
const Table = "parameters"

// Cell returns the name of one field of a row.
func Cell(row, key string) string { return Table + "." + row + "." + key }

// AddRow adds an empty row, and returns its number.
func AddRow(values url.Values) string {
	next := 0
	for _, row := range values[Table] {
		n, _ := strconv.Atoi(row)
		next = max(next, n+1)
	}
	values.Add(Table, strconv.Itoa(next))
	return strconv.Itoa(next)
}

// RemoveRow takes a row out of the table.
func RemoveRow(values url.Values, row string) {
	values[Table] = slices.DeleteFunc(values[Table], func(other string) bool { return other == row })
}

// Fill returns the fields that show a tool.
func Fill(spec config.Tool) url.Values {
	w := writer{url.Values{}}
	w.set("", "title", spec.Title, "description", spec.Description, "read_only", choice(spec.ReadOnly),
		"result", spec.Result, "deadline", duration(spec.Deadline))
	for _, p := range spec.Parameters {
		row := AddRow(w.Values)
		w.set(Cell(row, ""), "name", p.Name, "alias", p.Alias, "title", p.Title, "type", p.Type, "description", p.Description,
			"in", p.In, "schema", indented(p.Schema), "style", p.Style, "explode", choice(p.Explode))
		if p.Required {
			w.Set(Cell(row, "required"), "on")
		}
	}
	w.request("", spec.Request)
	if start := spec.Start; start != nil {
		w.request("start.", start.Request)
		w.set("start.", "job", start.Job)
	}
	if poll := spec.Poll; poll != nil {
		w.request("poll.", poll.Request)
		w.set("poll.", "every", duration(poll.Every), "done", poll.Done, "failed", poll.Failed, "result", poll.Result, "error", poll.Error)
	}
	if spec.Cancel != nil {
		w.request("cancel.", *spec.Cancel)
	}
	return w.Values
}

type writer struct{ url.Values }

func (w writer) set(prefix string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		w.Set(prefix+pair[0], pair[1])
	}
}

func (w writer) request(prefix string, r config.Request) {
	body := indented(r.Body)
	if isText(r.Encoding) {
		body = rawjson.Unquote(r.Body)
	}
	w.set(prefix, "method", r.Method, "path", r.Path, "headers", config.FormatHeaders(r.Headers), "body", body, "encoding", r.Encoding)
}

// isText reports whether a body is typed as it is sent, and not as JSON.
func isText(encoding string) bool { return encoding == "text" || encoding == "xml" }

func choice(yes *bool) string {
	if yes == nil {
		return ""
	}
	return strconv.FormatBool(*yes)
}

func duration(d config.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

func indented(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Format(rawjson.Tolerant, jsontext.WithIndent("  ")) // it is valid, or empty
	return string(value)
}
