// Package gate is the only way from a caller to a tool. Whatever door a call
// came by, it takes these steps:
//
//  1. Find the agent and the tool in the snapshot, and then the conversation.
//  2. Check that the agent may see the tool, and that its node offers it.
//  3. Undo aliases, mend slips, put the presets in, and check the arguments.
//  4. Apply the rules and the limit. On confirm, store it and wait for a person.
//  5. Send it, at most once, in the conversation's own session.
//  6. Remove our secrets from the result, log the call, and only then answer.
package gate

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/fault"
	"toolgate/internal/replica"
	"toolgate/internal/store"
	"toolgate/internal/telemetry"
	"toolgate/internal/tool"
)

// maxLoggedName bounds a made-up function name in the log.
const maxLoggedName = 128

// Options are what a gate is built from.
type Options struct {
	DB            *store.DB
	Catalog       *catalog.Catalog
	Conversations *conversation.Registry
	Log           *call.Log
	Replicas      *replica.Set
	// InFlight counts the calls that each server has not answered yet.
	InFlight *replica.Quota
	// Draining is closed when the gateway begins to stop. Held callers are
	// answered then, and approved calls are left for the next start.
	Draining <-chan struct{}
	Observer *telemetry.Observer
	Logger   *slog.Logger
}

// A Gate passes calls.
type Gate struct {
	db            *store.DB
	catalog       *catalog.Catalog
	conversations *conversation.Registry
	log           *call.Log
	replicas      *replica.Set
	remote        procedures
	draining      <-chan struct{}
	observer      *telemetry.Observer
	logger        *slog.Logger

	meters     sync.Map // of *meter, by name
	taskAsks   sync.Map // of *taskAsker, by call
	warmings   *rate.Limiter
	attempts   attempts
	anchors    anchors
	attendees  attendees
	inFlight   *replica.Quota
	asked      *replica.Quota // calls that wait for a client's input, by agent
	jobs       jobs
	background background
	lastDue    atomic.Int64 // the latest deadline of any call, in Unix seconds
}

// New returns a gate, whose waiting calls [Gate.Run] and [Gate.Dispatch] attend to.
func New(o Options) *Gate {
	g := &Gate{
		db: o.DB, catalog: o.Catalog, conversations: o.Conversations, log: o.Log,
		draining: o.Draining, observer: o.Observer, logger: o.Logger,
		warmings: rate.NewLimiter(warmPace, warmBurst),
		replicas: o.Replicas, inFlight: o.InFlight, asked: replica.NewQuota(o.Replicas, "waiting inputs"),
	}
	g.jobs.byServer = replica.NewQuota(o.Replicas, "jobs")
	g.offer()
	return g
}

// A moment is the snapshot that a call begins with.
type moment struct {
	*catalog.Snapshot
	// lapse is set if the snapshot may lack a change that has been acknowledged.
	lapse error
}

func (g *Gate) now() moment {
	lapse := g.replicas.Lapse() // first, or the lease might be newer than the snapshot
	return moment{g.catalog.Snapshot(), lapse}
}

// A Request is a call as a door hands it over.
type Request struct {
	// Door names the way in, for the log.
	Door         string
	Conversation conversation.Ref
	// Node pins the call to one node of the flow, wherever the conversation is.
	Node string
	// CallID, if set, is a fresh [store.NewCallID] for the call to be logged under.
	// A caller that stores it first can find the call after a crash.
	CallID string
	// Arguments are as the caller sent them, and need not even be JSON.
	Arguments jsontext.Value
	// OwnNames is set if the caller was shown the arguments under their own names, and never an alias.
	OwnNames bool
	// Meta and Progress are those of [tool.Call].
	Meta     jsontext.Value
	Progress func(jsontext.Value)
	// Client answers what the server asks during the call.
	Client Client
	// Listener hears the server's log messages during the call.
	Listener Listener
	// Say is given the grant's line, if it has one, once the rules and the limit have
	// let a new call through. That is before the call is sent or held, and before any Progress.
	Say func(line string)
	// IdempotencyKey makes a later request with the same key a replay of this one.
	IdempotencyKey string
	// Gone is closed when the caller has left, or has been sent its answer. That
	// ends its wait for a stored call, and cancels nothing.
	Gone <-chan struct{}
	// TakesTask is set for a caller who is never held, since it polls [Gate.Task].
	TakesTask bool

	onlooker bool // it is not the caller who asks
}

// Call runs a function for the holder of an agent's key. A function that the
// agent may not see is [fault.NotFound], exactly like one that does not exist.
// Ending ctx cancels the call, unless it has been stored for a person to decide.
func (g *Gate) Call(ctx context.Context, key store.Key, function string, request Request) (call.Outcome, error) {
	snapshot := g.now()
	agent, err := snapshot.AgentOf(key) // again: reading the request took time
	if err != nil {
		return call.Outcome{}, err
	}
	if function == tool.WaitFunction {
		return g.wait(ctx, agent, request)
	}
	p := g.passageOf(snapshot, agent, key.Hash, function, request)
	return p.traced(ctx, p.enter)
}

// CallIn is [Gate.Call] for an agent that the gateway runs, in a conversation
// that is open. keyHash is that of the key behind the turn, or "". An edge moves
// c even if it has no id.
func (g *Gate) CallIn(ctx context.Context, c *conversation.Conversation, keyHash, function string, request Request) (call.Outcome, error) {
	snapshot := g.now()
	agent, err := snapshot.AgentFor(c.Agent, keyHash)
	if err != nil {
		return call.Outcome{}, err
	}
	if function == tool.WaitFunction {
		return g.wait(ctx, agent, request)
	}
	request.Conversation = conversation.Ref{ID: c.ID}
	p := g.passageOf(snapshot, agent, keyHash, function, request)
	p.conversation, p.hosted = c, true
	return p.traced(ctx, p.enter)
}

func errUnknownTool(function string) error {
	return fault.New(fault.NotFound, "Unknown tool %q. List the tools to see those you may call.", function)
}

func (g *Gate) passageOf(snapshot moment, agent *catalog.Agent, keyHash, function string, request Request) *passage {
	function = tool.Clip(function, maxLoggedName)
	p := g.newPassage(snapshot, snapshot.Function(function), request)
	p.agent, p.row.Agent, p.keyHash, p.function = agent, agent.Name, keyHash, function
	if p.tool == nil {
		p.row.Tool.Name = call.Storable(function)
	}
	return p
}

func (g *Gate) newPassage(snapshot moment, t *catalog.Tool, request Request) *passage {
	now := time.Now()
	p := &passage{
		gate: g, snapshot: snapshot.Snapshot, lapse: snapshot.lapse, tool: t, request: request,
		row: store.Call{ID: store.NewCallID(now), Door: request.Door, StartedAt: now},
	}
	if request.CallID != "" {
		p.row.ID = request.CallID
	}
	if t != nil {
		p.server, p.row.Tool = snapshot.Servers[t.Ref.Server], t.Ref
	}
	return p
}
