package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyTheEchoOfItsOwnCallCounts(t *testing.T) {
	const (
		plain  = "application/json"
		events = "text/event-stream"
		echo   = `{"id":1,"result":{"content":[{"text":"c0007-0000000001"}]}}`
	)
	for name, c := range map[string]struct{ kind, reply, want string }{
		"an echo":               {plain, echo, ""},
		"an echo after notices": {events, "data:\n\ndata: {\"method\":\"notice\"}\r\n\r\ndata: " + echo + "\n\n", ""},
		"another client's text": {plain, strings.Replace(echo, "c0007", "c0008", 1), "does not echo"},
		"another id":            {plain, strings.Replace(echo, `"id":1`, `"id":2`, 1), "nothing answers"},
		"a tool's error":        {plain, strings.Replace(echo, `"content"`, `"isError":true,"content"`, 1), "is an error"},
		"a protocol error":      {plain, `{"id":1,"error":{"code":-32602}}`, "is an error"},
		"no content":            {plain, `{"id":1,"result":{}}`, "does not echo"},
		"half a reply":          {plain, echo[:20], "unexpected end"},
		"half an event":         {events, "data: " + echo + "\n", "nothing answers"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.kind)
				_, _ = io.WriteString(w, c.reply)
			}))
			defer server.Close()

			err := newClient(plan{url: server.URL, tool: "echo", payload: tagLength}, 7).call(t.Context())
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
