package outbound

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"toolgate/internal/tool"
)

func TestRefusedConnectionIsNotSent(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	if err := post(t, direct(t, Options{}), server.URL); !errors.Is(err, tool.ErrNotSent) || !errors.Is(err, tool.ErrUnreachable) {
		t.Fatalf("got %v, want both marks", err)
	}
}

func TestDroppedRequestRunsOnceAndIsNotMarked(t *testing.T) {
	var runs atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); r.URL.Path == "/book" {
			runs.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	link := direct(t, Options{})
	// Go resends only on a connection that has been used before.
	if err := post(t, link, server.URL+"/warm"); err != nil {
		t.Fatal(err)
	}
	if err := post(t, link, server.URL+"/book"); err == nil || errors.Is(err, tool.ErrNotSent) || runs.Load() != 1 {
		t.Fatalf("ran %d times and gave %v; want once and an unmarked error", runs.Load(), err)
	}
}

func TestRequestCancelledAfterSendingIsNotMarked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, nil)
	if err := roundTrip(direct(t, Options{}), request); !errors.Is(err, context.Canceled) || errors.Is(err, tool.ErrNotSent) {
		t.Fatalf("got %v, want an unmarked cancellation", err)
	}
}
