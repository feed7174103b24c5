package tunnel

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"toolgate/internal/config"
	"toolgate/internal/replica"
	"toolgate/internal/store"
)

// maxConnectors stops one token from holding all of the gateway's sockets.
const maxConnectors = 32

// Anyone can be refused, and a forgotten connector is for ever. So after a burst
// of warnings, all but one refusal in each period is a debug line.
const (
	refusalBurst  = 20
	refusalPeriod = 10 * time.Minute
)

// HubOptions tie a hub to its gateway. No function is called under a lock.
type HubOptions struct {
	// Authenticate returns the server that a connector's token belongs to.
	Authenticate func(token string) (server string, ok bool)
	// Lapsed reports whether a token that Authenticate refuses was rotated, and
	// has run out its overlap. Nil means that none has.
	Lapsed func(token string) bool
	// Changed is told when a link of the server came, went, began to drain or
	// announced a new state. It must not block.
	Changed func(server string)
	// Limits returns the limits with their defaults filled in. A link keeps
	// those that held when it connected.
	Limits func() config.Limits
	// With Replicas, the hub lists its links in DB, and also hands out the others'.
	Replicas *replica.Set
	DB       *store.DB
	Logger   *slog.Logger
}

// ConnectorInfo describes a connected connector.
type ConnectorInfo struct {
	Address     string    `json:"address"`
	Version     string    `json:"version"`
	ConnectedAt time.Time `json:"connected_at"`
	TokenHash   string    `json:"-"`
}

// A Hub is the gateway's end of every tunnel.
type Hub struct {
	options  HubOptions
	running  sync.WaitGroup // counts the members of links
	refusals *rate.Limiter  // those that are worth a warning
	quiet    *log.Logger
	listDue  chan struct{}

	mu       sync.RWMutex
	links    map[string]*link // by id, from before the upgrade until the socket is closed
	roster   map[string]*roster
	closed   bool
	stirred  chan struct{}   // closed when any roster changes
	unlisted map[string]bool // the servers whose listing is out of date
}

// A roster is what a hub knows about one server.
type roster struct {
	admitted  int
	open      []*link // oldest first
	elsewhere []*farLink
	lost      error // why the last one went
	// awaitedUntil is set when a link has gone with its replica, and its connector will dial another.
	awaitedUntil time.Time
}

// NewHub returns a hub with no links.
func NewHub(options HubOptions) *Hub {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Lapsed == nil {
		options.Lapsed = func(string) bool { return false }
	}
	h := &Hub{
		options: options, refusals: rate.NewLimiter(rate.Every(refusalPeriod), refusalBurst),
		quiet: slog.NewLogLogger(options.Logger.Handler(), slog.LevelDebug), listDue: make(chan struct{}, 1),
		links: map[string]*link{}, roster: map[string]*roster{}, stirred: make(chan struct{}), unlisted: map[string]bool{},
	}
	h.join(options.Replicas)
	return h
}

// Recheck ends the links whose token no longer belongs to their server. They
// are retired when it returns, and their connectors are refused at the redial.
// The end of an overlap is no emergency, so there the calls in flight finish.
func (h *Hub) Recheck() {
	for _, l := range h.all() {
		h.recheck(l)
	}
}

func (h *Hub) recheck(l *link) {
	switch server, ok := h.options.Authenticate(l.token); {
	case !ok && h.options.Lapsed(l.token):
		l.retire(errRotated)
	case !ok, server != l.server:
		l.end(errRevoked)
	}
}

// Close ends every link, with the calls on it, and refuses new ones.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	for _, l := range h.all() {
		l.end(errHubClosed)
	}
	h.running.Wait()
}

func (h *Hub) all() []*link {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return slices.Collect(maps.Values(h.links))
}

func (h *Hub) rosterLocked(server string) *roster {
	if h.roster[server] == nil {
		h.roster[server] = &roster{}
	}
	return h.roster[server]
}

// admit gives the link a place, which forget gives up.
func (h *Hub) admit(l *link) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.rosterLocked(l.server)
	switch {
	case h.closed:
		return errHubClosed
	case r.admitted+len(r.elsewhere) >= maxConnectors:
		return fmt.Errorf("server %s already has %d connectors, the most it may have; stop one", l.server, maxConnectors)
	}
	r.admitted++
	h.links[l.id] = l
	h.running.Add(1)
	return nil
}

func (h *Hub) forget(l *link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.roster[l.server].admitted--
	delete(h.links, l.id)
	h.running.Done()
}

// offer shows an open link to the gateway for as long as it lives.
func (h *Hub) offer(l *link) {
	h.mu.Lock()
	r := h.roster[l.server]
	r.open = append(r.open, l)
	h.mu.Unlock()
	h.options.Logger.Info("connector connected", "server", l.server, "address", l.info.Address, "version", l.info.Version)
	h.changed(l.server)
	l.keep(func() { h.changed(l.server) }, func() { h.withdraw(l) })
}

func (h *Hub) withdraw(l *link) {
	defer h.forget(l)
	reason := context.Cause(l.taking)
	h.mu.Lock()
	r := h.roster[l.server]
	r.open = slices.DeleteFunc(r.open, func(other *link) bool { return other == l })
	r.lost = reason
	h.mu.Unlock()
	h.options.Logger.Info("connector disconnected", "server", l.server, "address", l.info.Address, "reason", reason)
	h.changed(l.server)
}
