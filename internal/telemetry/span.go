package telemetry

import (
	"cmp"
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"toolgate/internal/call"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// maxTraced bounds the waiting calls whose trace is kept. Nothing else forgets one that ends at another replica.
const maxTraced = 50_000

// A tracedCall is kept so that what becomes of a waiting call joins the trace of
// its request. A restart loses that, and leaves the call's id to find it by.
type tracedCall struct {
	first trace.SpanContext
	spans int // that have not ended
}

// A Span is one stretch of a call. The zero value stands for a call outside any trace.
type Span struct {
	observer *Observer
	verb     string
	own      trace.Span // nil if the caller's trace only passes through
}

// Begin starts the span of a request, in the caller's trace if ctx has one.
func (o *Observer) Begin(ctx context.Context, callID string) (context.Context, Span) {
	return o.start(ctx, callID, "call", trace.SpanKindServer)
}

// Resume starts the span of an approved call's run, below that of its request.
func (o *Observer) Resume(ctx context.Context, callID string) (context.Context, Span) {
	ctx, _ = o.recall(ctx, callID)
	return o.start(ctx, callID, "run", trace.SpanKindInternal)
}

func (o *Observer) start(ctx context.Context, callID, verb string, kind trace.SpanKind) (context.Context, Span) {
	span := Span{observer: o, verb: verb}
	if o.tracer != nil {
		ctx, span.own = o.tracer.Start(ctx, verb, trace.WithSpanKind(kind))
	}
	current := trace.SpanContextFromContext(ctx)
	if !current.IsValid() {
		return ctx, Span{}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.traced[callID] == nil {
		o.traced[callID] = &tracedCall{first: current}
	}
	o.traced[callID].spans++
	return ctx, span
}

// End takes the call's row and what its caller was told. That is empty after an
// error, and names another call if the request was a repeat.
func (s Span) End(row *store.Call, told call.Outcome) {
	if s.observer == nil {
		return
	}
	if s.own != nil {
		describe(s.own, s.verb, row, cmp.Or(told.CallID, row.ID), cmp.Or(told.Status, row.Status, tool.Invalid))
		s.own.End()
	}
	if told.CallID == row.ID && !told.Status.Final() {
		s.observer.leaveWaiting(row.ID)
	} else {
		s.observer.forget(row.ID)
	}
}

func describe(span trace.Span, verb string, c *store.Call, id string, status tool.Status) {
	if !span.IsRecording() {
		return
	}
	span.SetName(strings.TrimRight(verb+" "+c.Tool.Server+"/"+knownTool(c), " /"))
	span.SetAttributes(
		attribute.String("toolgate.call_id", id),
		attribute.String("toolgate.agent", c.Agent),
		attribute.String("toolgate.server", c.Tool.Server),
		attribute.String("toolgate.tool", knownTool(c)),
		attribute.String("toolgate.status", string(status)),
	)
	if failure, failed := failures[status]; failed {
		span.SetStatus(codes.Error, failure)
	}
}

// recall returns ctx in the call's trace, or in none, and how many of its spans are open.
func (o *Observer) recall(ctx context.Context, callID string) (_ context.Context, spans int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var known tracedCall
	if c := o.traced[callID]; c != nil {
		known = *c
	}
	return trace.ContextWithSpanContext(ctx, known.first), known.spans
}

func (o *Observer) leaveWaiting(callID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if c := o.traced[callID]; c != nil {
		c.spans--
	}
	for id, c := range o.traced {
		if len(o.traced) <= maxTraced {
			break
		}
		if c.spans == 0 && id != callID {
			delete(o.traced, id)
		}
	}
}

func (o *Observer) forget(callID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.traced, callID)
}
