package catalog

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// qualifier begins a URI that names its server: toolgate://SERVER/URI.
const qualifier = "toolgate://"

// Resources are those that one agent has. A URI stays as its server gives it,
// unless that would lead to another of the agent's servers, or to none.
type Resources struct {
	// Servers have the first claim to a URI in this order. A disabled one keeps
	// its claims, so that no URI passes to another's resource.
	Servers []*Server
	// Listed and Templates return MCP definitions, in a stable order.
	Listed, Templates func() []rawjson.Object

	snapshot *Snapshot
}

func (s *Snapshot) newResources(servers []*Server) *Resources {
	r := &Resources{Servers: servers, snapshot: s}
	r.Listed = sync.OnceValue(func() (listed []rawjson.Object) {
		for _, server := range servers {
			listed = append(listed, r.Of(server)...)
		}
		return listed
	})
	r.Templates = sync.OnceValue(func() (listed []rawjson.Object) {
		for _, server := range servers {
			listed = append(listed, r.TemplatesOf(server)...)
		}
		return listed
	})
	return r
}

// Of returns the definitions of one server's resources.
func (r *Resources) Of(server *Server) (listed []rawjson.Object) {
	if server.Disabled {
		return nil
	}
	for _, resource := range server.Shelf.Resources {
		listed = append(listed, r.Addressed(server, rawjson.Members(resource)))
	}
	return listed
}

// TemplatesOf returns the definitions of one server's templates.
func (r *Resources) TemplatesOf(server *Server) (listed []rawjson.Object) {
	if server.Disabled {
		return nil
	}
	earlier := r.Servers[:slices.Index(r.Servers, server)]
	for i, t := range server.Shelf.templates {
		definition := rawjson.Members(server.Shelf.Templates[i])
		if strings.HasPrefix(t.text, qualifier) || slices.ContainsFunc(earlier, func(s *Server) bool { return s.Shelf.overlaps(t) }) {
			definition = definition.With("uriTemplate", rawjson.Quote(Qualify(server, t.text)))
		}
		listed = append(listed, definition)
	}
	return listed
}

// Qualify returns the form of a URI that leads to its server whatever the others list.
func Qualify(server *Server, uri string) string { return qualifier + server.Name + "/" + uri }

// Find returns the resource or the template that the agent knows by a URI. It
// need not be listed, as the target of a link often is not.
func (r *Resources) Find(uri string) (Item, bool) {
	item := r.route(uri)
	return item, item.Name != "" && slices.Contains(r.Servers, item.Server) && !item.Server.Disabled
}

func (r *Resources) route(uri string) Item {
	item := r.claim(uri)
	if item == (Item{}) && !strings.HasPrefix(uri, qualifier) && (len(r.Servers) == 1 || len(r.Servers) > 1 && r.Servers[0].prefix() == "") {
		return Item{r.Servers[0], uri}
	}
	return item
}

// claim leads a URI to the server that it names, or else to the first that lists it or has a template for it.
func (r *Resources) claim(uri string) Item {
	if rest, qualified := strings.CutPrefix(uri, qualifier); qualified {
		name, own, _ := strings.Cut(rest, "/")
		return Item{r.snapshot.Connected[name], own}
	}
	for _, server := range r.Servers {
		if server.Shelf.lists(uri) || slices.ContainsFunc(server.Shelf.templates, func(t template) bool { return t.text == uri }) {
			return Item{server, uri}
		}
	}
	// Clients fill templates in loosely, as with a slash or a Cyrillic letter in a variable.
	for _, server := range r.Servers {
		if slices.ContainsFunc(server.Shelf.templates, func(t template) bool { return strings.HasPrefix(uri, t.stem) }) {
			return Item{server, uri}
		}
	}
	return Item{}
}

// Addressed returns an object of a server's with the "uri" by which the agent reads it.
func (r *Resources) Addressed(server *Server, object rawjson.Object) rawjson.Object {
	if uri := object.Text("uri"); uri != "" && r.misleads(server, uri) {
		return object.With("uri", rawjson.Quote(Qualify(server, uri)))
	}
	return object
}

// misleads reports whether a server's URI leads elsewhere. Of a server that the agent cannot
// read, only one that another claims does: the rest may be addresses on the web.
func (r *Resources) misleads(server *Server, uri string) bool {
	if !slices.Contains(r.Servers, server) {
		return r.claim(uri).Server != nil
	}
	return r.route(uri) != Item{server, uri}
}

// Linked returns a tool's or a prompt's result with links that lead the agent back
// to the same server. Nearly always they do as they are.
func (r *Resources) Linked(server *Server, result jsontext.Value) jsontext.Value {
	if len(r.Servers) == 0 || len(r.Servers) == 1 && r.Servers[0] == server && !bytes.Contains(result, []byte(qualifier)) {
		return result
	}
	changed := false
	addressed := func(object rawjson.Object) jsontext.Value {
		moved := r.Addressed(server, object)
		changed = changed || moved.Text("uri") != object.Text("uri")
		return moved.JSON()
	}
	link := func(content jsontext.Value) jsontext.Value {
		switch block := rawjson.Members(content); block.Text("type") {
		case "resource_link":
			return addressed(block)
		case "resource":
			return block.With("resource", addressed(block.Object("resource"))).JSON()
		}
		return content
	}
	linked := rawjson.Split(result).Each("content", link).Each("messages", func(value jsontext.Value) jsontext.Value {
		if message := rawjson.Members(value); message.Get("content") != nil {
			return message.With("content", link(message.Get("content"))).JSON()
		}
		return value
	})
	if !changed {
		return result
	}
	return linked.JSON()
}
