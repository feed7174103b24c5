package api_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate/internal/app"
	"toolgate/internal/inbound"
	"toolgate/internal/rawjson"
)

const adminKey = "admin-key-0123456789abcdef"

// A caller makes requests to a real gateway, with one key.
type caller struct {
	t        *testing.T
	url, key string
}

// startGateway returns the gateway's admin.
func startGateway(t *testing.T) caller {
	t.Helper()
	gateway, err := app.Open(t.Context(), app.Options{
		Data: t.TempDir(), AdminKeys: map[string]string{"test": adminKey}, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := inbound.Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error)
	go func() { served <- gateway.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		for _, err := range []error{<-served, gateway.Close()} {
			if err != nil {
				t.Error(err)
			}
		}
	})
	return caller{t, "http://" + listener.Addr().String(), adminKey}
}

func (c caller) with(key string) caller { return caller{c.t, c.url, key} }

type answer struct {
	status    int
	mediaType string
	body      string
}

func (a answer) object() rawjson.Object { return rawjson.Members(jsontext.Value(a.body)) }

// do sends "METHOD /path", below /api/v1.
func (c caller) do(route, body string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header.Get("Content-Type"), string(text)}
}

// must is do for a request that has to succeed.
func (c caller) must(route, body string) answer {
	c.t.Helper()
	a := c.do(route, body)
	if a.status >= http.StatusMultipleChoices {
		c.t.Fatalf("%s: %d %s", route, a.status, a.body)
	}
	return a
}
