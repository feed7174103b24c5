package catalog

import (
	"maps"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/config"
	"toolgate/internal/fault"
	"toolgate/internal/rawjson"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A BuiltIn is the source of a server that is part of the gateway.
type BuiltIn interface {
	tool.Source
	// Describe returns the server's title and its tools, with their titles in a language.
	Describe(language string) (title string, _ []tool.Definition)
	// Fit tailors a tool to one of the agents, whose grant gives it the presets.
	Fit(name, agent string, all map[string]config.Agent, presets map[string]jsontext.Value) tool.Fit
}

// builtInConnections are always online, and have no monitor.
func (c *Catalog) builtInConnections() map[string]*Connection {
	connections := map[string]*Connection{}
	for name, source := range c.options.BuiltIn {
		connections[name] = &Connection{Source: source, Redactor: secret.NewRedactor(), catalog: c, builtIn: source}
		connections[name].health.now.Online = true
	}
	return connections
}

// addBuiltIn puts a built-in server in a snapshot that is still being made.
func (s *Snapshot) addBuiltIn(name string, connection *Connection, language string) {
	title, definitions := connection.builtIn.Describe(language)
	rows := make([]store.Tool, len(definitions))
	for i, d := range definitions {
		function := fitName(name+prefixSeparator+d.Name, tool.Ref{Server: name, Name: d.Name}, s.Settings.Limits.FunctionNameLength, 0)
		rows[i] = store.Tool{Name: d.Name, Function: function, Definition: string(d.JSON)}
	}
	s.Servers[name] = &Server{Name: name, Spec: config.Server{Title: title}, Tools: newTools(store.Server{Name: name}, rows), Connection: connection}
}

// In returns the snapshot with the titles of the built-in servers in a person's
// language. It is for showing, and never for a call.
func (s *Snapshot) In(language string) *Snapshot {
	if known, found := s.translations.Load(language); found {
		return known.(*Snapshot)
	}
	translated := *s
	translated.Servers = maps.Clone(s.Servers)
	for name, server := range s.Servers {
		if tool.IsBuiltIn(name) {
			translated.addBuiltIn(name, server.Connection, language)
		}
	}
	s.translations.Store(language, &translated)
	return &translated
}

// fitsOf tailors the built-in tools that an agent's grants open, when first asked.
func (s *Snapshot) fitsOf(agent *Agent) func() map[tool.Ref]*Tool {
	return sync.OnceValue(func() map[tool.Ref]*Tool {
		fitted := map[tool.Ref]*Tool{}
		for _, name := range []string{tool.PlatformServer, tool.TelegramServer} {
			server := s.Servers[name]
			if server == nil {
				continue
			}
			for _, t := range server.Tools.All {
				if agent.Grants.Offers(t.Ref) {
					presets := agent.Grants.For(t.Ref).PresetsFor(t.Arguments())
					fitted[t.Ref] = t.with(server.Connection.builtIn.Fit(t.Ref.Name, agent.Name, s.specs, presets))
				}
			}
		}
		return fitted
	})
}

// with returns a tool as one agent has it. The digest stays, so that an approval
// outlives a change that does not touch its call.
func (t *Tool) with(fit tool.Fit) *Tool {
	definition := rawjson.Members(t.Definition.JSON)
	if fit.InputSchema != nil {
		definition = definition.With("inputSchema", fit.InputSchema)
	}
	fitted := newTool(t.Ref.Server, store.Tool{Name: t.Ref.Name, Function: t.Function, Definition: string(definition.JSON()), Withheld: fit.Withheld}, config.Wording{})
	fitted.Digest, fitted.fit = t.Digest, fit
	return fitted
}

// Fitted returns a tool as the agent has it. Only a built-in one may differ, or be withheld from it alone.
func (a *Agent) Fitted(t *Tool) *Tool {
	if tool.IsBuiltIn(t.Ref.Server) && a.fitted()[t.Ref] != nil {
		return a.fitted()[t.Ref]
	}
	return t
}

// Complete is [tool.Fit.Complete], for any tool.
func (t *Tool) Complete(arguments jsontext.Value) (jsontext.Value, error) {
	if t.fit.Complete == nil {
		return arguments, nil
	}
	return t.fit.Complete(arguments)
}

// unfit warns of the built-in tools that are granted and not set up.
func (a *Agent) unfit(match func(agent, server string) bool) (details []fault.Detail) {
	for ref, t := range a.fitted() {
		if !match(a.Name, ref.Server) {
			continue
		}
		grant := a.Grants.For(ref)
		path := []string{"agents", a.Name, "grants", grant.Ref.String()}
		if t.Withheld != "" {
			details = append(details, fault.Detail{Path: path, Message: ref.Name + " is not offered: " + t.Withheld})
		}
		for _, warning := range t.fit.Warnings {
			details = append(details, fault.Detail{Path: path, Message: warning})
		}
	}
	return details
}
