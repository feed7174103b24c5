package catalog

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"toolgate/internal/clock"
	"toolgate/internal/oauth"
	"toolgate/internal/outbound"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// maxExplanation bounds how much of a server's own words is repeated.
	maxExplanation = 1000
	// Checks are paced, so that neither a flood of notices nor calls to a dead
	// server turn into a flood of probes.
	checksPerSecond, checkBurst = 2, 20
)

// A Connection is the gateway's standing relation to one endpoint.
type Connection struct {
	Source tool.Source
	// Redactor removes the endpoint's secret from whatever the server says.
	Redactor *secret.Redactor
	// OAuth is nil unless its credential is of that type.
	OAuth *oauth.Access
	// Warming counts the sessions that are being opened ahead of any call.
	Warming atomic.Int64

	catalog  *Catalog
	builtIn  BuiltIn // if set, there is no endpoint and no monitor
	endpoint Endpoint
	logger   *slog.Logger
	life     context.Context
	stop     context.CancelFunc

	health     health
	discovery  discovery
	watching   clock.Chore // for notices
	pace       *rate.Limiter
	wake       signal // check now
	hurry      signal // a call has found it offline
	reassigned signal // another replica may be the one to tend it now
	silent     bool   // at the monitor's last probe
}

func (c *Catalog) newConnection(endpoint Endpoint, last store.Health) (*Connection, error) {
	conn := &Connection{
		Redactor:   secret.NewRedactor(outbound.Secrets(endpoint.Credential)...),
		catalog:    c,
		endpoint:   endpoint,
		logger:     c.options.Logger.With("server", endpoint.Server),
		pace:       rate.NewLimiter(checksPerSecond, checkBurst),
		wake:       make(signal, 1),
		hurry:      make(signal, 1),
		reassigned: make(signal, 1),
	}
	conn.life, conn.stop = context.WithCancel(context.Background())
	if !last.Online {
		last.Reason = cmp.Or(last.Reason, "it has not been checked yet")
	}
	conn.health.now.Health = last
	conn.discovery.turn = semaphore.NewWeighted(1)
	conn.discovery.stale.Store(true)

	if target, ok := endpoint.OAuthTarget(); ok {
		conn.OAuth = c.options.OAuth.Open(target)
		conn.Redactor, endpoint.OAuth = conn.OAuth.Redactor, conn.OAuth
	}
	var err error
	conn.Source, err = c.options.NewSource(endpoint, conn.toolsChanged)
	return conn, err
}

// Refresh has the server checked and its catalog reread soon, as when a
// connector has come or gone.
func (c *Connection) Refresh() {
	c.catalog.healthChanges.Add(1)
	c.doubtTools()
	c.wake.raise()
	c.watching.Ask()
}

// doubtTools has the catalog reread with the next check, if that is this replica's job.
func (c *Connection) doubtTools() {
	if c.tended() {
		c.discovery.stale.Store(true)
	}
}

func (c *Connection) toolsChanged() {
	c.discovery.stale.Store(true)
	c.wake.raise()
}

// Explain returns an error of this server's source as text that is safe to
// show, to store and to give to a model.
func (c *Connection) Explain(err error) string { return explain(c.Redactor, err) }

func explain(redactor *secret.Redactor, err error) string {
	return tool.Shorten(printable(redactor.Text(err.Error())), maxExplanation)
}

// A signal remembers that it was raised, but not how often.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
