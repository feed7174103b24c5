package telemetry

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/trace"

	"toolgate/internal/call"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

func TestAPlainCallAllocatesNothing(t *testing.T) {
	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	metrics := NewMetrics(State{}, logger)
	metrics.SetServers([]string{"crm"})
	o := NewObserver(metrics, nil, logger)
	row := &store.Call{ID: "call_1", Tool: tool.Ref{Server: "crm", Name: "book"}, Status: tool.OK}
	allocations := testing.AllocsPerRun(100, func() {
		ctx, span := o.Begin(t.Context(), row.ID)
		Label(ctx, row.ID)
		o.Ended(ctx, row)
		span.End(row, call.Outcome{CallID: row.ID, Status: tool.OK})
	})
	if allocations != 0 {
		t.Errorf("a call costs %v allocations", allocations)
	}
}

func TestATraceIsKeptOnlyWhileItsCallWaits(t *testing.T) {
	ctx := trace.ContextWithSpanContext(context.Background(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{1}}))
	for name, c := range map[string]struct {
		told call.Outcome
		kept int
	}{
		"answered": {call.Outcome{CallID: "mine", Status: tool.OK}, 0},
		"refused":  {call.Outcome{}, 0},
		"a repeat": {call.Outcome{CallID: "earlier", Status: tool.Pending}, 0},
		"waiting":  {call.Outcome{CallID: "mine", Status: tool.Pending}, 1},
	} {
		o := NewObserver(nil, nil, slog.New(slog.DiscardHandler))
		_, span := o.Begin(ctx, "mine")
		if span.End(&store.Call{ID: "mine"}, c.told); len(o.traced) != c.kept {
			t.Errorf("%s: %d traces are kept, want %d", name, len(o.traced), c.kept)
		}
		if o.Settled(store.Call{ID: "mine", Status: tool.Rejected}); len(o.traced) != 0 {
			t.Errorf("%s: the trace outlives its call", name)
		}
	}
}

func TestAFloodOfFailuresIsAFewLinesAndHidesNoOtherKind(t *testing.T) {
	for level, want := range map[slog.Level]int{slog.LevelInfo: lineBurst + 1, slog.LevelDebug: 101} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			o := NewObserver(nil, nil, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level})))
			for range 100 {
				o.Ended(t.Context(), &store.Call{ID: "flood", Status: tool.Unavailable})
			}
			o.Ended(t.Context(), &store.Call{ID: "rare", Status: tool.Unknown})
			time.Sleep(lineEvery + time.Second)
			o.Ended(t.Context(), &store.Call{ID: "flood", Status: tool.Unavailable})

			text := log.String()
			if strings.Count(text, "call_id=flood") != want || !strings.Contains(text, "call_id=rare") || strings.HasSuffix(text, " skipped=90\n") != (level == slog.LevelInfo) {
				t.Errorf("at %v, want %d lines of the flood and the rare one:\n%s", level, want, text)
			}
		})
	}
}

func TestOnlyAnHTTPCollectorThatIsNamedIsSentTo(t *testing.T) {
	const named = "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1 "
	for variables, want := range map[string]string{
		"":    "off",
		named: "127.0.0.1:1",
		named + "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=https://127.0.0.1:2/spans": "127.0.0.1:2",
		named + "OTEL_SDK_DISABLED=TRUE":                                       "off",
		named + "OTEL_TRACES_EXPORTER=none":                                    "off",
		named + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                             "not gRPC",
		"OTEL_EXPORTER_OTLP_ENDPOINT=localhost:1":                              "an http or https address",
	} {
		t.Run(variables, func(t *testing.T) {
			for _, name := range []string{"ENDPOINT", "TRACES_ENDPOINT", "PROTOCOL", "TRACES_PROTOCOL"} {
				t.Setenv("OTEL_EXPORTER_OTLP_"+name, "")
			}
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			got := "off"
			if address, err := collectorAddress(); err != nil {
				got = err.Error()
			} else if address != nil {
				got = address.Host
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestTracesOfCallsThatEndElsewhereAreBounded(t *testing.T) {
	ctx := trace.ContextWithSpanContext(t.Context(), trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{1}}))
	o := NewObserver(nil, nil, slog.New(slog.DiscardHandler))
	o.Begin(ctx, "running")
	var row store.Call
	for n := range maxTraced + 100 {
		row.ID = strconv.Itoa(n)
		_, span := o.Begin(ctx, row.ID)
		span.End(&row, call.Outcome{CallID: row.ID, Status: tool.Pending})
	}
	if len(o.traced) != maxTraced || o.traced["running"] == nil || o.traced[row.ID] == nil {
		t.Errorf("%d traces are kept, want %d with the running call's and the newest", len(o.traced), maxTraced)
	}
}
