package toolform

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/door/console/words"
	"toolgate/internal/rawjson"
)

// A Flaw is why a field cannot be read.
type Flaw string

// The flaws.
const (
	NotJSON     Flaw = "not_json"
	NotHeader   Flaw = "not_header"
	SameHeader  Flaw = "same_header"
	NotDuration Flaw = "not_duration"
)

// A Problem is a flaw, and the line of the field that has it.
type Problem struct {
	Flaw Flaw
	Line int
}

// Explain words the problem in the reader's language.
func (p Problem) Explain(ctx context.Context) string {
	return words.T(ctx, "kinds.problem."+string(p.Flaw), "Line", p.Line)
}

// A Reading is a tool as it was typed. Whether it is sound is for the gateway to say.
type Reading struct {
	Tool config.Tool
	// Problems are by field. With any, the tool is incomplete.
	Problems map[string]Problem

	values url.Values
	rows   []string // of the tool's parameters
}

// Read reads a tool of a server of the given kind. A row that was left empty is no parameter.
func Read(kind string, values url.Values) *Reading {
	r := &Reading{Problems: map[string]Problem{}, values: values}
	r.Tool = config.Tool{Title: r.text("title"), Description: r.text("description"), ReadOnly: r.choice("read_only")}
	for _, row := range values[Table] {
		if slices.ContainsFunc([]string{"name", "alias", "title", "description", "schema"}, r.filled(Cell(row, ""))) {
			r.rows, r.Tool.Parameters = append(r.rows, row), append(r.Tool.Parameters, r.parameter(Cell(row, "")))
		}
	}
	if kind == config.KindRobot {
		r.job()
	} else {
		r.Tool.Request, r.Tool.Result = r.request(""), r.text("result")
	}
	return r
}

// FieldAt returns the field that holds a place in the tool, or "", and the rest of the way within it.
func (r *Reading) FieldAt(path []string) (field string, within []string) {
	if len(path) >= 2 && path[0] == Table {
		i, err := strconv.Atoi(path[1])
		switch {
		case err != nil || i >= len(r.rows):
			return "", path
		case len(path) == 2: // what is wrong with a whole parameter is where it goes
			return Cell(r.rows[i], "in"), nil
		}
		return Cell(r.rows[i], path[2]), path[3:]
	}
	for n := len(path); n > 0; n-- {
		if field := strings.Join(path[:n], "."); field != Table && r.values.Has(field) {
			return field, path[n:]
		}
	}
	return "", path
}

func (r *Reading) parameter(prefix string) config.Parameter {
	return config.Parameter{
		Name: r.text(prefix + "name"), Alias: r.text(prefix + "alias"), Title: r.text(prefix + "title"),
		Type: r.text(prefix + "type"), Description: r.text(prefix + "description"), Required: r.text(prefix+"required") != "",
		In: r.text(prefix + "in"), Schema: r.json(prefix + "schema"), Style: r.text(prefix + "style"), Explode: r.choice(prefix + "explode"),
	}
}

func (r *Reading) job() {
	r.Tool.Start = &config.Start{Request: r.request("start."), Job: r.text("start.job")}
	r.Tool.Poll = &config.Poll{
		Request: r.request("poll."), Every: r.duration("poll.every"),
		Done: r.text("poll.done"), Failed: r.text("poll.failed"), Result: r.text("poll.result"), Error: r.text("poll.error"),
	}
	if slices.ContainsFunc([]string{"path", "headers", "body"}, r.filled("cancel.")) {
		r.Tool.Cancel = new(r.request("cancel."))
	}
	r.Tool.Deadline = r.duration("deadline")
}

func (r *Reading) request(prefix string) config.Request {
	request := config.Request{Method: r.text(prefix + "method"), Path: r.text(prefix + "path"), Encoding: r.text(prefix + "encoding")}
	var problem *Problem
	if request.Headers, problem = Headers(r.typed(prefix + "headers")); problem != nil {
		r.Problems[prefix+"headers"] = *problem
	}
	if !isText(request.Encoding) {
		request.Body = r.json(prefix + "body")
	} else if body := r.typed(prefix + "body"); body != "" {
		request.Body = rawjson.Quote(body)
	}
	return request
}

// Headers reads a field of "Name: value" lines.
func Headers(text string) (map[string]string, *Problem) {
	headers, err := config.ParseHeaders(text)
	if err == nil {
		return headers, nil
	}
	bad, _ := errors.AsType[*config.HeaderError](err)
	if bad.Repeated {
		return nil, &Problem{SameHeader, bad.Line}
	}
	return nil, &Problem{NotHeader, bad.Line}
}

func (r *Reading) typed(field string) string {
	return strings.ReplaceAll(strings.TrimPrefix(r.values.Get(field), "\ufeff"), "\r\n", "\n")
}

func (r *Reading) text(field string) string { return strings.TrimSpace(r.typed(field)) }

func (r *Reading) filled(prefix string) func(key string) bool {
	return func(key string) bool { return r.text(prefix+key) != "" }
}

func (r *Reading) choice(field string) *bool {
	if r.text(field) == "" {
		return nil
	}
	return new(r.text(field) == "true")
}

func (r *Reading) duration(field string) (d config.Duration) {
	if text := r.text(field); text != "" && d.UnmarshalText([]byte(text)) != nil {
		r.Problems[field] = Problem{NotDuration, 1}
	}
	return d
}

func (r *Reading) json(field string) jsontext.Value {
	if r.text(field) == "" {
		return nil
	}
	value := jsontext.Value(r.typed(field))
	err := value.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false))
	if err == nil {
		return value
	}
	read := value
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		read = value[:min(int(syntax.ByteOffset), len(value))]
	}
	r.Problems[field] = Problem{NotJSON, 1 + bytes.Count(read, []byte("\n"))}
	return nil
}
