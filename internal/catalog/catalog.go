// Package catalog knows the servers, their tools, their health and the models,
// and publishes them with the agents' rights as an immutable [Snapshot].
package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"toolgate/internal/config"
	"toolgate/internal/oauth"
	"toolgate/internal/replica"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// Options are what a catalog is built from.
type Options struct {
	DB  *store.DB
	Box *secret.Box
	// NewSource returns the source for an endpoint. changed is for it to call
	// when the server's tools may have changed.
	NewSource func(endpoint Endpoint, changed func()) (tool.Source, error)
	// BuiltIn has the sources of the servers that are part of the gateway, by name.
	BuiltIn map[string]BuiltIn
	// Transport is what models are reached by.
	Transport *http.Transport
	// OAuth gets the tokens of oauth credentials.
	OAuth *oauth.Keeper
	// Keys are accepted beside the stored ones, by this process alone.
	Keys     []store.Key
	Replicas *replica.Set
	// Tends reports whether this replica is the one to probe a server. Nil means that it always is.
	Tends func(server string) bool
	// Preparing, if set, runs before each new snapshot is read.
	Preparing func(context.Context) error
	// Published is told of each new snapshot, before its change is acknowledged.
	Published func()
	Logger    *slog.Logger
}

// An Endpoint is all that it takes to reach a server.
type Endpoint struct {
	Server, Kind, URL string
	Tunnelled         bool
	Sampling          bool
	// Credential holds its secret.
	Credential     config.Credential
	CredentialName string
	// OAuth is given to NewSource with an oauth credential.
	OAuth *oauth.Access
	// These are the server's own, for the kinds that have them.
	Headers map[string]string
	Health  string
	Tools   map[string]config.Tool
}

// A Catalog keeps the snapshot current, and a monitor on each enabled server.
type Catalog struct {
	options  Options
	current  atomic.Pointer[Snapshot]
	monitors sync.WaitGroup
	probes   turnstile
	builtIn  map[string]*Connection

	readings, reloads, healthChanges atomic.Uint64

	relisted sync.Map   // the names of servers whose misfits are yet to be logged
	warning  sync.Mutex // held while they are

	reloading sync.Mutex // held across the read, so that snapshots appear in order
	published uint64     // the number of the reading that is in use
	closed    bool
	lapse     *time.Timer // for the next rotated key to end
}

// ErrClosed is what a reload meets after [Catalog.Close].
var ErrClosed = errors.New("the gateway is stopping")

// New returns an empty catalog, which [Catalog.Reload] fills.
func New(options Options) *Catalog {
	c := &Catalog{options: options, probes: make(turnstile, probesAtOnce)}
	c.builtIn = c.builtInConnections()
	c.listen()
	c.current.Store(&Snapshot{Settings: config.Settings{Limits: config.Limits{}.WithDefaults()}, translations: new(sync.Map), replaced: make(chan struct{})})
	return c
}

// Snapshot returns the current snapshot.
func (c *Catalog) Snapshot() *Snapshot { return c.current.Load() }

// Limits returns the current limits.
func (c *Catalog) Limits() config.Limits { return c.Snapshot().Settings.Limits }

// Changes counts the snapshots so far, and the changes of any server's health or connectors.
func (c *Catalog) Changes() (snapshots, health uint64) {
	return c.reloads.Load(), c.healthChanges.Load()
}

// Publish is [Catalog.Reload] on every replica, after a commit with [store.Tx.Revise].
// Once it returns, each has the change or has lost its lease.
func (c *Catalog) Publish(ctx context.Context) error {
	if err := c.Reload(ctx); err != nil {
		return err
	}
	return c.options.Replicas.AwaitAll(ctx, c.Snapshot().revision)
}

// Reload publishes what the database holds. Once it returns, every new call of this
// replica sees that. It cannot be cancelled, or a stored change might not take hold.
func (c *Catalog) Reload(ctx context.Context) error {
	asked := c.readings.Load()
	c.reloading.Lock()
	defer c.reloading.Unlock()
	if c.closed {
		return ErrClosed
	}
	if c.published > asked { // those who ask while a reading is under way share the next one
		return nil
	}
	reading := c.readings.Add(1)
	ctx = context.WithoutCancel(ctx)
	if prepare := c.options.Preparing; prepare != nil {
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	previous := c.Snapshot()
	next, err := store.Get(ctx, c.options.DB, func(tx *store.Tx) (*Snapshot, error) { return c.load(tx, previous) })
	if err != nil {
		return fmt.Errorf("load the configuration: %w", err)
	}
	lapse := next.nextLapse() // before anyone is told, so that no key ends unseen in between
	c.published = reading
	c.current.Store(next)
	c.reloads.Add(1)
	close(previous.replaced)

	for name, server := range previous.Connected {
		if kept := next.Servers[name]; kept == nil || kept.Connection != server.Connection {
			server.Connection.stop()
		} else if next.Settings.Limits != previous.Settings.Limits {
			server.Connection.Refresh()
		} else if kept.wanted != server.wanted {
			server.Connection.discovery.shelving.reading.Ask()
		}
	}
	for name, server := range next.Connected {
		if old := previous.Servers[name]; !server.Disabled && (old == nil || old.Connection != server.Connection) {
			c.monitors.Go(server.Connection.monitor)
		}
	}
	c.replaceProbers(previous.Models, next.Models)
	c.awaitLapseLocked(lapse)
	c.options.Published()
	c.options.Replicas.Loaded(next.revision)
	return nil
}

// Close stops the monitors and waits for them.
func (c *Catalog) Close() {
	c.reloading.Lock()
	c.closed = true
	c.awaitLapseLocked(time.Time{})
	c.reloading.Unlock()
	for _, server := range c.Snapshot().Connected {
		server.Connection.stop()
	}
	c.replaceProbers(c.Snapshot().Models, nil)
	c.monitors.Wait()
}
