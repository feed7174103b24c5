// Package replica makes several processes on one PostgreSQL act as one gateway.
// The database does all the coordinating, and the rest of the code asks here:
//
//   - A lease says that this replica has every acknowledged change (lease.go, revision.go).
//   - News tells the others to look at something again (news.go).
//   - A claim gives a name to one replica: a conversation, a job, the lead (claim.go, lead.go).
//   - A quota holds a limit across all of them (quota.go).
//   - Requests go to the replica that has their subject (forward.go, procedure.go),
//     over connections that only holders of the secret key can open (wire.go, peer.go).
//
// A nil [*Set] is a gateway on its own. It has every name, always leads and tells
// nobody, so its callers read the same for one replica or ten.
package replica

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"toolgate/internal/secret"
	"toolgate/internal/store"
)

// Options are what a set is built from.
type Options struct {
	DB  *store.DB
	Key secret.Key
	// Advertise is where the others reach this replica. A host of 0.0.0.0 or ::
	// stands for the address by which it reaches the database.
	Advertise *url.URL
	// PublicName is the host of the gateway's certificate, if it serves https.
	PublicName string
	// Reload publishes what the database holds, and then calls [Set.Loaded].
	Reload func(context.Context) error
	Logger *slog.Logger
}

// A Set is this replica, and what it knows of the others.
type Set struct {
	db          *store.DB
	id          string
	address     url.URL
	reload      func(context.Context) error
	logger      *slog.Logger
	identity    *tls.Config
	fingerprint string
	publicName  string

	lease    lease
	revision revision
	news     news
	claims   claims
	lead     lead
	members  atomic.Pointer[members]
	elders   []string    // the replicas that it found when it joined
	reached  atomic.Bool // one has connected to it
	hints    hints
	untidy   signal // there is something to give back
	roll     signal // the members have changed

	leaving context.Context // ends with Leave
	leave   context.CancelFunc

	// These are fixed before Join.
	services  map[string]http.Handler
	quotas    []*Quota
	onMembers []func()
	onEnrol   []func()

	server   *http.Server
	arrivals *arrivals

	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// New returns nil for a database that takes no replicas. The set does nothing until [Set.Join].
func New(o Options) (*Set, error) {
	if o.DB.Replica() == "" {
		return nil, nil
	}
	identity, err := newIdentity(o.Key)
	if err != nil {
		return nil, fmt.Errorf("derive the replicas' keys: %w", err)
	}
	s := &Set{
		db: o.DB, id: o.DB.Replica(), address: *o.Advertise, reload: o.Reload, logger: o.Logger, identity: identity, fingerprint: o.Key.Fingerprint(), publicName: o.PublicName,
		untidy: newSignal(), roll: newSignal(), services: map[string]http.Handler{},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.leaving, s.leave = context.WithCancel(s.life)
	s.members.Store(&members{replaced: make(chan struct{})})
	s.claims.held, s.news.due = map[string]*holding{}, newSignal()
	s.server, s.arrivals = s.newServer(), newArrivals()
	s.revision.hearer = s.hear(topicRevision, func(ctx context.Context, _ []string) error { return s.catchUp(ctx) })
	return s, nil
}

// Join learns who the others are, calls load for the first configuration, and then
// takes a lease, which is kept until [Set.Close].
func (s *Set) Join(ctx context.Context, load func(context.Context) error) error {
	if s == nil {
		return load(ctx)
	}
	line, err := s.db.OpenLine(ctx)
	if err != nil {
		return fmt.Errorf("listen to the database: %w", err)
	}
	if net.ParseIP(s.address.Hostname()).IsUnspecified() {
		s.address.Host = net.JoinHostPort(cmp.Or(line.LocalHost(), "127.0.0.1"), s.address.Port())
	}
	if err = s.meet(ctx, line); err == nil {
		err = load(ctx)
	}
	if err == nil {
		err = s.beat(ctx, line)
	}
	if err != nil {
		line.Close(ctx)
		return err
	}
	s.logger.Info("joined the replicas", "replica", s.id, "advertise", s.address.String(), "others", len(s.members.Load().peers))
	s.running.Go(func() { s.keep(s.life, line) })
	s.running.Go(func() { s.spread(s.life) })
	s.running.Go(func() { s.tidy(s.life) })
	s.running.Go(func() { _ = s.server.Serve(s.arrivals) }) // it ends with Close
	for _, h := range s.news.hearers {
		s.running.Go(func() { h.run(s.life, s) })
	}
	return nil
}

// Leave hands this replica's lead and claims to the others, if any are staying,
// and from then on takes none. It goes on serving what is under way.
func (s *Set) Leave(ctx context.Context) {
	if s == nil {
		return
	}
	s.leave()
	s.roll.raise()
	s.membersChanged()
	if s.HandingOver() {
		s.lead.await(ctx)
		s.claims.lose(false)
		s.untidy.raise()
	}
}

// HandingOver reports whether this replica is leaving, and another is staying.
func (s *Set) HandingOver() bool {
	return s != nil && s.leaving.Err() != nil && len(s.members.Load().staying) > 0
}

// Shutdown returns when the requests of other replicas have been answered, or ctx ends.
func (s *Set) Shutdown(ctx context.Context) error {
	if s == nil {
		return nil
	}
	return s.server.Shutdown(ctx)
}

// Close gives up the lease, and with it all that this replica had.
func (s *Set) Close() {
	if s == nil {
		return
	}
	_ = s.server.Close() // its listener does not fail
	s.stop()
	s.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), 2*beatEvery)
	defer cancel()
	s.tell(topicMembers, "")
	if err := cmp.Or(s.db.Resign(ctx), s.send(ctx)); err != nil {
		s.logger.Warn("could not sign off; the other replicas will find this one gone", "error", err)
	}
}

// A signal remembers that it was raised, but not how often.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
