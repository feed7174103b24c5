package httptool

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/outbound"
)

// A Template is a request with places for arguments.
type Template struct {
	method string
	// table has each parameter's place filled in.
	table    Table
	segments []text
	query    []text // each a name, = and a value
	header   http.Header
	body     *body // nil for an object of the body's parameters
	encoding string
}

// template reads a request in which every parameter must find a place.
func (p *problems) template(spec config.Request, method string, table Table, under ...string) *Template {
	var found problems
	t := found.read(spec, method, table)
	*p = append(*p, fault.Under(found, under...)...)
	for i := range t.table {
		p.place(t, i)
	}
	return t
}

func (p *problems) read(spec config.Request, method string, table Table) *Template {
	t := &Template{method: cmp.Or(spec.Method, method), table: slices.Clone(table), header: http.Header{}, encoding: cmp.Or(spec.Encoding, encodingJSON)}
	path, query, _ := strings.Cut(spec.Path, "?")
	if path != "" && path[0] != '/' || strings.Contains(spec.Path, "#") || !outbound.StaysInside(path) {
		p.add(at("path"), "must start with / and stay below the server's url, such as /orders/{id}")
	}
	if strings.ContainsAny(placeholder.ReplaceAllString(spec.Path, ""), "{}") {
		p.add(at("path"), "has a brace that is no part of a {name}; for JSON in a query, give a parameter the style json")
	}
	for segment := range strings.SplitSeq(path, "/") {
		t.segments = append(t.segments, p.text(segment, t.table, config.InPath, "path"))
	}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		read := p.text(pair, t.table, config.InQuery, "path")
		if len(read.parameters) > 0 && !strings.Contains(read.literals[0], "=") {
			p.add(at("path"), "an argument can only be a value in the query, as in ?name={name}")
		}
		t.query = append(t.query, read)
	}
	*p = append(*p, fault.Under(checkHeaders(spec.Headers), "headers")...)
	for _, name := range slices.Sorted(maps.Keys(spec.Headers)) {
		t.header.Set(name, spec.Headers[name])
		for _, place := range placeholder.FindAllString(spec.Headers[name], -1) {
			if table.find(place[1:len(place)-1]) >= 0 {
				p.add(at("headers", name), `is fixed, and takes no %s; give that parameter the header's name and "in: header"`, place)
			}
		}
	}
	t.body = p.body(spec.Body, t)
	if t.body != nil && !t.takesBody() {
		p.add(at("body"), "a %s has no body; set the method to POST", t.method)
	}
	return t
}

func (t *Template) takesBody() bool { return t.method != http.MethodGet && t.method != http.MethodHead }

// queryNames returns the names in the path's own query.
func (t *Template) queryNames() (all []string) {
	for _, pair := range t.query {
		name, _, _ := strings.Cut(pair.literals[0], "=")
		name, _ = url.QueryUnescape(escapeLiteral(name)) // it was escaped just now
		all = append(all, name)
	}
	return all
}

// names reports whether one of the texts has a place for a parameter.
func names(texts []text, parameter int) bool {
	return slices.ContainsFunc(texts, func(t text) bool { return slices.Contains(t.parameters, parameter) })
}

// place settles where a parameter goes, and checks that it can go there.
func (p *problems) place(t *Template, i int) {
	parameter, here := &t.table[i], at("parameters", strconv.Itoa(i))
	if parameter.In == "" {
		parameter.In = config.InBody
		if !t.takesBody() || t.method == http.MethodDelete && t.body == nil {
			parameter.In = config.InQuery
		}
	}
	twin := slices.ContainsFunc(t.table[:i], func(other config.Parameter) bool {
		return other.In == parameter.In && (other.Name == parameter.Name || other.In == config.InHeader && strings.EqualFold(other.Name, parameter.Name))
	})
	switch in := parameter.In; {
	case twin:
		p.add(here, "an earlier parameter has the same name and place")
	case in == config.InPath && !names(t.segments, i):
		p.add(here, "goes in the path, which has no {%s}", parameter.Alias)
	case in == config.InQuery && !names(t.query, i) && slices.Contains(t.queryNames(), parameter.Name):
		p.add(here, "the path's query has this name already; write %s={%s} there, or remove one of the two", parameter.Name, parameter.Alias)
	case in == config.InBody && !t.takesBody():
		p.add(here, "goes in the body, which a %s lacks; put it in the query, or set the method to POST", t.method)
	case in == config.InBody && t.body != nil && !t.body.names(i):
		p.add(here, `the body has no {%s}; add that, or say where else it goes with "in"`, parameter.Alias)
	case in == config.InHeader && (!settable(parameter.Name) || steers(parameter.Name) || t.header.Get(parameter.Name) != ""):
		p.add(here, "is no header that an argument may set")
	}
}

// required returns the table, in which all that the path needs is required.
func (t *Template) required() Table {
	table := slices.Clone(t.table)
	for i := range table {
		table[i].Required = table[i].Required || names(t.segments, i)
	}
	return table
}

func checkHeaders(headers map[string]string) []fault.Detail {
	var found problems
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !settable(name) {
			found.add(at(name), "is no header that can be set")
		} else if !httpguts.ValidHeaderFieldValue(headers[name]) {
			found.add(at(name), "must be one line of text")
		}
	}
	return found
}

func settable(name string) bool {
	ofTheConnection := []string{"host", "connection", "content-length", "transfer-encoding", "upgrade", "te", "trailer", "expect", "accept-encoding"}
	return httpguts.ValidHeaderFieldName(name) && !slices.Contains(ofTheConnection, strings.ToLower(name))
}

// steers reports whether servers take a header for another host, path or method.
func steers(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "x-forwarded-") || slices.Contains([]string{
		"forwarded", "x-original-url", "x-rewrite-url", "x-http-method", "x-http-method-override", "x-method-override",
	}, name)
}
