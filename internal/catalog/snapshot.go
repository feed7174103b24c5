package catalog

import (
	"sync"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// A Snapshot is the configuration and every catalog at one moment. It never
// changes, so a call reads it with no lock, no SQL and no network.
type Snapshot struct {
	// Settings have their defaults filled in.
	Settings config.Settings
	Location *time.Location
	Servers  map[string]*Server
	Models   map[string]*Model
	Agents   map[string]*Agent
	// Connected is Servers without the built-in ones, for all that lists, watches or edits servers.
	Connected map[string]*Server
	// Permanent is Agents without the throwaway ones, for every list and report.
	Permanent map[string]*Agent

	revision     int64
	keys         map[string]store.Key // live and lapsed ones, by hash
	functions    map[string]*Tool
	specs        map[string]config.Agent    // of Agents
	access       map[string]*Access         // of the Agents that have any
	users        func() map[string][]*Agent // by server
	translations *sync.Map                  // of *Snapshot, by language
	replaced     chan struct{}
}

// Replaced is closed once there is a newer snapshot.
func (s *Snapshot) Replaced() <-chan struct{} { return s.replaced }

// Function returns the tool that has a function name, or nil. It is found by
// table: a name is never taken apart.
func (s *Snapshot) Function(name string) *Tool { return s.functions[name] }

// Tool returns a tool of a stored catalog, or nil.
func (s *Snapshot) Tool(ref tool.Ref) *Tool {
	if server := s.Servers[ref.Server]; server != nil {
		return server.Tools.byName[ref.Name]
	}
	return nil
}

// Visible reports whether an agent may see a tool, and so ask for it. Lists
// and calls both ask here.
func (s *Snapshot) Visible(agent *Agent, t *Tool) bool {
	server := s.Servers[t.Ref.Server]
	return !server.Disabled && server.Offers(agent.Fitted(t)) && agent.Grants.Offers(t.Ref)
}

// Now returns the time in the installation's zone.
func (s *Snapshot) Now() time.Time { return time.Now().In(s.Location) }

// A Server is somewhere tools come from.
type Server struct {
	Name     string
	Spec     config.Server
	Disabled bool
	Tools    *Tools
	// Shelf is nil for a built-in server.
	Shelf *Shelf
	// Connection is shared with earlier and later snapshots, for as long as the
	// way to reach the server stays the same.
	Connection *Connection

	only   map[string]bool // nil means all
	wanted tool.Wanted
}

// Offers reports whether a tool is fit to offer and passes the server's filter.
func (s *Server) Offers(t *Tool) bool {
	return t.Withheld == "" && !s.AwaitsReview(t) && (s.only == nil || s.only[t.Ref.Name])
}

// CallTimeout returns the deadline of one call to the server.
func (s *Snapshot) CallTimeout(server *Server) config.Duration {
	if server.Spec.Timeout > 0 {
		return server.Spec.Timeout
	}
	return s.Settings.Limits.CallTimeout
}

// oneCCallsInFlight is small, since each call takes one of a 1C base's few sessions.
const oneCCallsInFlight = 8

// CallsInFlight returns how many calls the server is sent at once.
func (s *Snapshot) CallsInFlight(server *Server) int {
	switch limit := s.Settings.Limits.CallsInFlight; {
	case server.Spec.CallsInFlight > 0:
		return server.Spec.CallsInFlight
	case server.Name == tool.PlatformServer:
		return limit + s.Settings.Limits.TurnsInFlight // questions to other agents must leave room to hang up
	case server.Spec.Kind == config.Kind1C:
		return min(limit, oneCCallsInFlight)
	default:
		return limit
	}
}

func setOf(names []string) map[string]bool {
	if names == nil {
		return nil
	}
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
