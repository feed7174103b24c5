package tunnel

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate/internal/config"
)

func TestBothEndsNoticeASilentLink(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, link := r.connect(hang)
		waiting := begin(r.Context(), link, "book")
		r.network.silence()
		r.setFront(http.NotFound)

		pass(silence - time.Millisecond)
		if retired(link) {
			r.Fatal("the link was given up before its deadline")
		}
		pass(time.Millisecond)
		r.wantOffline("the connector stopped answering pings")
		r.wantUnknown((<-waiting).err, "the connector stopped answering pings")
		if log := connector.log.String(); !strings.Contains(log, "stopped answering pings") {
			r.Fatalf("the connector did not notice:\n%s", log)
		}

		r.front.Store(nil)
		pass(2 * minRedial)
		r.link()
	})
}

func TestSilenceEndsAStreamThatHasBegun(t *testing.T) {
	withRig(t, func(r *rig) {
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.WriteString(w, "first event")
			_ = http.NewResponseController(w).Flush()
			hang(w, request)
		})
		waiting := begin(r.Context(), link, "")
		r.network.silence()
		got := <-waiting
		r.wantUnknown(got.err, "stopped answering pings")
		r.wantAnswer(answer{body: got.body}, "first event")
	})
}

func TestSilenceEndsACallThatIsStuckSending(t *testing.T) {
	withRig(t, func(r *rig) {
		_, link := r.connect(echo)
		r.network.silence()
		r.wantUnknown(call(r.Context(), link, text(4<<20)).err, "stopped answering pings")
	})
}

func TestConnectorKeepsTheGatewaysHeartbeat(t *testing.T) {
	withRig(t, func(r *rig) {
		r.limits.TunnelPing, r.limits.TunnelPingTimeout = config.Duration(time.Second), config.Duration(time.Second)
		connector, link := r.connect(echo)
		pass(10 * time.Minute)
		r.wantAnswer(call(r.Context(), link, "still here"), "still here")

		r.network.silence()
		pass(2 * time.Second)
		if log := connector.log.String(); !strings.Contains(log, "stopped answering pings") {
			r.Fatalf("the connector did not notice within the gateway's deadline:\n%s", log)
		}
	})
}

func TestBusySlowLineIsNotTakenForDead(t *testing.T) {
	withRig(t, func(r *rig) {
		// What a window lets through queues for over a minute on this line.
		r.network.delay, r.network.bytesPerSecond = 100*time.Millisecond, 16<<10
		request, result := text(4<<20), text(16<<20)
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			_, _ = io.WriteString(w, result)
		})
		r.wantAnswer(call(r.Context(), link, request), result)
	})
}
