package telemetry

import (
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	// noServer counts the calls for a name that no server has, and those whose server is gone.
	noServer = ""
	// maxScrapes leaves the database's readers to the calls.
	maxScrapes = 3
)

// Metrics count calls as they end, and serve the counts beside the gateway's state.
// Every label comes from the configuration, and none from a caller.
type Metrics struct {
	http.Handler
	calls     *prometheus.Desc
	durations *prometheus.HistogramVec

	changing sync.Mutex
	servers  atomic.Pointer[map[string]*series]
}

// series are those of one server, looked up ahead of its calls.
type series struct {
	calls    []atomic.Int64 // in the order of endings; the library's counters would take 5 KiB a server
	duration prometheus.Observer
}

var endings = slices.DeleteFunc(tool.Statuses(), func(status tool.Status) bool { return !status.Final() })

// NewMetrics returns metrics that know no server yet.
func NewMetrics(state State, logger *slog.Logger) *Metrics {
	m := &Metrics{
		calls: prometheus.NewDesc("toolgate_calls_total", "Calls that have ended, by their final status.", []string{"server", "status"}, nil),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "toolgate_call_duration_seconds", Help: "How long the calls that were sent took, without the wait for a person.",
			Buckets: []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
		}, []string{"server"}),
	}
	m.servers.Store(&map[string]*series{})
	m.SetServers(nil)

	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(m.collectCalls), m.durations, newGauges(state),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling:       promhttp.ContinueOnError, // a sick database is when the rest matters most
		ErrorLog:            slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		MaxRequestsInFlight: maxScrapes,
	})
	return m
}

// SetServers starts the series of new servers at zero, so that an alert sees a
// first failure, and drops those of all other servers.
func (m *Metrics) SetServers(names []string) {
	m.changing.Lock()
	defer m.changing.Unlock()
	before, now := *m.servers.Load(), map[string]*series{}
	for _, name := range append([]string{noServer, tool.FlowServer}, names...) {
		if now[name] = before[name]; now[name] == nil {
			now[name] = &series{calls: make([]atomic.Int64, len(endings)), duration: m.durations.WithLabelValues(name)}
		}
	}
	m.servers.Store(&now)
	for name := range before {
		if _, kept := now[name]; !kept {
			m.durations.DeleteLabelValues(name)
		}
	}
}

func (m *Metrics) collectCalls(metrics chan<- prometheus.Metric) {
	for server, s := range *m.servers.Load() {
		for i, status := range endings {
			metrics <- prometheus.MustNewConstMetric(m.calls, prometheus.CounterValue, float64(s.calls[i].Load()), server, string(status))
		}
	}
}

func (m *Metrics) count(c *store.Call) {
	servers := *m.servers.Load()
	s, known := servers[c.Tool.Server]
	if !known {
		s = servers[noServer]
	}
	s.calls[slices.Index(endings, c.Status)].Add(1)
	if c.Status == tool.OK || c.Status == tool.Error || c.Status == tool.Unknown {
		s.duration.Observe(took(c).Seconds())
	}
}
