package bridge

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func resultOf(reply string) string { return string(rawjson.Members([]byte(reply)).Get("result")) }

func TestADeathFailsCallsAtOnceAndTheNextOneWorks(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	notices := r.do(http.MethodGet, "")
	bystander := r.begin("", "hold", `{"label":"bystander"}`)
	r.awaitLog("holding")

	for _, reply := range []string{r.call("die", "{}"), bystander.next()} {
		r.wantIn(reply, "exited with code 3", `"status":"unknown"`)
		if strings.Contains(reply, "hunter2") {
			t.Errorf("stderr left the connector: %s", reply)
		}
	}
	r.wantIn(r.call("echo", `{"n":1}`), `"result":{"n":1}`)
	r.wantIn(notices.next(), mcpwire.MethodToolsChanged)
	r.awaitLog("hunter2")
}

func TestAChildThatCannotStartIsUnavailableUntilItCan(t *testing.T) {
	t.Parallel()
	r := newRig(t, "broken", "")
	notices := r.do(http.MethodGet, "")
	for _, method := range []string{"initialize", "ping", "tools/call"} {
		r.wantIn(r.call(method, "{}"), "exited with code 2", `"status":"unavailable"`)
	}
	r.kind.Store("unruly")
	r.wantIn(notices.next(), mcpwire.MethodToolsChanged)
	r.wantIn(r.call("ping", "{}"), `"result":{}`)
}

func TestAReloadLetsCallsFinishOnTheOldChild(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	old, notices := resultOf(r.call("pid", "{}")), r.do(http.MethodGet, "")
	file := filepath.Join(t.TempDir(), "go")
	inFlight := r.begin("", "await", `{"file":`+string(rawjson.Quote(file))+`}`)
	r.awaitLog("awaiting")

	r.server.Reload()
	r.wantIn(notices.next(), mcpwire.MethodToolsChanged)
	if now := resultOf(r.call("pid", "{}")); now == old || now == "" {
		t.Errorf("after the reload %q answers, and before it %s", now, old)
	}
	r.must(os.WriteFile(file, nil, 0o600))
	r.wantIn(inFlight.next(), old)
	r.awaitLog("leaving " + old)
}

func TestAFailedReloadKeepsTheOldChild(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	old := r.call("pid", "{}")
	r.kind.Store("broken")
	r.server.Reload()
	r.awaitLog("the old one goes on")
	r.wantIn(r.call("pid", "{}"), old)
}

func TestARequestWaitsForAStartAndAReloadEndsOneThatHangs(t *testing.T) {
	t.Parallel()
	r := newRig(t, "mute", "")
	r.awaitLog("mute")
	waiting := r.begin("", "echo", `{"n":1}`)
	r.kind.Store("unruly")
	r.server.Reload()
	r.wantIn(waiting.next(), `"result":{"n":1}`)
}

func TestAReloadThatHangsHoldsUpNoCall(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	old := r.call("pid", "{}")
	r.kind.Store("mute")
	r.server.Reload()
	r.awaitLog("mute")
	r.wantIn(r.call("pid", "{}"), old)
}

const testStallLimit = time.Second

func TestAHungChildIsRestartedThoughCallsKeepComing(t *testing.T) {
	t.Parallel()
	r := newWatchedRig(t, "unruly", "", testStallLimit)
	old := resultOf(r.call("pid", "{}"))
	hanging := r.begin("", "await", `{"file":"never"}`)
	r.awaitLog("awaiting")
	_, err := io.ReadFull(hanging.Body, make([]byte, 20*len(":\n\n"))) // keep-alives, until long after the probes
	r.must(err)
	later := r.begin("", "echo", "{}")
	r.must(hanging.Body.Close())

	r.wantIn(later.next(), "answered nothing for 1s", `"status":"unknown"`)
	r.awaitLog("the server hangs")
	if now := resultOf(r.call("pid", "{}")); now == old || now == "" {
		t.Errorf("after the hang %q answers, and before it %s", now, old)
	}
}

func TestABusyChildIsLeftAloneWhileItsCallerWaits(t *testing.T) {
	t.Parallel()
	r := newWatchedRig(t, "unruly", "", testStallLimit)
	old := resultOf(r.call("pid", "{}"))
	file := filepath.Join(t.TempDir(), "go")
	busy := r.begin("", "await", `{"file":`+string(rawjson.Quote(file))+`}`)
	_, err := io.ReadFull(busy.Body, make([]byte, 40*len(":\n\n"))) // keep-alives for twice the limit
	r.must(err)
	r.must(os.WriteFile(file, nil, 0o600))
	r.wantIn(busy.next(), old)
	r.wantIn(r.call("pid", "{}"), old)
}

func TestAChildThatIgnoresPingIsAskedForItsTools(t *testing.T) {
	t.Parallel()
	r := newWatchedRig(t, "unruly", "", testStallLimit)
	r.call("deaf", "{}")
	r.begin("", "ping", "{}")
	r.awaitLog("probed with tools/list\nprobed with ping") // its answer began the count anew
}
