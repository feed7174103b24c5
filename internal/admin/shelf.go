package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Shelves are the servers from which an agent has more than tools.
type Shelves struct {
	Prompts   []string `json:"prompts,omitempty" doc:"The MCP servers whose prompts it may use."`
	Resources []string `json:"resources,omitempty" doc:"The MCP servers whose resources it may read."`
}

// SetShelves replaces both lists, and leaves the rest of the agent alone.
func (s *Service) SetShelves(ctx context.Context, in Put[Shelves]) (Agent, error) {
	return s.editAgent(ctx, in.Name, func(spec *config.Agent) error {
		spec.Prompts, spec.Resources = in.Body.Prompts, in.Body.Resources
		return nil
	})
}

// A Shelf is what one MCP server is known to have beside its tools. Each part is
// read only while some agent has it.
type Shelf struct {
	Server, Title                 string
	Prompts, Resources, Templates int
	// Trouble says why it could not be reread.
	Trouble string
}

// KnownShelves lists every server that may have one. It costs no query.
func (s *Service) KnownShelves(ctx context.Context, _ struct{}) (shelves []Shelf, _ error) {
	if err := Permit(ctx, store.Admin); err != nil {
		return nil, err
	}
	servers := s.Catalog.Snapshot().Connected
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if server := servers[name]; server.Spec.SpeaksMCP() {
			shelves = append(shelves, Shelf{
				Server: name, Title: server.Title(), Trouble: server.Connection.ShelfTrouble(),
				Prompts: len(server.Shelf.Prompts), Resources: len(server.Shelf.Resources), Templates: len(server.Shelf.Templates),
			})
		}
	}
	return shelves, nil
}

// checkShelves refuses prompts or resources of a server that is not there, or cannot have any.
func (e *edit) checkShelves(document config.Document, prune bool) {
	servers := namesAfter(document.Servers, e.stored.Servers, prune)
	check := func(agent, key string, names []string) {
		for i, name := range names {
			path := []string{"agents", agent, key, strconv.Itoa(i)}
			spec, listed := document.Servers[name]
			if !listed {
				spec = e.stored.Servers[name].Spec
			}
			if !spec.SpeaksMCP() {
				e.refuse(`only a server of "kind: mcp" has these; remove it from the list`, path...)
			} else if !tool.IsBuiltIn(name) {
				e.refer("server", name, servers, path...)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(document.Agents)) {
		check(name, "prompts", document.Agents[name].Prompts)
		check(name, "resources", document.Agents[name].Resources)
	}
}

// subjectOf returns what a logged read was of, if the log keeps that. It is "" for a call of a tool.
func subjectOf(c store.Call) string {
	if !tool.IsRead(c.Tool.Name) {
		return ""
	}
	params := rawjson.Members([]byte(c.Arguments.Text))
	if ref := params.Object("ref"); ref != nil {
		params = ref
	}
	subject := cmp.Or(params.Text("uri"), params.Text("name"))
	if uris := rawjson.Elements(params.Get("uris")); len(uris) > 0 {
		if subject = rawjson.Unquote(uris[0]); len(uris) > 1 {
			subject += " +" + strconv.Itoa(len(uris)-1)
		}
	}
	return tool.Clip(subject, briefText)
}
