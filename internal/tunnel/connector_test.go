package tunnel

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
)

func TestWrongTokenStopsTheConnector(t *testing.T) {
	withRig(t, func(r *rig) {
		connector := r.start(Connector{Token: "mistyped-secret"})
		if !connector.ended() {
			r.Fatal("the connector is still dialling")
		}
		r.wantUnknown(connector.err, "TOOLGATE_TOKEN")
		if strings.Contains(connector.err.Error()+connector.log.String(), "mistyped-secret") {
			r.Fatal("the token was printed")
		}
	})
}

func TestOtherProtocolStopsTheConnector(t *testing.T) {
	withRig(t, func(r *rig) {
		r.setFront(func(w http.ResponseWriter, request *http.Request) {
			request.Header.Set(headerHello, `{"protocol":2}`)
			r.hub.ServeHTTP(w, request)
		})
		connector := r.start(Connector{Token: token})
		<-connector.done
		r.wantUnknown(connector.err, "protocol 1, and the connector 2; upgrade")
	})
}

func TestTroubleOnTheWayIsExplainedOnceAndRetried(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for advice, front := range map[string]http.HandlerFunc{
		"HTTP 401: a proxy or firewall":       status(http.StatusUnauthorized),
		"HTTP 403: a proxy or firewall":       status(http.StatusForbidden),
		"check TOOLGATE_URL and its path":     status(http.StatusNotFound),
		"the proxy wants a login":             status(http.StatusProxyAuthRequired),
		"passes WebSocket upgrades":           status(http.StatusUpgradeRequired),
		"cannot reach the gateway":            status(http.StatusBadGateway),
		"redirected to https://gateway.test/": http.RedirectHandler("https://gateway.test/", http.StatusPermanentRedirect).ServeHTTP,
		"is not a Toolgate gateway": func(w http.ResponseWriter, request *http.Request) {
			if socket, err := websocket.Accept(w, request, nil); err == nil {
				_ = socket.Write(request.Context(), websocket.MessageText, []byte(`{"type":"welcome","protocol":1}`))
				_ = socket.CloseNow()
			}
		},
	} {
		withRig(t, func(r *rig) {
			r.setFront(front)
			connector := r.start(Connector{Token: token, Handler: http.HandlerFunc(echo)})
			pass(time.Minute)
			if log := connector.log.String(); strings.Count(log, advice) != 1 {
				r.Errorf("want %q once in:\n%s", advice, log)
			}
			r.front.Store(nil)
			pass(maxRedial)
			r.wantAnswer(call(r.Context(), r.link(), "back"), "back")
		})
	}
}

func TestRedialBacksOffWithJitterAndNeverGivesUp(t *testing.T) {
	withRig(t, func(r *rig) {
		dials := make(chan time.Time)
		r.setFront(func(w http.ResponseWriter, _ *http.Request) {
			select {
			case dials <- time.Now():
			case <-r.Context().Done():
			}
			w.WriteHeader(http.StatusBadGateway)
		})
		r.start(Connector{Token: token})
		last, waits := <-dials, map[time.Duration]bool{}
		for i := range 100 {
			next := <-dials
			wait := next.Sub(last)
			if wait < minRedial || wait > maxRedial || (i == 0 && wait > 2*minRedial) || (i > 10 && wait < maxRedial/2) {
				r.Fatalf("wait %d was %v", i, wait)
			}
			last, waits[wait] = next, true
		}
		if len(waits) < 50 {
			r.Fatalf("only %d different waits in 100", len(waits))
		}
	})
}
