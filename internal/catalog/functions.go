package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"toolgate/internal/fault"
	"toolgate/internal/function"
	"toolgate/internal/rawjson"
	"toolgate/internal/schema"
	"toolgate/internal/tool"
)

const (
	// maxGuidance bounds one server's description, which a model reads on every turn.
	maxGuidance = 1000
	// maxNamedFunctions is how many are named for a server that has no prefix.
	maxNamedFunctions = 8
)

// An offer is a menu in one format. Each part is made once, when first needed.
type offer struct {
	functions func() []function.Function // in the order of Listed
	list      func() (function.List, error)
	body      func() ([]byte, error)
}

// Functions returns the menu as the tools of a request to a provider. Since the
// list is all that a model may get, the first function of each server carries
// that server's description. A list over the format's limit is [fault.Invalid].
// The caller must not change it.
func (m *Menu) Functions(f function.Format) (function.List, error) { return m.offer(f).list() }

// FunctionsJSON returns [Menu.Functions] encoded, likewise, and with the grants' lines to say.
func (m *Menu) FunctionsJSON(f function.Format) ([]byte, error) { return m.offer(f).body() }

// FunctionsOf is [Menu.Functions] with the tools of some servers only, for a
// caller that puts [Menu.Guidance] in its prompt. The gateway's own functions stay.
func (m *Menu) FunctionsOf(f function.Format, keep func(server string) bool) (function.List, error) {
	var kept []function.Function
	for i, converted := range m.offer(f).functions() {
		if tools := m.Tools(); i >= len(tools) || keep(tools[i].Ref.Server) {
			kept = append(kept, converted)
		}
	}
	return m.within(f, kept)
}

// Guidance tells a model what each server of the menu is for, a line each. It
// is empty if none has a description.
func (m *Menu) Guidance() string {
	var lines []string
	for _, server := range m.Servers() {
		if line := m.guidanceOn(server); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func (m *Menu) guidanceOn(server *Server) string {
	description := printable(server.Spec.Description)
	if description == "" {
		return ""
	}
	return fmt.Sprintf("When to use %s (%s): %s", server.Title(), m.functionsFrom(server), tool.Shorten(description, maxGuidance))
}

// functionsFrom names a server's functions: by their prefix, if that tells them from the others.
func (m *Menu) functionsFrom(server *Server) string {
	var names []string
	prefix, distinctive := server.prefix()+prefixSeparator, true
	for _, t := range m.Tools() {
		own := t.Ref.Server == server.Name
		if distinctive = distinctive && own == strings.HasPrefix(t.Function, prefix); own {
			names = append(names, t.Function)
		}
	}
	switch more := len(names) - maxNamedFunctions; {
	case distinctive && len(names) > 1:
		return prefix + "*"
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedFunctions], ", "), more)
	default:
		return strings.Join(names, ", ")
	}
}

func (m *Menu) offer(f function.Format) *offer {
	if known, ok := m.offers.Load(f); ok {
		return known.(*offer)
	}
	o := &offer{functions: sync.OnceValue(func() []function.Function { return m.convert(f) })}
	o.list = sync.OnceValues(func() (list function.List, _ error) {
		if f != function.MCP {
			return m.within(f, m.guided(o.functions()))
		}
		for _, definition := range m.Listed() {
			list.Tools = append(list.Tools, definition.JSON())
		}
		return list, nil
	})
	o.body = sync.OnceValues(func() ([]byte, error) {
		list, err := o.list()
		if err != nil {
			return nil, err
		}
		list.Say = m.lines()
		body, err := json.Marshal(list, rawjson.Tolerant, json.Deterministic(true))
		return append(body, '\n'), err
	})
	first, _ := m.offers.LoadOrStore(f, o)
	return first.(*offer)
}

func (m *Menu) lines() map[string]string {
	lines := map[string]string{}
	for _, t := range m.Tools() {
		if line := m.Agent.Grants.For(t.Ref).Line(); line != "" {
			lines[t.Function] = line
		}
	}
	return lines
}

func (m *Menu) convert(f function.Format) (functions []function.Function) {
	for i, definition := range m.Listed() {
		compile := func() (*schema.Schema, error) { return schema.Compile(definition.Get("inputSchema")) }
		var presets []string
		if tools := m.Tools(); i < len(tools) {
			// The aliases are those of the whole schema, which is what the gate reads.
			compile, presets = tools[i].Schema, slices.Collect(maps.Keys(m.Agent.Grants.For(tools[i].Ref).Presets))
		}
		name, description := definition.Text("name"), definition.Text("description")
		if input, err := compile(); err != nil {
			functions = append(functions, function.Bare(name, description, printable(err.Error())))
		} else {
			functions = append(functions, f.Convert(name, description, input, presets))
		}
	}
	return functions
}

func (m *Menu) guided(functions []function.Function) []function.Function {
	functions, tools := slices.Clone(functions), m.Tools()
	for i, t := range tools {
		if i == 0 || tools[i-1].Ref.Server != t.Ref.Server {
			functions[i].Description = function.Paragraphs(functions[i].Description, m.guidanceOn(m.snapshot.Servers[t.Ref.Server]))
		}
	}
	return functions
}

func (m *Menu) within(f function.Format, functions []function.Function) (function.List, error) {
	if limit := f.Limit(); limit > 0 && len(functions) > limit {
		return function.List{}, fault.New(fault.Invalid, "The agent %s has %s. %s", m.Agent.Name, m.tooMany(len(functions), f), fewerFunctions)
	}
	return f.List(functions), nil
}
