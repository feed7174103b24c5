package chat

import (
	"context"
	"strings"
	"sync"

	"toolgate/internal/fault"
	"toolgate/internal/store"
)

const (
	// maxQueued bounds the turns that wait for the one under way in a conversation.
	maxQueued = 8
	// maxFollowers bounds those who follow one conversation.
	maxFollowers = 32
	// followerBacklog is how far a follower may fall behind. A turn never waits for one.
	followerBacklog = 512
)

// rooms exist only while they are in use, so an idle conversation costs nothing here.
type rooms struct {
	listen func(store.ChatID, Event) // may be nil

	mu   sync.Mutex
	byID map[store.ChatID]*room
}

// A room is where the turns and the followers of one conversation meet.
type room struct {
	floor     chan struct{} // holds a token while a turn has it
	turns     int           // the one that has the floor, and those that wait for it
	stirred   chan struct{} // if anyone watches, it is closed when turns changes
	followers map[chan Event]func(Entry) Entry
	speaking  bool
	draft     strings.Builder // of the reply that is being written
}

func (r *room) addTurns(n int) {
	if r.turns += n; r.stirred != nil {
		close(r.stirred)
		r.stirred = nil
	}
}

func (r *rooms) enterLocked(id store.ChatID) *room {
	if r.byID[id] == nil {
		r.byID[id] = &room{floor: make(chan struct{}, 1), followers: map[chan Event]func(Entry) Entry{}}
	}
	return r.byID[id]
}

func (r *rooms) tidyLocked(id store.ChatID) {
	if room := r.byID[id]; room != nil && room.turns == 0 && len(room.followers) == 0 {
		delete(r.byID, id)
	}
}

// takeFloor waits for the turns that came earlier, unless more than queue of them are there.
func (r *rooms) takeFloor(ctx context.Context, id store.ChatID, queue int) (yield func(), _ error) {
	r.mu.Lock()
	room := r.enterLocked(id)
	room.addTurns(1)
	crowded := room.turns > queue+1
	r.mu.Unlock()
	leave := func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		room.addTurns(-1)
		r.tidyLocked(id)
	}
	if crowded {
		leave()
		return nil, fault.New(fault.Limited, "%d messages already wait for an answer in this conversation. Send this one when they have it.", queue)
	}
	select {
	case room.floor <- struct{}{}:
		return func() { <-room.floor; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, context.Cause(ctx)
	}
}

// watch tells a follower whether any turn is there, told of or not, and when that may have changed.
func (r *rooms) watch(id store.ChatID) (busy bool, stirred <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.byID[id]
	if room == nil {
		return false, nil
	}
	if room.stirred == nil {
		room.stirred = make(chan struct{})
	}
	return room.turns > 0, room.stirred
}

func (r *rooms) announce(id store.ChatID, e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.byID[id]
	if room == nil {
		return
	}
	room.speaking = e.Kind != TurnEnded
	if r.listen != nil {
		r.listen(id, e)
	}
	if e.Kind == Wrote {
		room.draft.WriteString(e.Text)
	} else {
		room.draft.Reset()
	}
	for follower, view := range room.followers {
		seen := e
		seen.Entry = view(e.Entry)
		select {
		case follower <- seen:
		default:
			delete(room.followers, follower)
			close(follower)
		}
	}
}

// Follow delivers the events of a conversation with their entries as view has
// them, also those of turns that nobody asked for. Of a turn under way it first
// gives TurnBegan and what is written of the reply. The channel is closed when
// ctx ends, which it must, or if its reader falls behind.
func (h *Host) Follow(ctx context.Context, id store.ChatID, view func(Entry) Entry) (<-chan Event, error) {
	r, follower := &h.rooms, make(chan Event, followerBacklog)
	r.mu.Lock()
	defer r.mu.Unlock()
	room := r.enterLocked(id)
	if len(room.followers) == maxFollowers {
		return nil, fault.New(fault.Limited, "%d requests follow this conversation already. Close some.", maxFollowers)
	}
	room.followers[follower] = view
	if room.speaking {
		follower <- Event{Kind: TurnBegan}
	}
	if room.draft.Len() > 0 {
		follower <- Event{Kind: Wrote, Text: room.draft.String()}
	}
	context.AfterFunc(ctx, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if room.followers[follower] != nil {
			delete(room.followers, follower)
			close(follower)
		}
		r.tidyLocked(id)
	})
	return follower, nil
}

// Speaking reports whether a turn is under way in the conversation.
func (h *Host) Speaking(id store.ChatID) bool {
	h.rooms.mu.Lock()
	defer h.rooms.mu.Unlock()
	room := h.rooms.byID[id]
	return room != nil && room.speaking
}

// OnEvent has the events of every stored conversation told to listen, which must
// not wait, nor call the host. It is set once, before the first turn.
func (h *Host) OnEvent(listen func(store.ChatID, Event)) { h.rooms.listen = listen }
