package httptool

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/outbound"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

// Check returns what is wrong with a server's tools, headers and health path.
func Check(server config.Server) []fault.Detail {
	found := problems(fault.Under(checkHeaders(server.Headers), "headers"))
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		if server.SpeaksMCP() && OfMCP(name) {
			found.add(at("headers", name), "belongs to MCP itself, and the gateway sets it")
		}
	}
	if !server.Described() {
		if len(server.Tools) > 0 || server.Health != "" {
			found.add(nil, `only a server of "kind: api" or "kind: robot" has tools and health; others list their own`)
		}
		return found
	}
	if server.Health != "" && (server.Health[0] != '/' || !outbound.StaysInside(server.Health)) {
		found.add(at("health"), "must start with / and stay below the server's url, such as /health")
	}
	for _, name := range slices.Sorted(maps.Keys(server.Tools)) {
		found = append(found, fault.Under(CheckTool(server, name, server.Tools[name]), "tools", name)...)
	}
	return found
}

// OfMCP reports whether a header is one that only the gateway may send to an MCP server.
func OfMCP(header string) bool {
	header = strings.ToLower(header)
	return strings.HasPrefix(header, "mcp-") || strings.HasPrefix(header, "content-") || slices.Contains([]string{
		"accept", "last-event-id",
		"idempotency-key", "x-idempotency-key", // with these, Go's transport may send a call twice
	}, header)
}

// CheckTool returns what is wrong with one tool of a server.
func CheckTool(server config.Server, name string, spec config.Tool) []fault.Detail {
	t, details := Compile(server.Kind, name, spec)
	found := problems(details)
	if name == "" || name != strings.TrimSpace(name) || strings.Contains(name, tool.Every) || strings.ContainsFunc(name, unicode.IsControl) {
		found.add(nil, "a tool's name is one line, with no * and no spaces around it")
	}
	if len(found) > 0 {
		return found
	}
	if _, _, err := schema.Mend(t.Request.table.Schema().JSON()); err != nil {
		found.add(t.Request.table.unsound(), "%v", err)
	}
	if server.Kind == config.KindRobot {
		spec.Request = spec.Start.Request
	}
	found.strayPlaces(t.Request, spec)
	found.clashes(server, t.Request, spec.Path)
	return found
}

// strayPlaces spots a place in the path that is written as other tools write it.
// Its argument would go to the query or the body, and the request to the wrong address.
func (p *problems) strayPlaces(t *Template, spec config.Tool) {
	path, _, _ := strings.Cut(spec.Path, "?")
	for i, parameter := range t.table {
		for _, stray := range []string{":" + parameter.Name, "{{" + parameter.Name + "}}"} {
			if spec.Parameters[i].In == "" && parameter.In != config.InPath && slices.Contains(strings.Split(path, "/"), stray) {
				p.add(at("parameters", strconv.Itoa(i)), `the path's %s is plain text; write {%s} there, or say where else it goes with "in"`, stray, parameter.Alias)
			}
		}
	}
}

// Clashes returns what keeps an API's tool that is sound in itself from being one of this server.
func Clashes(server config.Server, spec config.Tool) []fault.Detail {
	var found problems
	table, _ := NewTable(spec.Parameters)
	found.clashes(server, found.template(spec.Request, http.MethodGet, table), spec.Path)
	return found
}

func (p *problems) clashes(server config.Server, t *Template, path string) {
	queried := t.queryNames()
	for i, parameter := range t.table {
		fixed := func(header string) bool { return strings.EqualFold(header, parameter.Name) }
		if parameter.In == config.InHeader && slices.ContainsFunc(slices.Collect(maps.Keys(server.Headers)), fixed) {
			p.add(at("parameters"), "the header %s is fixed for the whole server, so an argument cannot set it", parameter.Name)
		}
		if parameter.In == config.InQuery && !names(t.query, i) {
			queried = append(queried, parameter.Name)
		}
	}
	for _, name := range queried {
		if Pins(server.URL, name) {
			p.add(nil, "%s is in the query of the server's url, so a tool cannot set it; remove one of the two", name)
		}
	}
	if server.Health != "" && t.method == http.MethodGet && path == server.Health {
		p.add(at("path"), "is the server's health path, and a probe never calls a tool; change one of the two")
	}
}

// Pins reports whether the query of a server's url has a name, as any server might read it.
func Pins(address, name string) bool {
	_, query, _ := strings.Cut(address, "?")
	pinned, _ := url.ParseQuery(query) // the url is checked when it is saved
	return slices.ContainsFunc(slices.Collect(maps.Keys(pinned)), func(other string) bool { return AsRead(other) == AsRead(name) })
}

// unsound returns the place of the first schema that fails by itself, or else that of the whole table.
func (t Table) unsound() []string {
	for i := range t {
		if _, _, err := schema.Mend(t[i : i+1].Schema().JSON()); err != nil {
			return at("parameters", strconv.Itoa(i), "schema")
		}
	}
	return at("parameters")
}
