package e2e

import (
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"toolgate/internal/admin"
	"toolgate/internal/tool"
)

var soakFor = flag.Duration("soak", 0, "how long to go on with faults, after one of each")

// A soak is a gateway under load, with east on a connector and west over HTTP. Each has a link that can be broken.
type soak struct {
	t                 *testing.T
	gateway           *gateway
	east, west        project
	eastLink          *relay
	westLink          *relay
	token             string
	westAddress       string
	connector, server *process

	reception agent
	callers   []manner
	hangUps   []func()
	load      *load
}

// guest is the caller whose rights come and go.
const guest = 0

func TestPromisesHoldUnderEveryFault(t *testing.T) {
	t.Parallel()
	s := startSoak(t)
	// The connector's own end comes first in the list, and the gateway's last.
	faults := []func(){s.killConnector, s.killTools, s.killServer, s.cutLinks, s.stallLinks, s.denyGuest, s.stopGateway, s.killGateway}
	for _, fault := range faults {
		s.suffer(fault)
	}
	if *soakFor > 0 {
		onlyOnSQLite(t, "its pool of connections would count as a leak")
		random := rand.New(rand.NewPCG(*crashSeed, 0))
		s.sufferFor(*soakFor/3, random, faults)
		// A leak shows only in a process that lives on. So young ones, which have met each fault once, are the measure.
		s.stopGateway()
		mild := faults[:len(faults)-2]
		for _, fault := range mild {
			s.suffer(fault)
		}
		young := s.retire()
		s.sufferFor(*soakFor/3, random, mild)
		s.sufferFor(*soakFor/3, random, mild[1:])
		for name, old := range s.retire() {
			old.isLike(t, name, young[name])
		}
	}
	s.load.stop()
	eventually(t, "no call is under way", func() bool { return len(s.gateway.log("status=approved"))+len(s.gateway.log("status=running")) == 0 })
	s.load.audit(s.gateway)
}

func startSoak(t *testing.T) *soak {
	t.Helper()
	g := startGateway(t)
	g.setLimits(object{
		"call_timeout": "3s", "tunnel_ping": "1s", "tunnel_ping_timeout": "2s", "probe_offline": "200ms", "probe_timeout": "2s", "session_idle": "1s",
		"probe_online": "1d", "catalog_refresh": "1d", // or a gateway at rest might hold the connection of one
	})
	s := &soak{t: t, gateway: g, east: newProject(t), west: newProject(t), token: g.addTunnel("east"), westAddress: freeAddress(t)}
	s.eastLink, s.westLink = startRelay(t, g.url), startRelay(t, s.westAddress)
	s.startConnector()
	s.startServer()
	g.addServer("west", object{"url": s.westLink.url + "/mcp"})
	g.awaitStatus("east", admin.Online)
	g.awaitStatus("west", admin.Online)

	s.reception = g.addAgent("reception", "east/*", "west/*")
	trainee := g.addAgent("trainee")
	g.manage("PUT /agents/trainee", object{"hold": "0s", "grants": object{"east/*": "confirm", "west/*": "confirm"}}, nil)
	s.callers = []manner{
		guest: overREST(g.addAgent("guest", "east/*", "west/*")),
		overREST(s.reception), inConversations(s.reception), insisting(s.reception), decided(trainee),
	}
	for _, revision := range []string{legacy, modern} {
		caller, hangUp := overMCP(s.reception, revision)
		s.callers, s.hangUps = append(s.callers, caller), append(s.hangUps, hangUp)
	}
	s.load = startLoad(t, s.east, s.west, s.callers...)
	return s
}

// startConnector sets GOGC, so that little of the connector's memory is garbage.
func (s *soak) startConnector() {
	s.connector = project{s.east.with("GOGC=100")}.connect(s.eastLink.url, s.token)
}

func (s *soak) startServer() {
	s.server = s.west.start("mcp", "--tools", "tools.ts", "--transport", "http", "--listen", s.westAddress)
	s.server.await("msg=listening")
}

// suffer returns once both servers have come back from a fault, with nobody's help.
func (s *soak) suffer(fault func()) {
	fault()
	s.reception.recovers("east__whoami", nil)
	s.reception.recovers("west__whoami", nil)
	s.load.advance()
}

func (s *soak) sufferFor(d time.Duration, random *rand.Rand, faults []func()) {
	n := 0
	for end := time.Now().Add(d); time.Now().Before(end); n++ {
		time.Sleep(time.Duration(random.Int64N(int64(2 * time.Second))))
		s.suffer(faults[random.IntN(len(faults))])
	}
	s.t.Logf("%d faults of %d kinds in %v", n, len(faults), d)
}

func (s *soak) killConnector() {
	s.connector.kill()
	s.startConnector()
}

// killTools leaves it to the connector to start them again.
func (s *soak) killTools() { check(s.t, syscall.Kill(s.east.pid("tools.pid"), syscall.SIGKILL)) }

// killServer also expires every session that it had.
func (s *soak) killServer() {
	s.server.kill()
	s.startServer()
}

func (s *soak) cutLinks()   { s.breakLinks((*relay).cut) }
func (s *soak) stallLinks() { s.breakLinks((*relay).freeze) }

func (s *soak) breakLinks(breakOne func(*relay)) {
	breakOne(s.eastLink)
	breakOne(s.westLink)
	s.gateway.awaitStatus("east", admin.Offline)
	s.eastLink.mend()
	s.westLink.mend()
}

func (s *soak) denyGuest() {
	grant := func(right string) {
		s.gateway.manage("PUT /agents/guest", object{"grants": object{"east/*": right, "west/*": right}}, nil)
	}
	grant("deny")
	since := time.Now()
	s.load.advance()
	denied := s.load.matching(func(c loadCall) bool { return c.Caller == guest && c.Began.After(since) })
	grant("allow")
	if len(denied) == 0 {
		s.t.Error("the guest made no call without its right")
	}
	for _, c := range denied {
		equal(s.t, "a call without its right", c.Status, tool.Denied)
	}
}

func (s *soak) stopGateway() {
	s.gateway.stop()
	s.gateway.start()
}

func (s *soak) killGateway() {
	s.gateway.kill()
	s.gateway.start()
}

// A footprint is what a process holds at rest.
type footprint struct {
	goroutines  map[string]int // by the outermost function of ours, or else by the one that started them
	descriptors int
	// The gateway's memory is its heap just after a collection. The connector has no metrics, so its
	// memory is all that is resident and no file, and needs more slack.
	memoryMiB, slackMiB float64
}

func (f footprint) String() string {
	count := 0
	for _, n := range f.goroutines {
		count += n
	}
	return fmt.Sprintf("%d goroutines, %d descriptors, %.1f MiB", count, f.descriptors, f.memoryMiB)
}

func (f footprint) isLike(t *testing.T, name string, young footprint) {
	t.Logf("the %s at rest: %v when young, and %v when old", name, young, f)
	if diff := cmp.Diff(young.goroutines, f.goroutines); diff != "" {
		t.Errorf("the %s has other goroutines (-young +old):\n%s", name, diff)
	}
	if f.descriptors != young.descriptors || f.memoryMiB > young.memoryMiB+f.slackMiB {
		t.Errorf("the %s has kept something", name)
	}
}

// retire returns what the gateway and the connector hold once their sessions and connections have idled out. New ones then take the load.
func (s *soak) retire() map[string]footprint {
	s.load.stop()
	for _, hangUp := range s.hangUps {
		hangUp()
	}
	time.Sleep(5 * time.Second)
	// Go collects an idle process's garbage only every two minutes. Scrapes make enough of it to have that done now.
	gateway := footprint{memoryMiB: math.Inf(1), slackMiB: 2}
	for collections := s.gauge("go_gc_duration_seconds_count"); s.gauge("go_gc_duration_seconds_count") < collections+3; {
		gateway.memoryMiB = min(gateway.memoryMiB, s.gauge("go_memstats_heap_alloc_bytes")/mib)
	}
	time.Sleep(5 * time.Second)
	connector := footprint{memoryMiB: float64(s.connector.status("RssAnon")) / kib, slackMiB: 4}
	gateway.descriptors, connector.descriptors = s.descriptors(s.gateway.process), s.descriptors(s.connector)

	s.eastLink.freeze() // so that neither sees the other go
	gateway.goroutines, connector.goroutines = s.gateway.quit(), s.connector.quit()
	s.eastLink.mend()
	s.gateway.start()
	s.startConnector()
	s.load.resume(s.callers)
	return map[string]footprint{"gateway": gateway, "connector": connector}
}

// quit ends the process, and counts the goroutines of its last words, without the runtime's.
// The metrics cannot tell as much, since a scrape counts a few of its own, and not always as many.
func (p *process) quit() map[string]int {
	check(p.t, p.cmd.Process.Signal(syscall.SIGQUIT))
	p.exits(2)
	goroutines := map[string]int{}
	creator, ours := regexp.MustCompile(`(?m)^created by (\S+)`), regexp.MustCompile(`(?m)^(toolgate/.*)\(`)
	for stack := range strings.SplitSeq(p.stderr.String(), "\n\n") {
		if names := append(creator.FindAllStringSubmatch(stack, 1), ours.FindAllStringSubmatch(stack, -1)...); names != nil && !strings.HasPrefix(names[0][1], "runtime.") {
			goroutines[names[len(names)-1][1]]++
		}
	}
	if len(goroutines) == 0 {
		p.t.Fatalf("%s has printed no goroutines", p)
	}
	return goroutines
}

// descriptors leaves out the database's files, which its pool opens as it grows to its fixed size.
func (s *soak) descriptors(p *process) (count int) {
	open, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.cmd.Process.Pid))
	check(s.t, err)
	for _, descriptor := range open {
		if target, err := os.Readlink(descriptor); err == nil && !strings.HasPrefix(target, filepath.Join(s.gateway.data, "toolgate.db")) {
			count++
		}
	}
	return count
}

func (s *soak) gauge(name string) float64 {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.gateway.url+"/metrics", nil)
	check(s.t, err)
	request.Header.Set("Authorization", "Bearer "+adminKey)
	response, err := s.gateway.client.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	check(s.t, err)
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindSubmatch(page)[1]), 64)
	check(s.t, err)
	return value
}
