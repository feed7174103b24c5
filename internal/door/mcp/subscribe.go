package mcp

import (
	"slices"

	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxSubscribedURI is what most HTTP servers take as a whole request line.
const maxSubscribedURI = 8 << 10

// A sessionStream is how a legacy session's requests reach its open stream.
type sessionStream struct {
	// refresh has it follow what is stored. It answers with the URIs that it follows.
	refresh chan chan []string
	ended   <-chan struct{}
}

// subscribe stores a legacy session's subscription, so that it outlives a restart.
// The resource is followed whenever the session has its stream open.
func (x *exchange) subscribe(m mcpwire.Message) mcpwire.Message {
	ctx, uri := x.request.Context(), m.Params.Text("uri")
	if uri == "" {
		return failure(m, errNoURI(m))
	}
	if err := x.Gate.MaySubscribe(ctx, x.key, uri, x.requestToRead()); fault.Is(err, fault.NotFound) {
		return failure(m, x.unknown(gate.Read{Kind: tool.ReadSubscription, URI: uri}, err.Error()))
	} else if err != nil {
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, "%v", err))
	}
	var invalid *mcpwire.Error
	err := x.Conversations.ChangeInterests(ctx, x.key.Owner, x.session, func(interests *store.Interests) error {
		more := append(without(interests.URIs, uri), uri)
		if invalid = x.checkURIs(more); invalid == nil {
			interests.URIs = more
		}
		return nil
	})
	switch {
	case err != nil:
		return failure(m, x.wireError(err))
	case invalid != nil:
		return failure(m, invalid)
	}
	if followed, open := x.refreshStream(); open && !slices.Contains(followed, uri) {
		x.unsubscribe(m)
		return failure(m, mcpwire.Errorf(mcpwire.CodeInvalidParams, "The server turned the subscription down. Check the resource's URI."))
	}
	return x.success(m, nil)
}

func (x *exchange) unsubscribe(m mcpwire.Message) mcpwire.Message {
	uri := m.Params.Text("uri")
	if uri == "" {
		return failure(m, errNoURI(m))
	}
	err := x.Conversations.ChangeInterests(x.request.Context(), x.key.Owner, x.session, func(interests *store.Interests) error {
		interests.URIs = without(interests.URIs, uri)
		return nil
	})
	if err != nil {
		return failure(m, x.wireError(err))
	}
	x.refreshStream()
	return x.success(m, nil)
}

func without(uris []string, uri string) []string {
	return slices.DeleteFunc(slices.Clone(uris), func(other string) bool { return other == uri })
}

// refreshStream returns what the session's stream follows once it has taken in a change, if it is open.
func (x *exchange) refreshStream() (followed []string, open bool) {
	found, _ := x.sessionStreams.Load(x.errand(nil))
	stream, open := found.(*sessionStream)
	if !open {
		return nil, false
	}
	answer := make(chan []string, 1)
	select {
	case stream.refresh <- answer:
	case <-stream.ended:
	}
	select {
	case followed = <-answer:
		return followed, true
	case <-stream.ended:
		return nil, false
	}
}

// checkURIs bounds what one session or stream follows.
func (x *exchange) checkURIs(uris []string) *mcpwire.Error {
	if limit := x.Catalog.Limits().Subscriptions; len(uris) > limit {
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "That is more resources than the subscriptions limit of %d. Follow fewer.", limit)
	}
	if slices.ContainsFunc(uris, func(uri string) bool { return uri == "" || len(uri) > maxSubscribedURI }) {
		return mcpwire.Errorf(mcpwire.CodeInvalidParams, "The URI of a subscription must be a string of 1 to %d bytes.", maxSubscribedURI)
	}
	return nil
}

// urisOf returns the resources that the filter of subscriptions/listen asks for, up to one too many.
func (x *exchange) urisOf(filter rawjson.Object) (uris []string) {
	for _, uri := range rawjson.First(filter.Get("resourceSubscriptions"), x.Catalog.Limits().Subscriptions+1) {
		uris = append(uris, rawjson.Unquote(uri))
	}
	return uris
}
