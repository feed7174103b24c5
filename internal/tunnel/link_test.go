package tunnel

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"toolgate/internal/tool"
)

// text returns bytes in which a lost or misplaced piece shows.
func text(size int) string {
	var b strings.Builder
	for b.Len() < size {
		b.WriteString(strconv.Itoa(b.Len()) + " ")
	}
	return b.String()[:size]
}

func TestBodiesOfAnySizeArriveUnchanged(t *testing.T) {
	withRig(t, func(r *rig) {
		_, link := r.connect(echo)
		for _, size := range []int{0, 1, frameSize, 70 << 10, 5 << 20, 100} {
			body := text(size)
			r.wantAnswer(call(r.Context(), link, body), body)
		}
	})
}

func TestCallsRunSideBySide(t *testing.T) {
	withRig(t, func(r *rig) {
		_, link := r.connect(echoAfter(time.Second))
		start := time.Now()
		var answers []<-chan answer
		for i := range 300 {
			answers = append(answers, begin(r.Context(), link, strconv.Itoa(i)))
		}
		for i, got := range answers {
			r.wantAnswer(<-got, strconv.Itoa(i))
		}
		if took := time.Since(start); took != time.Second {
			r.Fatalf("300 calls of one second took %v", took)
		}
	})
}

func TestCallOnACutLinkIsNeverSentTwice(t *testing.T) {
	withRig(t, func(r *rig) {
		var runs atomic.Int32
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			runs.Add(1)
			hang(w, request)
		})
		waiting := begin(r.Context(), link, "book")
		r.network.cut()
		r.wantUnknown((<-waiting).err, "the link to the connector broke")
		r.wantOffline("the link to the connector broke")

		pass(time.Minute)
		r.wantNotSent(call(r.Context(), link, "book").err, "broke")
		if r.link() == link || runs.Load() != 1 {
			r.Fatalf("want a new link and one run, got %d runs", runs.Load())
		}
	})
}

func TestCallThatRanIsNeverReportedAsNotSent(t *testing.T) {
	const calls = 60
	for round := range calls {
		withRig(t, func(r *rig) {
			var ran, notSent [calls]atomic.Bool
			_, link := r.connect(func(_ http.ResponseWriter, request *http.Request) {
				i, _ := strconv.Atoi(request.URL.RawQuery)
				ran[i].Store(true)
			})
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			mishap := []func(){cancel, r.network.cut}[round%2]
			for i := range calls {
				if i == round {
					go mishap()
				}
				go func() {
					request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://connector/?"+strconv.Itoa(i), nil)
					response, err := link.RoundTrip(request)
					if notSent[i].Store(errors.Is(err, tool.ErrNotSent)); err == nil {
						_ = response.Body.Close()
					}
				}()
			}
			synctest.Wait()
			for i := range calls {
				if ran[i].Load() && notSent[i].Load() {
					r.Errorf("call %d ran, and was reported as not sent", i)
				}
			}
		})
	}
}

func TestHandlerThatAbortsLeavesTheOutcomeUnknownAndTheLinkUp(t *testing.T) {
	withRig(t, func(r *rig) {
		var runs atomic.Int32
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			if runs.Add(1) == 1 {
				panic(http.ErrAbortHandler)
			}
			echo(w, request)
		})
		r.wantUnknown(call(r.Context(), link, "first").err, "")
		r.wantAnswer(call(r.Context(), link, "second"), "second")
	})
}

func TestRequestThatCannotBeWrittenIsNotSent(t *testing.T) {
	withRig(t, func(r *rig) {
		_, link := r.connect(echo)
		request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, "http://connector/", nil)
		request.Header.Set("Authorization", "two\nlines")
		_, err := link.RoundTrip(request) //nolint:bodyclose // There is no response.
		r.wantNotSent(err, "invalid header")
	})
}

func TestCancellationReachesTheHandler(t *testing.T) {
	withRig(t, func(r *rig) {
		var cancelled atomic.Bool
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			hang(w, request)
			cancelled.Store(true)
		})
		ctx, cancel := context.WithCancel(r.Context())
		waiting := begin(ctx, link, "")
		cancel()
		r.wantUnknown((<-waiting).err, "context canceled")
		synctest.Wait()
		if !cancelled.Load() || retired(link) {
			r.Fatalf("handler cancelled: %v, link retired: %v", cancelled.Load(), retired(link))
		}
		r.wantNotSent(call(ctx, link, "").err, "context canceled")
	})
}

func TestFullLinkWaitsOnlyAsLongAsTheCaller(t *testing.T) {
	withRig(t, func(r *rig) {
		r.limits.CallsInFlight, r.limits.OpenConversations = 1, 1
		_, link := r.connect(echoAfter(time.Minute))
		for range 2 + spareRequests {
			begin(r.Context(), link, "")
		}
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		r.wantNotSent(call(ctx, link, "hurried").err, "deadline exceeded")
		r.wantAnswer(call(r.Context(), link, "patient"), "patient")
	})
}

func TestFailureKeepsItsMarksAcrossTheLink(t *testing.T) {
	for _, marks := range [][]error{nil, {tool.ErrNotSent}, {tool.ErrNotSent, tool.ErrUnreachable}} {
		withRig(t, func(r *rig) {
			sent := tool.Mark(errors.New("склад is down"), marks...)
			_, link := r.connect(func(w http.ResponseWriter, _ *http.Request) { Fail(w, sent) })
			got := call(r.Context(), link, "").err
			if got == nil || !strings.Contains(got.Error(), "склад is down") ||
				errors.Is(got, tool.ErrNotSent) != errors.Is(sent, tool.ErrNotSent) ||
				errors.Is(got, tool.ErrUnreachable) != errors.Is(sent, tool.ErrUnreachable) {
				r.Fatalf("got %#v, want the marks %v", got, marks)
			}
		})
	}
}

func TestUnreadBodiesHoldUpNoOtherCall(t *testing.T) {
	withRig(t, func(r *rig) {
		big := text(2 * resultWindow)
		_, link := r.connect(func(w http.ResponseWriter, request *http.Request) {
			switch request.ContentLength {
			case 0:
				_, _ = io.WriteString(w, big)
			case int64(len(big)):
				hang(w, request)
			default:
				echo(w, request)
			}
		})
		for range 2 {
			request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, "http://connector/", nil)
			response, err := link.RoundTrip(request)
			if err != nil {
				r.Fatal(err)
			}
			r.Cleanup(func() { _ = response.Body.Close() })
			begin(r.Context(), link, big)
		}
		r.wantAnswer(call(r.Context(), link, "small"), "small")
	})
}

func TestLargeResultTakesFewRoundTrips(t *testing.T) {
	withRig(t, func(r *rig) {
		r.network.delay = 25 * time.Millisecond
		result := text(16 << 20)
		_, link := r.connect(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, result) })
		start := time.Now()
		r.wantAnswer(call(r.Context(), link, ""), result)
		if trips := time.Since(start) / (2 * r.network.delay); trips > 5 {
			r.Fatalf("16 MiB took %d round trips", trips)
		}
	})
}
