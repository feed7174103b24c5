// Package telemetry tells the operator's own tools about calls: as Prometheus
// metrics, as OpenTelemetry spans and as lines of the log. None of them ever
// holds an argument, a result or a reason, which may quote both.
package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

// failures are the outcomes that an operator may have to act on. The other
// refusals are the gateway doing its job.
var failures = map[tool.Status]string{
	tool.Error:       "a call failed",
	tool.Unknown:     "a call's outcome is unknown",
	tool.Unavailable: "a call could not be sent",
	tool.Limited:     "a call was over a limit",
	tool.Expired:     "a call expired before it could run",
}

// An Observer is told when calls begin and end. A call that succeeds outside
// any trace costs it no allocation and no lock.
type Observer struct {
	metrics *Metrics
	tracer  trace.Tracer
	logger  *slog.Logger
	endings *slog.Logger

	mu     sync.Mutex
	traced map[string]*tracedCall // by id, until the call is over
}

// NewObserver takes nil for metrics that are off, and for a tracer that is.
func NewObserver(metrics *Metrics, tracer trace.Tracer, logger *slog.Logger) *Observer {
	return &Observer{metrics: metrics, tracer: tracer, logger: logger, endings: Throttled(logger), traced: map[string]*tracedCall{}}
}

// Ended counts and logs a call's final outcome. Each call is given either to
// this or to [Observer.Settled], once.
func (o *Observer) Ended(ctx context.Context, c *store.Call) {
	if o.metrics != nil {
		o.metrics.count(c)
	}
	level, message := slog.LevelDebug, "a call ended"
	if failure, failed := failures[c.Status]; failed {
		level, message = slog.LevelWarn, failure
	}
	if o.endings.Enabled(ctx, level) {
		Label(ctx, c.ID).Logger(o.endings).Log(ctx, level, message,
			"agent", c.Agent, "server", c.Tool.Server, "tool", knownTool(c), "status", string(c.Status), "took_ms", took(c).Milliseconds())
	}
}

// Settled is [Observer.Ended] for a stored call, which may end long after its request.
func (o *Observer) Settled(c store.Call) {
	ctx, spans := o.recall(context.Background(), c.ID)
	o.forget(c.ID)
	if o.tracer != nil && spans == 0 && trace.SpanContextFromContext(ctx).IsValid() {
		_, span := o.tracer.Start(ctx, "outcome")
		describe(span, "outcome", &c, c.ID, c.Status)
		span.End()
	}
	o.Ended(ctx, &c)
}

// Logger returns the logger for lines about a call that is not over.
func (o *Observer) Logger(callID string) *slog.Logger {
	ctx, _ := o.recall(context.Background(), callID)
	return Label(ctx, callID).Logger(o.logger)
}

// knownTool leaves out a name that the caller made up.
func knownTool(c *store.Call) string {
	if c.Tool.Server == "" {
		return ""
	}
	return c.Tool.Name
}

// took leaves out the wait for a person, if one decided.
func took(c *store.Call) time.Duration { return c.FinishedAt.Sub(cmp.Or(c.DecidedAt, c.StartedAt)) }
