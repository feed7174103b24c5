package mcpserve

import (
	"net/http"
	"testing"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func TestACancellationFindsItsErrandInAnySpellingAndNoOther(t *testing.T) {
	var errands Errands
	cancelled := 0
	replaced := errands.Begin(ErrandOf("s", []byte(`"1"`)), func() { t.Error("a replaced errand was cancelled") })
	done := errands.Begin(ErrandOf("s", []byte(`"1"`)), func() { cancelled++ })
	replaced()
	errands.Cancel(ErrandOf("other", []byte(`"1"`)))
	errands.Cancel(ErrandOf("s", []byte(`1`)))
	if cancelled != 0 {
		t.Error("another errand's cancellation reached it")
	}
	errands.Cancel(ErrandOf("s", []byte(`"\u0031"`)))
	done()
	errands.Cancel(ErrandOf("s", []byte(`"1"`)))
	if cancelled != 1 {
		t.Errorf("cancelled %d times, want 1", cancelled)
	}
}

func TestEveryValueOfAHeaderMustAgreeWithTheBody(t *testing.T) {
	m := mcpwire.Message{Method: "resources/read", Params: rawjson.Members([]byte(
		`{"uri":"a","_meta":{"` + mcpwire.MetaRevision + `":"2026-07-28","` + mcpwire.MetaCapabilities + `":{}}}`))}
	good := http.Header{mcpwire.HeaderRevision: {"2026-07-28"}, mcpwire.HeaderMethod: {m.Method}, mcpwire.HeaderName: {"a"}}
	if e := CheckModern(good, m); e != nil {
		t.Fatal(e)
	}
	for name := range good {
		missing, repeated := good.Clone(), good.Clone()
		missing.Del(name)
		repeated.Add(name, "other")
		for _, header := range []http.Header{missing, repeated} {
			if e := CheckModern(header, m); e == nil || e.Code != mcpwire.CodeHeaderMismatch {
				t.Errorf("%v gave %v", header, e)
			}
		}
	}
}
