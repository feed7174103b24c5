package mcpwire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/rawjson"
)

// November2024 is the revision of the HTTP+SSE transport. There a GET opens a
// stream, whose first event names the endpoint to which the client posts its
// messages. All that the server says comes on the stream.
const November2024 Revision = "2024-11-05"

// HeaderEndpoint lets a gateway post to an endpoint that only its connector may
// name. On the GET it asks the connector to note the endpoint. The response has
// a ticket in it, and a POST with that ticket goes there while the stream lasts.
const HeaderEndpoint = "Toolgate-Endpoint"

// ErrForeignEndpoint marks an endpoint that would take the credential to another origin.
var ErrForeignEndpoint = errors.New("its stream announces an address for messages on another origin")

// Endpoint reads up to the event that names the endpoint, and returns that as it was announced.
func (r *EventReader) Endpoint() (*url.URL, error) {
	data, err := r.next("endpoint")
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(string(bytes.TrimSpace(data)))
	if err != nil {
		return nil, errors.New("the endpoint is no address") // url's own words would quote the session's id
	}
	return endpoint, nil
}

// WriteEndpoint writes the event that begins a stream.
func WriteEndpoint(w io.Writer, endpoint string) error {
	_, err := fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", endpoint)
	return err
}

// ResolveEndpoint returns the whole address of an endpoint, if it is on the stream's origin.
func ResolveEndpoint(stream, endpoint *url.URL) (*url.URL, error) {
	whole := stream.ResolveReference(endpoint)
	if whole.Scheme != stream.Scheme || !strings.EqualFold(whole.Hostname(), stream.Hostname()) || portOf(whole) != portOf(stream) {
		return nil, fmt.Errorf("%w, %s://%s; have it announce a path alone", ErrForeignEndpoint, whole.Scheme, whole.Host)
	}
	whole.Host, whole.User = stream.Host, nil
	return whole, nil
}

func portOf(address *url.URL) string {
	switch {
	case address.Port() != "":
		return address.Port()
	case address.Scheme == "https":
		return "443"
	}
	return "80"
}

// ForNovember2024 returns a message of [March2025] as a client of [November2024]
// can read it. Audio is all that such a client would choke on.
func ForNovember2024(m Message) Message {
	if m.Params != nil {
		m.Params = withoutAudio(m.Params)
	}
	if result := rawjson.Members(m.Result); result != nil {
		m.Result = withoutAudio(result).JSON()
	}
	return m
}

// withoutAudio looks where tools, prompts and sampling have their content.
func withoutAudio(holder rawjson.Object) rawjson.Object {
	if content := holder.Get("content"); content != nil {
		holder = holder.With("content", mapObjects(content, func(block rawjson.Object) jsontext.Value {
			if block.Text("type") != "audio" {
				return block.JSON()
			}
			return TextBlock(fmt.Sprintf("[Audio (%s) is left out: MCP %s cannot carry it.]", block.Text("mimeType"), November2024))
		}))
	}
	if messages := holder.Get("messages"); messages != nil {
		holder = holder.With("messages", mapObjects(messages, func(message rawjson.Object) jsontext.Value { return withoutAudio(message).JSON() }))
	}
	return holder
}

// mapObjects changes an object, or each object of an array.
func mapObjects(v jsontext.Value, change func(rawjson.Object) jsontext.Value) jsontext.Value {
	if object := rawjson.Members(v); object != nil {
		return change(object)
	}
	return rawjson.Map(v, func(element jsontext.Value) jsontext.Value {
		if object := rawjson.Members(element); object != nil {
			return change(object)
		}
		return element
	})
}
