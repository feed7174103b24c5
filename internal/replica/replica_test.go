package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"toolgate/internal/mcptest"
	"toolgate/internal/secret"
	"toolgate/internal/store"
	"toolgate/internal/store/storetest"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		storetest.Cleanup()
		os.Exit(status)
	}))
}

// A member is a set, with its own pool and its own port.
type member struct {
	*Set
	places *Quota
	echo   Procedure[string, string]
	// These two name the member that ran them, unless it is the one given. That one hangs.
	again, once Procedure[string, string]
	hanging     atomic.Int32
	// broken makes its reloads fail.
	broken atomic.Bool
	// overheard is all that its port has been sent.
	overheard syncBuffer
	server    *httptest.Server
}

type house struct {
	*testing.T
	database string
	key      secret.Key
}

func newHouse(t *testing.T) house {
	t.Parallel()
	return house{t, storetest.NewDatabase(t), secret.NewKey()}
}

func (h house) open() *store.DB {
	h.Helper()
	db, err := store.OpenPostgres(h.Context(), h.database)
	h.must(err)
	h.Cleanup(func() { h.must(db.Close()) })
	return db
}

// join returns a member that is ready.
func (h house) join() *member {
	h.Helper()
	m := h.enrol()
	m.server.Start()
	mcptest.Eventually(h.T, "it is reached", func() bool { return m.Unreached() == nil })
	return m
}

// enrol returns a member whose port does not answer yet.
func (h house) enrol() *member {
	h.Helper()
	db, m, mux := h.open(), &member{}, http.NewServeMux()
	server := httptest.NewUnstartedServer(mux)
	server.Listener = tapped{server.Listener, &m.overheard}
	reload := func(ctx context.Context) error {
		revision, err := store.Get(ctx, db, (*store.Tx).Revision)
		if m.broken.Load() {
			return errors.New("it cannot read the configuration")
		}
		m.Loaded(revision)
		return err
	}
	var err error
	m.Set, err = New(Options{
		DB: db, Key: h.key, Advertise: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, Reload: reload, Logger: slog.New(slog.DiscardHandler),
	})
	h.must(err)
	m.places = NewQuota(m.Set, "places")
	m.echo = Offer(m.Set, "echo", func(_ context.Context, text string) (string, error) { return m.id + " " + text, nil })
	hang := func(ctx context.Context, id string) (string, error) {
		if id == m.id {
			m.hanging.Add(1)
			<-ctx.Done()
		}
		return m.id, nil
	}
	m.again, m.once = Offer(m.Set, "again", hang), OfferOnce(m.Set, "once", hang)
	mux.Handle(Path, m.Set)
	mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		m.Route(w, r, "socket", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if socket, err := websocket.Accept(w, r, nil); err == nil {
				_, text, _ := socket.Read(r.Context())
				_ = socket.Write(r.Context(), websocket.MessageText, fmt.Appendf(nil, "%s %s", m.id, text))
				_ = socket.Close(websocket.StatusNormalClosure, "")
			}
		}))
	})
	m.Receive(mux)
	m.server = server
	h.Cleanup(server.Close)
	h.Cleanup(m.Close)
	h.must(m.Join(h.Context(), reload))
	return m
}

func (h house) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h house) revise(m *member) int64 {
	h.Helper()
	storetest.Write(h.T, m.db, (*store.Tx).Revise)
	return storetest.Get(h.T, m.db, (*store.Tx).Revision)
}

func TestANameIsNeverTwoReplicasAtOnce(t *testing.T) {
	h := newHouse(t)
	var inside, entries atomic.Int32
	var all sync.WaitGroup
	for range 3 {
		m := h.join()
		all.Go(func() {
			for range 10 {
				unlock, err := m.Lock(t.Context(), "floor")
				if err != nil || inside.Add(1) > 1 {
					t.Errorf("two have the lock, or %v", err)
					return
				}
				_, _ = m.db.Owner(t.Context(), "floor") // which takes a while
				entries.Add(1)
				inside.Add(-1)
				unlock()
			}
		})
	}
	if all.Wait(); entries.Load() != 30 {
		t.Errorf("%d entries, want 30", entries.Load())
	}
}

func TestAQuotaGivesExactlyItsLimit(t *testing.T) {
	h := newHouse(t)
	members, taken := []*member{h.join(), h.join(), h.join()}, make([]int, 3)
	random, limit := rand.New(rand.NewPCG(1, 2)), 5
	for step := range 200 {
		i, total := random.IntN(3), taken[0]+taken[1]+taken[2]
		switch places := members[i].places; {
		case step%50 == 49:
			limit = 1 + random.IntN(8)
		case taken[i] > 0 && random.IntN(5) < 2:
			places.Add("crm", -1)
			taken[i]--
		default:
			places.with("crm", func(c *count) { c.fullAt = time.Time{} })
			if got := places.Take(t.Context(), "crm", limit); got != (total < limit) {
				t.Fatalf("step %d: with %v of %d in use, replica %d was told %v", step, taken, limit, i, got)
			} else if got {
				taken[i]++
			}
		}
	}
}

func TestAChangeOfWhichNobodyToldIsFoundByItsRevision(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.join()
	revision := h.revise(a)
	mcptest.Eventually(t, "it is loaded", func() bool { return b.revision.loaded.Load() == revision })
}

func TestAReplicaThatCannotLoadAChangeLosesItsLeaseBeforeThatIsAcknowledged(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.join()
	claim, err := b.Claim(t.Context(), "conversation")
	h.must(err)
	b.broken.Store(true)
	h.must(a.AwaitAll(t.Context(), h.revise(a)))
	if b.Lapse() == nil {
		t.Error("it still takes calls")
	}
	mcptest.Eventually(t, "its name is free", func() bool {
		taken, err := a.Claim(t.Context(), "conversation")
		return err == nil && taken.Ours()
	})
	b.broken.Store(false)
	mcptest.Eventually(t, "it is back", func() bool { return b.Lapse() == nil })
	if claim.Held() {
		t.Error("it thinks that it has the name still")
	}
}

func TestAReplicaThatTheOthersCannotReachTakesNoName(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.enrol()
	claim, err := b.Claim(t.Context(), "conversation")
	if b.Unreached() == nil || claim.Owner != a.id {
		t.Errorf("it is ready, or the name went to %q (%v)", claim.Owner, err)
	}
	b.server.Start()
	mcptest.Eventually(t, "it is ready", func() bool { return b.Unreached() == nil })
}

func TestTheLockOfAFrozenReplicaIsFreedThoughAllConnectionsWaitForIt(t *testing.T) {
	h := newHouse(t)
	a, frozen := h.join(), h.open()
	line, err := frozen.OpenLine(t.Context())
	h.must(err)
	defer line.Close(t.Context())
	deaf := httptest.NewUnstartedServer(nil)
	defer deaf.Close()

	var all sync.WaitGroup
	var passed atomic.Int32
	const waiters = 40
	err = frozen.Write(t.Context(), func(tx *store.Tx) error {
		h.must(tx.LockUsers())
		h.must(line.Enrol(t.Context(), store.Replica{Address: "http://" + deaf.Listener.Addr().String()}, time.Second))
		for range waiters {
			all.Go(func() {
				if a.db.Write(t.Context(), (*store.Tx).LockUsers) == nil {
					passed.Add(1)
				}
			})
		}
		mcptest.Eventually(t, "all get the lock", func() bool { return passed.Load() == waiters })
		return nil
	})
	if all.Wait(); err == nil {
		t.Error("the frozen replica's transaction was committed")
	}
}

func TestOnlyHoldersOfTheSecretKeyTalkAndNobodyOverhears(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.join()
	_, err := b.Claim(t.Context(), "subject")
	h.must(err)
	if got, err := a.echo.AtOwner(t.Context(), "subject", "a patient's name"); err != nil || got != b.id+" a patient's name" {
		t.Fatalf("got %q, %v", got, err)
	}
	if overheard := b.overheard.String(); !strings.Contains(overheard, Path) || strings.Contains(overheard, "patient") {
		t.Errorf("its port was sent %q", overheard)
	}

	stranger := &Set{}
	stranger.identity, err = newIdentity(secret.NewKey())
	h.must(err)
	if _, err := stranger.dial(t.Context(), b.id, b.server.URL, "h2"); err == nil {
		t.Error("it trusted a replica with another key")
	}
	stranger.identity.VerifyConnection = nil
	conn, err := stranger.dial(t.Context(), b.id, b.server.URL, "h2") // in TLS 1.3 a client hears of its refusal afterwards
	h.must(err)
	defer conn.Close()
	if _, err := conn.Read(make([]byte, 1)); err == nil || !strings.Contains(err.Error(), "bad certificate") {
		t.Errorf("a stranger got %v", err)
	}
}

func TestWhatADeadReplicaLeftUnansweredIsAskedAgainUnlessItMustRunOnce(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.join()
	_, err := b.Claim(t.Context(), "subject")
	h.must(err)
	var asking sync.WaitGroup
	asking.Go(func() {
		if got, err := a.again.AtOwner(t.Context(), "subject", b.id); got != a.id {
			t.Errorf("what may be repeated got %q, %v", got, err)
		}
	})
	asking.Go(func() {
		if got, err := a.once.AtOwner(t.Context(), "subject", b.id); !errors.Is(err, errMayHaveRun) {
			t.Errorf("what must run once got %q, %v", got, err)
		}
	})
	mcptest.Eventually(t, "both have arrived", func() bool { return b.hanging.Load() == 2 })
	b.server.Close()
	b.Close()
	asking.Wait()
}

func TestAWebSocketIsForwarded(t *testing.T) {
	h := newHouse(t)
	a, b := h.join(), h.join()
	_, err := b.Claim(t.Context(), "socket")
	h.must(err)
	socket, _, err := websocket.Dial(t.Context(), a.server.URL+"/socket", nil) //nolint:bodyclose // Dial closes it.
	h.must(err)
	defer socket.Close(websocket.StatusNormalClosure, "")
	h.must(socket.Write(t.Context(), websocket.MessageText, []byte("hello")))
	if _, text, err := socket.Read(t.Context()); string(text) != b.id+" hello" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestKeysFitTheirNotices(t *testing.T) {
	keys := slices.Repeat([]string{strings.Repeat("\x01", 400)}, 50)
	parts := fitted(keys)
	for _, part := range parts {
		if text, _ := json.Marshal(notice{"replica", "topic", part}); len(text) >= 8000 {
			t.Errorf("a notice has %d bytes", len(text))
		}
	}
	if !slices.Equal(slices.Concat(parts...), keys) {
		t.Error("keys were lost")
	}
}

type tapped struct {
	net.Listener
	to io.Writer
}

func (l tapped) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return tappedConn{conn, io.TeeReader(conn, l.to)}, err
}

type tappedConn struct {
	net.Conn
	tee io.Reader
}

func (c tappedConn) Read(p []byte) (int, error) { return c.tee.Read(p) }

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
