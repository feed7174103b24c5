package mcpwire_test

import (
	"strings"
	"testing"

	"toolgate/internal/mcpwire"
	"toolgate/internal/rawjson"
)

func TestMessagesAreRelayedExactlyOnOneLine(t *testing.T) {
	for _, c := range []struct {
		in                string
		request, response bool
	}{
		{`{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"n":1.10,"new":{}}}`, true, false},
		{`{"jsonrpc":"2.0","id":0,"method":"ping","params":{}}`, true, false},
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}`, false, false},
		{"{\"jsonrpc\":\"2.0\",\"id\":\"\",\"result\":{\r\n\"text\":\"a\\nb\"}}", false, true},
		{`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no","data":[1e999]}}`, false, true},
	} {
		data := []byte(c.in)
		m, err := mcpwire.Decode(data)
		if err != nil || m.IsRequest() != c.request || m.IsResponse() != c.response {
			t.Fatalf("%s: got %+v, %v", c.in, m, err)
		}
		if got := m.Encode(); string(got) != strings.ReplaceAll(c.in, "\r\n", "  ") || string(data) != c.in {
			t.Errorf("%s became %s", c.in, got)
		}
	}
}

func TestServersAreReadTolerantly(t *testing.T) {
	m, err := mcpwire.Decode([]byte(`{"id":1,"error":null,"result":{"a":"\ud800","a":2}}`))
	if err != nil || m.Error != nil || m.Result == nil {
		t.Errorf("got %+v, %v", m, err)
	}
	for _, in := range []string{`{"status":"ok"}`, `<html>`, `[]`} {
		if _, err := mcpwire.Decode([]byte(in)); err == nil {
			t.Errorf("%s was taken for a message", in)
		}
	}
}

func TestOnlyAResponseNestedTooDeepBecomesAnErrorWithItsID(t *testing.T) {
	// The message itself is the first level.
	within := func(frame string, depth int) []byte {
		return []byte(strings.Replace(frame, "…", strings.Repeat("[", depth-1)+`"]\"}"`+strings.Repeat("]", depth-1), 1))
	}
	for _, frame := range []string{`{"id":7,"result":…}`, `{"result":…,"id":7}`} {
		if m, err := mcpwire.Decode(within(frame, rawjson.MaxDepth)); err != nil || m.Error != nil {
			t.Errorf("%s at the limit: %v, %v", frame, m.Error, err)
		}
		m, err := mcpwire.Decode(within(frame, rawjson.MaxDepth+1))
		if err != nil || string(m.ID) != "7" || m.Error == nil || m.Error.Verdict() != mcpwire.Lost || !strings.Contains(m.Error.Message, "limit of 10000 levels") {
			t.Errorf("%s past the limit: id %s, %v, %v", frame, m.ID, m.Error, err)
		}
	}
	for _, frame := range []string{`{"id":7,"method":"roots/list","params":…}`, `{"id":7,"log":…}`, `{"id":7,"result":…`} {
		if m, err := mcpwire.Decode(within(frame, rawjson.MaxDepth+1)); err == nil {
			t.Errorf("%s was read as %s", frame, m.Encode())
		}
	}
}

func TestBadRequestGetsTheProtocolsErrorAndItsID(t *testing.T) {
	for _, c := range []struct {
		in   string
		code int
		id   string
	}{
		{`{"jsonrpc":`, mcpwire.CodeParse, ""},
		{`{"jsonrpc":"2.0","id":1,"method":"a","method":"b"}`, mcpwire.CodeParse, ""},
		{`{"jsonrpc":"2.0","id":1,"method":"a","params":{"a":[[[]]]}}`, mcpwire.CodeParse, ""},
		{`[]`, mcpwire.CodeInvalidRequest, ""},
		{`{"jsonrpc":"2.0","id":null,"method":"a"}`, mcpwire.CodeInvalidRequest, ""},
		{`{"jsonrpc":"2.0","id":1.5,"method":"a"}`, mcpwire.CodeInvalidRequest, ""},
		{`{"jsonrpc":"2.0","id":{},"method":5}`, mcpwire.CodeInvalidRequest, ""},
		{`{"jsonrpc":"1.0","id":"x","method":"a"}`, mcpwire.CodeInvalidRequest, `"x"`},
		{`{"jsonrpc":"2.0","id":1,"method":5}`, mcpwire.CodeInvalidRequest, "1"},
		{`{"jsonrpc":"2.0","id":1,"method":"a","params":[]}`, mcpwire.CodeInvalidRequest, "1"},
	} {
		if m, err := mcpwire.DecodeStrict([]byte(c.in), 4); err == nil || err.Code != c.code || string(m.ID) != c.id {
			t.Errorf("%s: got the id %s and %v, want %s and %d", c.in, m.ID, err, c.id, c.code)
		}
	}
	if m, err := mcpwire.DecodeStrict([]byte(`{"jsonrpc":"2.0","id":-1,"method":"a","params":null}`), 4); err != nil || !m.IsRequest() {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestVerdictSurvivesTheWire(t *testing.T) {
	for want, e := range map[mcpwire.Verdict]*mcpwire.Error{
		mcpwire.NotRun: mcpwire.NotRun.Errorf("starting"),
		mcpwire.Lost:   mcpwire.Lost.Errorf("died"),
		"":             mcpwire.Errorf(mcpwire.CodeInternal, "other"),
	} {
		m, err := mcpwire.Decode(mcpwire.Message{ID: rawjson.Int(1), Error: e}.Encode())
		if err != nil || m.Error.Verdict() != want || m.Error.Error() != e.Error() {
			t.Errorf("got %+v, %v; want %q", m.Error, err, want)
		}
	}
}

func TestAnyTextCrossesAHeader(t *testing.T) {
	for text, plain := range map[string]bool{
		"free_slots": true, "a b": true, "": true,
		"Склад": false, " padded": false, "a\r\nX-Injected: 1": false, "=?base64?YQ==?=": false,
	} {
		value := mcpwire.EncodeHeader(text)
		if got, ok := mcpwire.DecodeHeader(value); !ok || got != text || (value == text) != plain || strings.ContainsAny(value, "\r\n") {
			t.Errorf("%q went as %q and came back as %q", text, value, got)
		}
	}
	if _, ok := mcpwire.DecodeHeader("=?base64?!?="); ok {
		t.Error("broken base64 was accepted")
	}
}

func TestOnlyHopMetaIsHeldBack(t *testing.T) {
	params := rawjson.Members([]byte(`{"_meta":{"traceparent":"t","progressToken":1,"dev.toolgate/later":1},"name":"a"}`))
	params = mcpwire.WithMeta(params, mcpwire.MetaClientInfo, mcpwire.Implementation())
	meta := params.Object("_meta")
	if got := meta.WithoutFunc(mcpwire.IsHopMeta).JSON(); string(got) != `{"traceparent":"t"}` || meta.Object(mcpwire.MetaClientInfo).Text("name") != "toolgate" {
		t.Errorf("%s passes on %s", params.JSON(), got)
	}
}

func TestRevisionsKnowTheirEra(t *testing.T) {
	if mcpwire.Revisions()[0] != mcpwire.Newest || !mcpwire.Newest.Modern() || mcpwire.NewestLegacy.Modern() {
		t.Error("the newest revision comes first, and the newest legacy one has sessions")
	}
	if !mcpwire.March2025.Supported() || mcpwire.Revision("2024-11-05").Supported() {
		t.Error("support starts with 2025-03-26")
	}
}
