package catalog

import (
	"strconv"

	"toolgate/internal/rawjson"
)

// Prompts are those that one agent has, under the names that it knows them by.
type Prompts struct {
	// Listed has their MCP definitions, in a stable order.
	Listed []rawjson.Object

	byName map[string]Item
}

// An Item is a prompt, a resource or a template, as its own server names it.
type Item struct {
	Server *Server
	Name   string
}

// Find returns the prompt that the agent knows by a name.
func (p *Prompts) Find(name string) (Item, bool) {
	item, found := p.byName[name]
	return item, found && !item.Server.Disabled
}

// newPrompts names each prompt with its server's prefix. If an earlier server has
// taken that name, the server's own name is the prefix. A disabled server keeps its
// names, so that none passes to another's prompt.
func newPrompts(servers []*Server) *Prompts {
	p := &Prompts{byName: map[string]Item{}}
	for _, server := range servers {
		prefix := server.prefix()
		if prefix != "" {
			prefix += prefixSeparator
		}
		for _, prompt := range server.Shelf.Prompts {
			definition := rawjson.Members(prompt)
			own := definition.Text("name")
			name := prefix + own
			for attempt := 1; p.byName[name].Server != nil; attempt++ {
				if name = server.Name + prefixSeparator + own; attempt > 1 {
					name += "_" + strconv.Itoa(attempt)
				}
			}
			p.byName[name] = Item{server, own}
			if !server.Disabled {
				p.Listed = append(p.Listed, definition.With("name", rawjson.Quote(name)))
			}
		}
	}
	return p
}
