package replica

import (
	"context"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"toolgate/internal/clock"
	"toolgate/internal/rawjson"
)

const (
	// maxKeys bounds the keys that wait, to be sent or to be heard. Past it, all that is said is that some were missed.
	maxKeys = 10_000
	// noticeSize is the bytes of keys in one notice. With each byte escaped, it is still under PostgreSQL's 8,000.
	noticeSize = 1200
)

// A Topic is a kind of news. Each key of it names something to look at again.
type Topic string

const (
	topicRevision Topic = "revision"
	topicMembers  Topic = "members"
)

// A notice with no keys says that anything of its topic may have changed.
type notice struct {
	From  string   `json:"from"`
	Topic Topic    `json:"topic"`
	Keys  []string `json:"keys,omitempty"`
}

type news struct {
	hearers []*hearer // fixed before Join
	due     signal

	mu     sync.Mutex
	unsent map[Topic]*backlog
}

// A backlog is keys that wait.
type backlog struct {
	keys   []string
	missed bool
}

// add takes nil for keys that are not known.
func (b *backlog) add(keys []string) {
	if b.keys = append(b.keys, keys...); keys == nil || b.missed || len(b.keys) > maxKeys {
		b.keys, b.missed = nil, true
	}
}

// Tell has the other replicas hear keys of a topic, soon. It never blocks.
func (s *Set) Tell(topic Topic, keys ...string) {
	if s != nil && len(keys) > 0 {
		s.tell(topic, keys...)
	}
}

func (s *Set) tell(topic Topic, keys ...string) {
	s.news.queue(topic, keys)
	s.news.due.raise()
}

func (n *news) queue(topic Topic, keys []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.unsent == nil {
		n.unsent = map[Topic]*backlog{}
	}
	if n.unsent[topic] == nil {
		n.unsent[topic] = &backlog{}
	}
	n.unsent[topic].add(keys)
}

// spread sends the news until ctx ends.
func (s *Set) spread(ctx context.Context) {
	for {
		select {
		case <-s.news.due:
		case <-ctx.Done():
			return
		}
		if err := s.send(ctx); err != nil {
			s.report(ctx, "could not tell the other replicas", err)
			clock.Sleep(ctx, redialPause)
			s.news.due.raise()
		}
	}
}

// send keeps what it could not send.
func (s *Set) send(ctx context.Context) error {
	s.news.mu.Lock()
	unsent := s.news.unsent
	s.news.unsent = nil
	s.news.mu.Unlock()
	var notices []string
	for topic, b := range unsent {
		for _, keys := range fitted(b.keys) {
			text, _ := json.Marshal(notice{s.id, topic, keys}, rawjson.Tolerant) // text always encodes
			notices = append(notices, string(text))
		}
	}
	err := s.db.Notify(ctx, notices)
	if err != nil {
		for topic, b := range unsent {
			s.news.queue(topic, b.keys)
		}
	}
	return err
}

// fitted parts keys into notices, of which there is at least one.
func fitted(keys []string) (parts [][]string) {
	size, first := 0, 0
	for i, key := range keys {
		if size += len(key) + 1; size > noticeSize && i > first {
			parts, size, first = append(parts, keys[first:i]), len(key)+1, i
		}
	}
	return append(parts, keys[first:])
}

// Hear has hear called with the keys that other replicas have told of a topic,
// one sorted batch at a time. Nil keys say that some may have been missed, and come
// again after an error. Use it before [Set.Join].
func (s *Set) Hear(topic Topic, hear func(ctx context.Context, keys []string) error) {
	if s != nil {
		s.hear(topic, hear)
	}
}

func (s *Set) hear(topic Topic, hear func(context.Context, []string) error) *hearer {
	h := &hearer{topic: topic, hear: hear, due: newSignal()}
	s.news.hearers = append(s.news.hearers, h)
	return h
}

func (s *Set) deliver(text string) {
	var n notice
	if json.Unmarshal([]byte(text), &n) != nil || n.From == s.id {
		return
	}
	if n.Topic == topicMembers {
		s.roll.raise()
	}
	for _, h := range s.news.hearers {
		if h.topic == n.Topic {
			h.take(n.Keys)
		}
	}
}

func (n *news) miss() {
	for _, h := range n.hearers {
		h.take(nil)
	}
}

// A hearer has a goroutine of its own, so that none holds up the lease or another.
type hearer struct {
	topic Topic
	hear  func(context.Context, []string) error
	due   signal

	mu      sync.Mutex
	unheard backlog
}

func (h *hearer) take(keys []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unheard.add(keys)
	h.due.raise()
}

func (h *hearer) run(ctx context.Context, s *Set) {
	for {
		select {
		case <-h.due:
		case <-ctx.Done():
			return
		}
		h.mu.Lock()
		unheard := h.unheard
		h.unheard = backlog{}
		h.mu.Unlock()
		if unheard.keys == nil && !unheard.missed {
			continue
		}
		if err := h.hear(ctx, slices.Compact(slices.Sorted(slices.Values(unheard.keys)))); err != nil {
			s.report(ctx, "could not act on another replica's news of "+string(h.topic), err)
			clock.Sleep(ctx, beatEvery)
			h.take(nil)
		}
	}
}
