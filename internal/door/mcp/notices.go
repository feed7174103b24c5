package mcp

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/catalog"
	"toolgate/internal/fault"
	"toolgate/internal/gate"
	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

// A watch is what one stream tells of.
type watch struct {
	// tools, prompts and resources say which lists.
	tools, prompts, resources bool
	// subscription is the id that labels each notice of a modern stream.
	subscription jsontext.Value
	// begin opens the stream, and follow has it follow the resources that it is to now.
	begin  func(*gate.Subscription)
	follow func(*gate.Subscription) ([]string, error)
	// refresh is that of a [sessionStream].
	refresh chan chan []string
}

// streamSession serves a legacy session's own stream. A second one ends the
// first, so that each notice goes on one stream only.
func (x *exchange) streamSession() {
	if !x.joinSession(nil) {
		return
	}
	x.errands.Cancel(x.errand(nil))
	ctx, done := x.begin(x.request.Context(), nil)
	defer done()
	stream := &sessionStream{refresh: make(chan chan []string), ended: ctx.Done()}
	x.sessionStreams.Store(x.errand(nil), stream)
	defer x.sessionStreams.CompareAndDelete(x.errand(nil), stream)

	access := x.access()
	w := watch{tools: true, prompts: access.HasPrompts(), resources: access.HasResources(), refresh: stream.refresh}
	w.follow = func(s *gate.Subscription) ([]string, error) {
		if !x.access().HasResources() {
			return s.Set(ctx, nil), nil
		}
		interests, err := x.Conversations.Interests(ctx, x.key.Owner, x.session)
		if err != nil {
			return nil, err
		}
		return s.Set(ctx, interests.URIs), nil
	}
	w.begin = func(s *gate.Subscription) {
		x.reply.Open()
		if _, err := w.follow(s); err != nil {
			done()
		}
	}
	if err := x.watch(ctx, w); err != nil {
		x.refuse(nil, err)
		return
	}
	x.reply.Abandon()
}

// streamSubscription serves subscriptions/listen.
func (x *exchange) streamSubscription(m mcpwire.Message) {
	ctx, asked, access := x.request.Context(), m.Params.Object("notifications"), x.access()
	var uris []string
	if access.HasResources() {
		uris = x.urisOf(asked)
	}
	if invalid := x.checkURIs(uris); invalid != nil {
		x.reject(http.StatusBadRequest, m.ID, invalid)
		return
	}
	tasks := x.watchTasks(m)
	if tasks == nil {
		return
	}
	defer tasks.stop()

	var accepted rawjson.Object
	accept := func(list string, offered bool) bool {
		if offered = offered && asked.True(list); offered {
			accepted = accepted.With(list, jsontext.Value("true"))
		}
		return offered
	}
	w := watch{
		tools:        accept("toolsListChanged", true),
		prompts:      accept("promptsListChanged", access.HasPrompts()),
		resources:    accept("resourcesListChanged", access.HasResources()),
		subscription: m.ID,
		follow:       func(s *gate.Subscription) ([]string, error) { return s.Set(ctx, uris), nil },
	}
	w.begin = func(s *gate.Subscription) {
		if uris = s.Set(ctx, uris); len(uris) > 0 {
			accepted = accepted.With("resourceSubscriptions", rawjson.Strings(uris))
		}
		x.reply.Open()
		x.reply.Notify(mcpwire.MethodListening, w.label(nil).With("notifications", tasks.among(accepted.JSON())))
		tasks.start(m.ID)
	}
	if err := x.watch(ctx, w); err != nil {
		x.refuse(m.ID, err)
		return
	}
	if ctx.Err() == nil { // a server that ends a subscription must say so, and should answer it too
		tasks.stop()
		x.reply.Notify(mcpwire.MethodCancelled, w.label(nil).With("requestId", m.ID))
	}
	x.reply.Finish(http.StatusOK, x.success(m, w.label(nil)))
}

func (w watch) label(params rawjson.Object) rawjson.Object {
	if w.subscription == nil {
		return params
	}
	return mcpwire.WithMeta(params, mcpwire.MetaSubscription, w.subscription)
}

// watch tells whenever a list would differ or a resource is updated, until the
// caller leaves, its key or its pinned node is gone, or the gateway drains.
func (x *exchange) watch(ctx context.Context, w watch) error {
	snapshot := x.Catalog.Snapshot()
	limits := snapshot.Settings.Limits
	if !x.streams.Take(ctx, x.key.Owner, limits.OpenConversations) {
		return fault.New(fault.Limited, "The agent has as many streams as its open_conversations limit of %d.", limits.OpenConversations)
	}
	defer x.streams.Add(x.key.Owner, -1)
	var moved <-chan struct{}
	if x.followsMoves() {
		var stop func()
		moved, stop = x.Conversations.Watch(x.key.Owner, x.conversation.ID)
		defer stop()
	}
	lists, err := x.lists(ctx, w, snapshot)
	if err != nil {
		return err
	}
	subscription := x.Gate.Subscribe(x.key, x.requestToRead())
	defer subscription.Close()
	w.begin(subscription)
	x.reply.KeepAlive(limits.KeepAlive.Std())
	for {
		var asker chan []string
		select {
		case <-subscription.Updated():
			for _, notice := range subscription.Take() {
				x.reply.Notify(mcpwire.MethodResourceUpdated, w.label(notice))
			}
			continue
		case asker = <-w.refresh:
		case <-snapshot.Replaced():
		case <-moved:
		case <-ctx.Done():
			return nil
		case <-x.Ending(x.request):
			return nil
		}
		before := lists
		snapshot = x.Catalog.Snapshot()
		if lists, err = x.lists(ctx, w, snapshot); err == nil {
			err = w.renew(subscription, asker)
		}
		if err != nil {
			return nil // the stream ends, and the next request is refused
		}
		for i, list := range lists {
			if !slices.EqualFunc(before[i].definitions, list.definitions, listedAlike) {
				x.reply.Notify(list.notice, w.label(nil))
			}
		}
	}
}

// renew holds a subscription to the rights of this moment, and answers the asker if there is one.
func (w watch) renew(subscription *gate.Subscription, asker chan<- []string) error {
	followed, err := w.follow(subscription)
	if asker != nil && err == nil {
		asker <- followed
	}
	return err
}

// A watchedList is one list as it stands, with the notice that tells of its change.
type watchedList struct {
	notice      string
	definitions []rawjson.Object
}

// lists returns the watched lists, always in the same order.
func (x *exchange) lists(ctx context.Context, w watch, snapshot *catalog.Snapshot) ([3]watchedList, error) {
	lists := [3]watchedList{{notice: mcpwire.MethodToolsChanged}, {notice: mcpwire.MethodPromptsChanged}, {notice: mcpwire.MethodResourcesChanged}}
	menu, err := x.menu(ctx, snapshot)
	if err == nil && w.tools {
		lists[0].definitions = menu.Listed()
	}
	access := snapshot.AccessOf(x.key.Owner)
	if access != nil && w.prompts {
		lists[1].definitions = access.Prompts().Listed
	}
	if access != nil && w.resources {
		lists[2].definitions = slices.Concat(access.Resources.Listed(), access.Resources.Templates())
	}
	return lists, err
}

func listedAlike(a, b rawjson.Object) bool {
	return slices.EqualFunc(a, b, func(a, b rawjson.Member) bool { return a.Name == b.Name && bytes.Equal(a.Value, b.Value) })
}
