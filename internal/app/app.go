// Package app wires the gateway together by hand, runs it and drains it.
package app

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"

	"go.opentelemetry.io/otel/trace"

	"toolgate/internal/account"
	"toolgate/internal/admin"
	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/chat"
	"toolgate/internal/conversation"
	"toolgate/internal/datafolder"
	"toolgate/internal/door"
	telegramdoor "toolgate/internal/door/telegram"
	"toolgate/internal/gate"
	"toolgate/internal/notify"
	"toolgate/internal/oauth"
	"toolgate/internal/outbound"
	"toolgate/internal/replica"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/telegram"
	"toolgate/internal/telemetry"
	"toolgate/internal/tunnel"
)

// Options are what a gateway is started with.
type Options struct {
	// Data is the folder of the database and of the secret key.
	Data string
	// Database is the URL of PostgreSQL, or empty for SQLite in Data. Advertise is
	// then where the other replicas reach this one.
	Database  string
	Advertise *url.URL
	// SecretKey is 32 bytes in base64. If empty, the one in Data is used, or made.
	SecretKey string
	// AdminKeys are accepted while this process lives, and never stored. They
	// go by the names that the log gives them.
	AdminKeys map[string]string
	// CAFile names certificates to trust beside the system's.
	CAFile string
	// PublicURL is where people reach the gateway, with no slash at its end. Links start with it.
	PublicURL string
	// NoMetrics switches the metrics off. MetricsListener, if set, serves them with no key.
	NoMetrics       bool
	MetricsListener net.Listener
	// Tracer is nil if no spans are made.
	Tracer trace.Tracer
	Logger *slog.Logger
}

// A Gateway is all the parts, joined.
type Gateway struct {
	// Admin manages the gateway from inside the process.
	Admin *admin.Service

	logger        *slog.Logger
	data          *datafolder.Folder
	replicas      *replica.Set // nil on SQLite
	handler       http.Handler
	transport     *http.Transport
	oauth         *oauth.Keeper
	catalog       *catalog.Catalog
	hub           *tunnel.Hub
	conversations *conversation.Registry
	log           *call.Log
	gate          *gate.Gate
	host          *chat.Host
	notifier      *notify.Notifier
	telegram      *telegram.Network
	bots          *telegramdoor.Door
	leaving       atomic.Bool // it has been told to stop, and may still be handing over
	draining      chan struct{}

	metrics         *telemetry.Metrics // nil if they are off
	metricsListener net.Listener
}

// Open opens the data folder and starts watching the servers. The caller must
// call [Gateway.Close].
func Open(ctx context.Context, options Options) (_ *Gateway, err error) {
	g := &Gateway{logger: options.Logger, draining: make(chan struct{}), metricsListener: options.MetricsListener}
	g.transport, err = outbound.NewTransport(outbound.Options{
		CAFile:        options.CAFile,
		RefusePrivate: func() bool { return g.catalog.Snapshot().Settings.RefusePrivateAddresses },
	})
	if err != nil {
		return nil, err
	}
	g.telegram = telegram.NewNetwork(g.transport, telegram.Route{}) // each snapshot gives the route
	if g.data, err = datafolder.Open(ctx, datafolder.Place{Folder: options.Data, Database: options.Database}, options.SecretKey); err != nil {
		return nil, err
	}
	if len(g.data.Unopened) > 0 {
		g.logger.Warn("some secrets were stored under another secret key; set them again, or remove them", "secrets", g.data.Unopened)
	}
	db := g.data.DB
	if g.replicas, err = g.newReplicas(options); err != nil {
		return nil, errors.Join(err, g.data.Close())
	}

	g.oauth = &oauth.Keeper{DB: db, Box: g.data.Box, Replicas: g.replicas, Transport: g.transport, Logger: g.logger}
	g.catalog = catalog.New(catalog.Options{
		DB: db, Box: g.data.Box, Keys: adminKeys(options.AdminKeys), OAuth: g.oauth, Replicas: g.replicas, Tends: g.tends,
		NewSource: g.newSource, BuiltIn: g.builtIn(), Transport: g.transport,
		Preparing: func(ctx context.Context) error { return g.log.RecallOthers(ctx) }, Published: g.reconfigured, Logger: g.logger,
	})
	g.hub = tunnel.NewHub(tunnel.HubOptions{
		Authenticate: g.serverOfToken, Lapsed: func(token string) bool { return g.catalog.Snapshot().Lapsed(token) },
		Changed: g.connectorChanged, Limits: g.catalog.Limits, Replicas: g.replicas, DB: db, Logger: g.logger,
	})
	g.conversations = conversation.NewRegistry(db, g.replicas, g.catalog.Limits, g.logger)
	g.log = call.NewLog(db, g.replicas, g.catalog.Limits, g.logger)
	inFlight := replica.NewQuota(g.replicas, "calls in flight")
	if !options.NoMetrics {
		state := telemetry.State{DB: db, Catalog: g.catalog, Hub: g.hub, Conversations: g.conversations, Log: g.log, InFlight: inFlight}
		if options.Database == "" {
			state.DatabaseFile = filepath.Join(options.Data, datafolder.DatabaseFile)
		}
		g.metrics = telemetry.NewMetrics(state, g.logger)
	}
	observer := telemetry.NewObserver(g.metrics, options.Tracer, g.logger)
	g.log.OnSettled(observer.Settled)
	g.gate = gate.New(gate.Options{
		DB: db, Catalog: g.catalog, Conversations: g.conversations, Log: g.log,
		Replicas: g.replicas, InFlight: inFlight, Draining: g.draining, Observer: observer, Logger: g.logger,
	})
	g.host = chat.New(chat.Options{
		DB: db, Catalog: g.catalog, Conversations: g.conversations, Gate: g.gate, Log: g.log, Replicas: g.replicas, Draining: g.draining, Logger: g.logger,
	})
	g.notifier = notify.New(notify.Options{
		DB: db, Box: g.data.Box, Catalog: g.catalog, Transport: g.transport, Telegram: g.telegram, Face: g.approversFace,
		PublicURL: options.PublicURL, Recipients: account.Emails, Logger: g.logger,
	})
	g.bots = telegramdoor.New(g.house(), db, g.data.Box, g.telegram)
	g.Admin = &admin.Service{
		DB: db, Box: g.data.Box, Catalog: g.catalog, Gate: g.gate, Host: g.host, Log: g.log, Hub: g.hub, Pollers: g.bots, Lapse: g.replicas.Lapse,
		Accounts: account.New(db), Notifier: g.notifier, PublicURL: options.PublicURL, Logger: g.logger, Fetch: g.fetch,
	}

	g.handler = g.routes()
	g.replicas.Receive(g.handler)

	if err = g.replicas.Join(ctx, g.load); err == nil {
		err = g.log.Recover(ctx) // last, so that its calls are counted under their servers
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// Close lets go of the servers, the connectors and the data folder.
func (g *Gateway) Close() error {
	g.catalog.Close() // first, or it would record the connectors as lost
	g.hub.Close()
	g.oauth.Close()
	g.replicas.Close()
	g.transport.CloseIdleConnections()
	g.telegram.CloseIdleConnections()
	return g.data.Close()
}

func (g *Gateway) house() door.House {
	return door.House{Catalog: g.catalog, Gate: g.gate, Host: g.host, Conversations: g.conversations, Replicas: g.replicas, Draining: g.draining, Logger: g.logger}
}

// reconfigured cuts off whatever the new snapshot no longer admits.
func (g *Gateway) reconfigured() {
	g.hub.Recheck()
	snapshot := g.catalog.Snapshot()
	g.conversations.Reconfigured(func(agent string) bool { return snapshot.Agents[agent] != nil })
	g.rerouteTelegram(snapshot.Settings)
	if g.metrics != nil {
		g.metrics.SetServers(slices.Collect(maps.Keys(snapshot.Servers)))
	}
	if snapshot.Settings.RefusePrivateAddresses {
		g.transport.CloseIdleConnections() // the address is checked only when dialling
	}
}

// serverOfToken admits a disabled server's connector too, so that it is there when enabled.
func (g *Gateway) serverOfToken(token string) (string, bool) {
	snapshot := g.catalog.Snapshot()
	key, err := snapshot.Authenticate(token)
	return key.Owner, err == nil && key.Kind == store.ConnectorKey && snapshot.Servers[key.Owner].Spec.Tunnelled()
}

func (g *Gateway) connectorChanged(name string) {
	if server := g.catalog.Snapshot().Servers[name]; server != nil {
		g.notifier.Dialled(name)
		server.Connection.Refresh()
	}
}

func adminKeys(tokens map[string]string) (keys []store.Key) {
	for name, token := range tokens {
		key := door.ProcessKey(name)
		key.Hash = secret.Hash(token)
		keys = append(keys, key)
	}
	return keys
}
