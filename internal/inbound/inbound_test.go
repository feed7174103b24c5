package inbound

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func with(name, value string) *http.Request { return &http.Request{Header: http.Header{name: {value}}} }

func TestOnlyABearerTokenIsRead(t *testing.T) {
	for header, want := range map[string]string{"Bearer t": "t", "bearer   t": "t", "Bearer": "", "Basic t": "", "t": "", "": ""} {
		if got := Bearer(with("Authorization", header)); got != want {
			t.Errorf("%q gave %q, want %q", header, got, want)
		}
	}
}

func TestOnlyLoopbackPagesAreNotForeign(t *testing.T) {
	for origin, want := range map[string]bool{
		"": false, "http://LocalHost:3000": false, "https://127.0.0.1": false, "http://[::1]:1": false,
		"null": true, "http://localhost.example": true, "http://[": true,
	} {
		if got := FromForeignPage(with("Origin", origin)); got != want {
			t.Errorf("%q gave %t", origin, got)
		}
	}
}

type timedRecorder struct {
	*httptest.ResponseRecorder
	deadlines []time.Time
}

func (r *timedRecorder) SetWriteDeadline(deadline time.Time) error {
	r.deadlines = append(r.deadlines, deadline)
	return nil
}

func TestEachPieceOfAResponseHasItsOwnDeadline(t *testing.T) {
	w := &timedRecorder{ResponseRecorder: httptest.NewRecorder()}
	Write(w, http.StatusOK, "text/plain", make([]byte, 2*pieceSize+1))
	if len(w.deadlines) != 3 || w.Body.Len() != 2*pieceSize+1 {
		t.Errorf("wrote %d bytes under %d deadlines", w.Body.Len(), len(w.deadlines))
	}
}

func TestAnIdleStreamHasNoDeadline(t *testing.T) {
	w := &timedRecorder{ResponseRecorder: httptest.NewRecorder()}
	OpenStream(w)
	if len(w.deadlines) != 2 || w.deadlines[0].IsZero() || !w.deadlines[1].IsZero() {
		t.Errorf("the deadlines were %v", w.deadlines)
	}
}
