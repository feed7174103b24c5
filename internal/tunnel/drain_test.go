package tunnel

import (
	"context"
	"net/http"
	"testing"
	"time"
)

func TestDrainRetiresAtOnceAndFinishesCallsInFlight(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, link := r.connect(echoAfter(40 * time.Second))
		waiting := begin(r.Context(), link, "booked")
		connector.stop()

		r.wantOffline("the connector was stopped")
		r.wantNotSent(call(r.Context(), link, "late").err, "the connector was stopped")
		if !retired(link) || connector.ended() || r.changes.Load() != 2 || len(r.hub.Connectors(server)) != 0 {
			r.Fatalf("retired: %v, ended: %v, changes: %d", retired(link), connector.ended(), r.changes.Load())
		}

		r.wantAnswer(<-waiting, "booked")
		if !connector.ended() || connector.err != nil || r.changes.Load() != 3 {
			r.Fatalf("ended: %v with %v, changes: %d", connector.ended(), connector.err, r.changes.Load())
		}
		r.wantOffline("the connector was stopped")
	})
}

func TestCallThatCrossesTheDrainNoticeIsServed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.network.delay = time.Second / 10
		connector, link := r.connect(echo)
		connector.stop()
		pass(r.network.delay / 2)
		r.wantAnswer(call(r.Context(), link, "crossed"), "crossed")
	})
}

func TestNoticeStreamThatEndsOnRetirementDoesNotDelayTheDrain(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			_ = http.NewResponseController(w).Flush()
			hang(w, request)
		})
		ctx, cancel := context.WithCancel(r.Context())
		begin(ctx, link, "")
		connector.stop()
		<-link.Retired()
		cancel()
		if !connector.ended() {
			r.Fatal("the connector is still draining")
		}
	})
}

func TestDrainIsBoundedByTheCallDeadline(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, link := r.connect(hang)
		waiting := begin(r.Context(), link, "")
		start := time.Now()
		connector.stop()
		<-connector.done
		r.wantUnknown((<-waiting).err, "the connector was stopped")
		if took := time.Since(start); took != time.Minute {
			r.Fatalf("the drain took %v", took)
		}
	})
}

func TestDrainWaitsForACallWithALongerDeadline(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, link := r.connect(echoAfter(4 * time.Minute))
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Minute)
		defer cancel()
		waiting := begin(ctx, link, "report")
		connector.stop()
		r.wantAnswer(<-waiting, "report")
	})
}

func TestConnectorStopsOnASilentLink(t *testing.T) {
	withRig(t, func(r *rig) {
		connector, _ := r.connect(echo)
		r.network.silence()
		connector.stop()
		pass(silence)
		if !connector.ended() || connector.err != nil {
			r.Fatalf("ended: %v with %v", connector.ended(), connector.err)
		}
	})
}
