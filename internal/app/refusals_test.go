package app_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate/internal/mcptest"
)

// refusing returns a desk whose server answers calls, and nothing else, with code while that is set.
func refusing(t *testing.T, code *atomic.Int32, grant string) *desk {
	t.Helper()
	t.Parallel()
	d := &desk{gateway: start(t), crm: mcptest.NewServer(t, mcptest.Options{Tools: echoes("book"), Intercept: quirks{
		"tools/call": func(x *mcptest.Exchange) {
			if refusal := code.Load(); refusal != 0 {
				x.Writer.WriteHeader(int(refusal))
			} else {
				x.Serve()
			}
		},
	}.intercept})}
	d.apply("servers: {crm: {url: %q}}", d.crm.URL)
	d.permit("0s", "crm/book: "+grant)
	return d
}

func TestARefusalOfCallsIsShownUntilACallSucceeds(t *testing.T) {
	var code atomic.Int32
	d := refusing(t, &code, "allow")
	for refusal, want := range map[int32][2]string{
		http.StatusUnauthorized:    {"unavailable", "admin must fix"},
		http.StatusForbidden:       {"unavailable", "admin must fix"},
		http.StatusTooManyRequests: {"limited", "too many requests"},
	} {
		words := http.StatusText(int(refusal))
		code.Store(refusal)
		d.call("crm__book", "{}", "Idempotency-Key", words).want(t, want[0], want[1], "did not run")
		contains(t, d.manage("POST /servers/crm/check", "").Body, `"ok":true`)
		contains(t, strings.Join(d.server("crm").Warnings, "\n"), "crm refuses calls", words)

		code.Store(0)
		d.call("crm__book", "{}", "Idempotency-Key", words).want(t, "ok")
		equal(t, "the warnings", d.server("crm").Warnings, nil)
	}
}

func TestAServerThatIsOfflineForItsCredentialIsSaidToRefuse(t *testing.T) {
	t.Parallel()
	var sick atomic.Bool
	g := startWith(t, "", servers{"crm": ailing(t, &sick, status(http.StatusUnauthorized))})
	sick.Store(true)
	g.manage("POST /servers/crm/check", "")
	g.awaitStatus("crm", "offline")
	g.call("crm__find", "{}").want(t, "unavailable", "admin must fix")
}

func TestAnApprovedCallWaitsForABusyServer(t *testing.T) {
	var code atomic.Int32
	d := refusing(t, &code, "confirm")
	code.Store(http.StatusTooManyRequests)
	id := d.ask("{}")
	d.manage("POST /approvals/"+id+"/approve?wait=0", "")
	mcptest.Eventually(t, "the call is refused", func() bool { return len(d.server("crm").Warnings) > 0 })
	code.Store(0)
	d.outcomeOf(id).want(t, "ok")
}

func TestAWrongRequestIsToldWhatIsRight(t *testing.T) {
	t.Parallel()
	g := startWith(t, "", servers{"crm": offering(t, echoes("find")...)})
	wrongMethod := g.rest(agentKey, "GET /tools/crm__find", "")
	refused(t, wrongMethod.Reply, http.StatusMethodNotAllowed, "wrong_method")
	equal(t, "Allow", wrongMethod.Header.Get("Allow"), "POST")
	refused(t, g.rest(agentKey, "GET /tools?node=greeting", "").Reply, http.StatusUnprocessableEntity, "node")
	refused(t, g.rest(adminKey, "POST /calls", `{"tool":"crm/fnd"}`).Reply, http.StatusNotFound, "did you mean")

	const broken = `{,}`
	for _, reply := range []mcptest.Reply{
		g.call("crm__find", broken).Reply, g.call("crm__find", "{}", withContext, broken).Reply, g.rest(adminKey, "POST /apply", broken).Reply,
		g.rest(agentKey, "POST /conversations", broken).Reply, g.connect(legacy).Send(http.MethodPost, broken).Finish(),
	} {
		contains(t, reply.Body, "invalid character")
		lacks(t, reply.Body, "jsontext")
	}
}
