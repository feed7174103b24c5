package gate

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/clock"
	"toolgate/internal/rawjson"
	"toolgate/internal/tool"
)

// firstRefollow is the pause after a server has stopped telling of updates. It doubles up to probe_offline.
const firstRefollow = 250 * time.Millisecond

// A follow is a subscription's part at one server.
type follow struct {
	subscription *Subscription
	server       string
	connection   *catalog.Connection
	// uris are the server's own, sorted, and refused those of them that it turned down.
	uris, refused []string
	// qualifiers has what the caller puts before a URI, where it names the server.
	qualifiers map[string]string
	stop       func()
}

// start begins to follow, waits for the server's answer, and logs the URIs that
// were not followed before. It lasts until stop, whatever becomes of ctx.
func (f *follow) start(ctx context.Context, snapshot moment, before *follow) {
	s, request := f.subscription, f.subscription.request
	added := slices.DeleteFunc(slices.Clone(f.uris), func(uri string) bool { return before != nil && slices.Contains(before.uris, uri) })
	request.Arguments = listOfURIs(added)
	p := s.gate.passageOfRead(snapshot, s.key, tool.ReadSubscription, snapshot.Servers[f.server], request)
	if p.join(ctx) != nil {
		f.refused = f.uris
		return
	}

	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	answered := make(chan []string, 1)
	var follower sync.WaitGroup
	follower.Go(func() { f.keep(life, p, answered) })
	f.stop = func() {
		cancel()
		follower.Wait()
	}
	if outcome := f.await(ctx, p, answered); len(added) > 0 {
		p.finish(ctx, outcome)
	}
}

func (f *follow) await(ctx context.Context, p *passage, answered <-chan []string) call.Outcome {
	begun := false
	if f.connection.Health().Online {
		select {
		case f.refused, begun = <-answered:
		case <-time.After(p.snapshot.Settings.Limits.ProbeTimeout.Std()):
		case <-ctx.Done():
		}
	}
	switch {
	case !begun:
		return p.outcome(tool.Unavailable, "%s did not take the subscription. The gateway goes on trying.", p.serverTitle())
	case len(f.refused) > 0:
		return p.because(strings.Join(f.refused, " "), p.outcome(tool.Error, "%s turned down %d of the resources.", p.serverTitle(), len(f.refused)))
	}
	return call.Outcome{CallID: p.row.ID, Status: tool.OK}
}

// keep follows the resources in the conversation's own session until ctx ends. The
// first try gives answered the URIs that were refused, or closes it.
func (f *follow) keep(ctx context.Context, p *passage, answered chan<- []string) {
	client, s := p.request.Client, f.subscription
	session, release := client.session(ctx, p.conversation, p.server)
	defer release()
	follower, _ := session.(tool.Follower)
	following := tool.Following{
		URIs:  f.uris,
		Begun: func(refused []string) { answered <- refused },
		Updated: func(notice jsontext.Value) {
			if _, followed := f.covering(rawjson.Members(notice).Text("uri")); followed {
				s.note(f.server, rawjson.Members(f.connection.Redactor.JSON(notice)))
			}
		},
	}
	if inputs := client.inputsFor(p.server); inputs != 0 {
		following.Capabilities = inputs.Capabilities()
	}
	_ = follower.Follow(ctx, following) // if the server is gone, its probe says why
	close(answered)

	following.Begun = func(refused []string) { // any of them may have changed while nobody listened
		for _, uri := range f.uris {
			if !slices.Contains(refused, uri) {
				s.note(f.server, rawjson.Object{}.With("uri", rawjson.Quote(uri)))
			}
		}
	}
	for pause := firstRefollow; ; {
		if !clock.Sleep(ctx, pause) {
			return
		}
		began, longest := time.Now(), s.gate.catalog.Limits().ProbeOffline.Std()
		if f.connection.Health().Online {
			_ = follower.Follow(ctx, following)
		}
		if pause = min(2*pause, longest); time.Since(began) > longest {
			pause = firstRefollow
		}
	}
}

// covering returns the followed URI that is, or has as a part, the one that a notice names.
func (f *follow) covering(uri string) (string, bool) {
	for end := len(uri); end > 0; end-- {
		if end == len(uri) || strings.ContainsAny(uri[end-1:end+1], "/?#") {
			if _, found := slices.BinarySearch(f.uris, uri[:end]); found {
				return uri[:end], true
			}
		}
	}
	return "", false
}

// knownAs notes how the caller writes one of the server's URIs.
func (f *follow) knownAs(own, uri string) {
	if f.qualifiers == nil {
		f.qualifiers = map[string]string{}
	}
	f.qualifiers[own] = strings.TrimSuffix(uri, own)
}

// nameOf returns the URI of a notice as the caller writes it, or "" if it is not followed.
func (f *follow) nameOf(own string) string {
	if followed, found := f.covering(own); found {
		return f.qualifiers[followed] + own
	}
	return ""
}
