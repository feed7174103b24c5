package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"toolgate/internal/admin"
	"toolgate/internal/mcptest"
	"toolgate/internal/mcpwire"
	"toolgate/internal/store/storetest"
	"toolgate/internal/tool"
)

// noticing is how long after a kill a request may still be written to the dead process's socket.
const noticing = 100 * time.Millisecond

func TestPromiseReplicasOutlastARollingRestartAKillAndTheirDatabase(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	load := f.startLoad()

	t.Log("A rolling restart fails no call, not even one that outlasts its replica's hand-over.")
	for i, replica := range f.replicas {
		id := fmt.Sprint("restart-", i)
		held := f.through(replica).begin("east__hold", object{"id": id})
		f.east.awaitEntry("ran " + id)
		replica.terminate()
		eventually(t, "the replica takes no more connections", func() bool { return readiness(replica) == "" })
		f.east.release(id)
		held(tool.OK)
		replica.exits(0)
		lacks(t, "the replica's log", replica.output(), "could not hold off")
		replica.start()
		load.advance()
	}
	equal(t, "the calls that failed", load.failures(), nil)
	for _, connector := range f.connectors {
		contains(t, connector.output(), "dialling another")
		lacks(t, "a connector's log", connector.output(), "lost the gateway")
	}

	t.Log("A kill affects only the calls in flight on its replica.")
	victim := f.replicaOf("east")
	others := slices.DeleteFunc(slices.Clone(f.replicas), func(r *gateway) bool { return r == victim })
	relayed := f.through(others[0]).begin("east__hold", object{"id": "relayed"})
	go f.through(victim).try("east__hold", object{"id": "own"}) //nolint:errcheck // its connection dies
	f.east.awaitEntry("ran relayed")
	f.east.awaitEntry("ran own")
	victim.kill()
	killed := time.Now()
	f.through(others[1]).call("east__book", object{"id": "first-after"}, tool.OK)
	relayed(tool.Unknown)
	load.advance()
	for _, failure := range load.failures() {
		if failure.Began.After(killed.Add(noticing)) || failure.Status != tool.Unknown {
			t.Errorf("the kill at %v failed %+v", killed, failure)
		}
	}
	eventually(t, "no call is left running", func() bool {
		return !slices.ContainsFunc(others[0].log("status=running"), func(c admin.Call) bool { return c.StartedAt.Before(killed) })
	})
	victim.start()

	t.Log("While PostgreSQL is away calls are refused unsent, and then service returns by itself.")
	f.postgres.Stop(t)
	for i, replica := range f.replicas {
		eventually(t, "/readyz tells of the database", func() bool { return strings.Contains(readiness(replica), "503 The gateway's database is away") })
		refusal := f.through(replica).call("west__book", object{"id": fmt.Sprint("away-", i)}, tool.Unavailable)
		contains(t, refusal.Text, "did not run", "database is away")
	}
	f.postgres.Start(t)
	for _, replica := range f.replicas {
		eventually(t, "the replica is ready", func() bool { return readiness(replica) == "200 ready" })
	}
	healed := time.Now()
	load.advance()
	load.stop()
	for _, failure := range load.failures() {
		if failure.Began.After(healed) {
			t.Errorf("after PostgreSQL was back: %+v", failure)
		}
	}

	equal(t, "runs of the refused calls", strings.Count(f.west.read("journal"), "away-"), 0)
	equal(t, "runs of the calls that the kill cut off", []int{f.east.times("ran own"), f.east.times("ran relayed")}, []int{1, 1})
	load.audit(f.replicas[0])
}

func TestACallWhoseHandshakeAKillCutsOffTakesAnotherLink(t *testing.T) {
	t.Parallel()
	onlyOnSQLite(t, "it has a PostgreSQL of its own in the other run")
	var handshakes atomic.Int32
	lab := mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "assay"}}, Intercept: func(x *mcptest.Exchange) bool {
		if x.Method != mcpwire.MethodInitialize || x.HTTP.Header.Get("Toolgate-Call-Id") == "" {
			return false
		}
		switch handshakes.Add(1) {
		case 1: // is cut off before its reply begins
		case 2: // and this in the middle of it
			x.Send(`{"jsonrpc":"2.0","id":"midway","method":"ping"}`)
		default:
			return false
		}
		x.Stall()
		return true
	}})
	shared := replicasOn(t, storetest.OwnPostgres(t))
	survivor, victim := startGatewayAsIs(newMachine(t).with(shared...)), startGatewayAsIs(newMachine(t).with(shared...))
	token := survivor.addTunnel("lab")
	for i, replica := range []*gateway{survivor, victim} { // new sessions take the newest link
		newMachine(t).dialling(replica.url, token).start("tunnel", "--to", lab.URL)
		eventually(t, "the connector is known", func() bool { return len(survivor.server("lab").Connectors) == i+1 })
	}
	survivor.awaitStatus("lab", admin.Online)
	desk := survivor.addAgent("desk", "lab/*")

	first, second := desk.in("first").begin("lab__assay", nil), desk.in("second").begin("lab__assay", nil)
	eventually(t, "both handshakes are under way", func() bool {
		return slices.ContainsFunc(lab.Received(""), func(r mcptest.Request) bool { return string(r.ID) == `"midway"` })
	})
	victim.kill()
	first(tool.OK)
	second(tool.OK)
	equal(t, "the calls that the server got", len(lab.Calls()), 2)
}

func TestPromiseAReplicaWithoutALeaseRunsNothing(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	frozen, other := f.replicaOf("east"), f.replicas[0]
	if other == frozen {
		other = f.replicas[1]
	}
	f.through(frozen).in("visit").call("west__whoami", nil, tool.OK)
	check(t, frozen.cmd.Process.Signal(syscall.SIGSTOP))
	t.Cleanup(func() { _ = frozen.cmd.Process.Signal(syscall.SIGCONT) })

	t.Log("A change waits out the lease of a replica that has frozen.")
	other.manage("PATCH /agents/reception/grants", object{"tool": "west/whoami", "right": "deny"}, nil)
	var leased admin.Page[admin.Replica]
	other.manage("GET /replicas", nil, &leased)
	equal(t, "replicas with a lease", len(leased.Items), 2)

	t.Log("The request that it finds on waking is later than that change.")
	asked := make(chan string, 1)
	go func() {
		answer, err := f.through(frozen).try("west__whoami", nil)
		asked <- fmt.Sprint(answer.Status, err)
	}()
	eventually(t, "its conversation has moved", func() bool {
		return other.send(f.agent.key, "GET /conversations/visit", nil, nil) == nil
	})
	check(t, frozen.cmd.Process.Signal(syscall.SIGCONT))
	if answer := receive(t, "its answer", asked); !strings.HasPrefix(answer, "unavailable") && !strings.Contains(answer, "Unknown tool") {
		t.Errorf("it answered %s", answer)
	}

	t.Log("It rejoins by itself, with its connector.")
	f.through(frozen).recovers("east__whoami", nil)
	f.through(other).recovers("east__whoami", nil)
}

func TestNoticesExpiryAndProbesOutlastAKillOfTheLeader(t *testing.T) {
	t.Parallel()
	onlyOnSQLite(t, "it has a PostgreSQL of its own in the other run")
	shared := replicasOn(t, storetest.OwnPostgres(t))
	leader := startGatewayAsIs(newMachine(t).with(shared...))
	var notices transcript
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&notices, r.Body) }))
	t.Cleanup(hook.Close)
	leader.manage("PUT /notify", object{"webhooks": []object{{"url": hook.URL, "secret": "secret-of-the-webhook"}}}, nil)
	leader.setLimits(object{"approval_timeout": "4s", "probe_online": "200ms"})
	// Servers are shared out by lot, so with this many the leader is all but sure to probe one.
	servers := strings.Fields("a b c d e f g h")
	crm := mcptest.NewServer(t, mcptest.Options{Tools: []mcptest.Tool{{Name: "erase"}}})
	for _, name := range servers {
		leader.addServer(name, object{"url": crm.URL})
	}
	desk := leader.addConfirmedAgent("desk", "a/erase", "0s")
	survivor := startGatewayAsIs(newMachine(t).with(shared...))
	var replicas admin.Page[admin.Replica]
	survivor.manage("GET /replicas", nil, &replicas)
	equal(t, "whether the first leads", slices.ContainsFunc(replicas.Items, func(r admin.Replica) bool { return r.Leads && r.Advertise == leader.url }), true)

	before := desk.call("a__erase", object{"id": 1}, tool.Pending)
	leader.kill()
	desk.gateway = survivor
	after := desk.call("a__erase", object{"id": 2}, tool.Pending)
	eventually(t, "the later call is announced", func() bool { return strings.Contains(notices.String(), after.CallID) })
	crm.Close()
	for _, name := range servers {
		survivor.awaitStatus(name, admin.Offline)
	}
	eventually(t, "the earlier call expires", func() bool { return survivor.logged("id="+before.CallID).Status == tool.Expired })
}

func TestAnOpenPageOutlastsTheDatabase(t *testing.T) {
	t.Parallel()
	onlyOnSQLite(t, "it has a PostgreSQL of its own in the other run")
	postgres := storetest.OwnPostgres(t)
	g := startGatewayAsIs(newMachine(t).with(replicasOn(t, postgres)...))
	g.addTunnel("east")
	b := g.openAs("owner")
	b.visit("/tools")
	stayed := b.stays()
	for _, path := range []string{"/tools", "/live"} {
		b.complaints.excuse(g.url+path, http.StatusServiceUnavailable)
	}

	postgres.Stop(t)
	_, err := evaluate[bool](b, `document.dispatchEvent(new Event("visibilitychange"))`) // the owner comes back to the tab
	check(t, err)
	b.sees("The gateway is not answering", "east")
	if *screenshots != "" {
		b.photograph("database-away", "en")
	}
	postgres.Start(t)
	eventually(t, "the gateway is ready", func() bool { return readiness(g) == "200 ready" })
	g.addTunnel("west")
	b.sees("east", "west")
	lacks(t, "the page", b.text(), "The gateway is not answering")
	stayed()
}

// readiness returns the status and the text of /readyz, or "" if it does not answer.
func readiness(g *gateway) string {
	request, _ := http.NewRequestWithContext(g.t.Context(), http.MethodGet, g.url+"/readyz", nil)
	response, err := g.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(text)))
}
