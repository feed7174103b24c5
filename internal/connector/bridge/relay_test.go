package bridge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate/internal/mcpwire"
)

func TestDataPassesUnchanged(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	const data = `{"z":7300000000000000123,"a":[1.10,"<Склад>"],"_meta":{"dev.toolgate/caller":{"agent":"a"}}}`
	got := r.do(http.MethodPost, "\uFEFF"+`{"jsonrpc":"2.0","id":9007199254740993,"method":"echo","params":`+data+"}\r\n").next()
	if want := `{"jsonrpc":"2.0","id":9007199254740993,"result":` + data + `}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	r.wantIn(r.call("unheard/of", "{}"), `"error":{"code":-32601,"message":"no","data":{"n":7300000000000000123}}`)
}

func TestClientsWithEqualIDsAreNeverConfused(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	sessions, calls := map[string]string{}, map[string]answer{}
	for _, label := range []string{"ann", "bob"} {
		sessions[label] = r.begin("", "initialize", "{}").Header.Get(mcpwire.HeaderSession)
		calls[label] = r.begin(sessions[label], "hold", `{"label":"`+label+`","_meta":{"progressToken":"k7"}}`)
		r.wantIn(calls[label].next(), `{"progressToken":"k7","progress":1,"message":"`+label+`"}`)
	}

	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	r.do(http.MethodPost, cancel)
	r.do(http.MethodPost, cancel, mcpwire.HeaderSession, sessions["ann"])
	r.awaitLog("cancelled ann")
	if late := calls["ann"].next(); late != "" {
		t.Errorf("a cancelled call got %s", late)
	}
	r.wantIn(r.call("release", "{}"), `"result":1`)
	r.wantIn(calls["bob"].next(), `"id":1,"result":{"label":"bob"}`)
}

func TestALostConnectionCancelsOnlyWhereNothingElseCan(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	for _, session := range []string{"some", ""} {
		call := r.begin(session, "hold", `{"label":"in [`+session+`]","_meta":{"progressToken":1}}`)
		call.next()
		r.must(call.Body.Close())
	}
	r.awaitLog("cancelled in []")
	r.wantIn(r.call("release", "{}"), `"result":1`)
}

func TestTheChildsOwnRequestsAreAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	r.wantIn(r.call("ask", `{"method":"ping"}`), `"result":{"result":{}}`)
	r.wantIn(r.call("ask", `{"method":"roots/list"}`), `"result":{"error":{"code":-32601`)
}

func TestPastTheLimitOnlyThatCallFails(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	bystander := r.begin("", "hold", `{"label":"bystander"}`)
	r.awaitLog("holding")
	r.wantIn(r.call("big", fmt.Sprintf(`{"size":%d}`, testMaxMessage)), `"id":1,"error"`, "--max-message")
	for _, size := range []int{70 << 10, 5 << 20} {
		r.wantIn(r.call("big", fmt.Sprintf(`{"size":%d}`, size)), `"`+strings.Repeat("x", size)+`"`)
	}
	r.wantIn(r.call("echo", `{"a":"`+strings.Repeat("x", testMaxMessage)+`"}`), "--max-message", `"unavailable"`)
	r.call("release", "{}")
	r.wantIn(bystander.next(), `"label":"bystander"`)
}

func TestNoiseIsLoggedAndSkipped(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	r.wantIn(r.call("noisy", "{}"), `"result":{}`)
	r.wantIn(r.call("cp1251", "{}"), "\"a\uFFFDz\"")
	r.awaitLog("not UTF-8")
	r.server.Reload() // the end of a child shows what was held back
	r.awaitLog("left out")
}

func TestASilentCallIsKeptAlive(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	call := r.begin("", "hold", `{"label":"slow"}`)
	r.wantIn(call.Header.Get("X-Accel-Buffering"), "no")
	want := strings.Repeat(":\n\n", 3)
	got := make([]byte, len(want))
	_, err := io.ReadFull(call.Body, got)
	r.must(err)
	r.wantIn(string(got), want)
	r.awaitLog("holding")
	r.call("release", "{}")
	r.wantIn(call.next(), `"label":"slow"`)
}

func TestAChildThatStopsReadingHangsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	r.begin("", "await", `{"file":"never"}`)
	r.awaitLog("awaiting")
	child, _ := r.server.Acquire(t.Context())
	defer child.Release()

	filler, _ := mcpwire.Decode([]byte(request("echo", `{"a":"`+strings.Repeat("x", 2<<20)+`"}`)))
	stuck, _ := child.Send(t.Context(), filler)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, unsent := child.Send(ctx, filler); unsent == nil || unsent.Verdict() != mcpwire.NotRun {
		t.Errorf("the request behind a stuck one got %v", unsent)
	}
	if _, err := stuck.Wait(ctx, nil); err == nil {
		t.Error("the stuck request was answered")
	}
}

func TestABatchIsAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t, "unruly", "")
	replies := r.do(http.MethodPost, `[`+request("echo", `{"n":1}`)+`,{"jsonrpc":"2.0","id":2,"method":"ping"},5]`)
	r.wantIn(replies.next()+replies.next()+replies.next(), `"id":1,"result":{"n":1}`, `"id":2,"result":{}`, `-32600`)
}
