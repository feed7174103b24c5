package telemetry

import (
	"context"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"toolgate/internal/call"
	"toolgate/internal/catalog"
	"toolgate/internal/conversation"
	"toolgate/internal/replica"
	"toolgate/internal/store"
	"toolgate/internal/tool"
	"toolgate/internal/tunnel"
	"toolgate/internal/version"
)

// queryPatience lies under Prometheus's own default timeout.
const queryPatience = 5 * time.Second

// State is what the gauges read. They do so at each scrape, so calls pay nothing for them.
type State struct {
	DB *store.DB
	// DatabaseFile is empty with PostgreSQL.
	DatabaseFile  string
	InFlight      *replica.Quota
	Catalog       *catalog.Catalog
	Hub           *tunnel.Hub
	Conversations *conversation.Registry
	Log           *call.Log
}

type gauges struct {
	State
	up, inFlight, connectors, approvals, toCheck, conversations, logFailing, size, build *prometheus.Desc
}

func newGauges(state State) *gauges {
	gauge := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("toolgate_"+name, help, labels, nil)
	}
	return &gauges{
		State:         state,
		up:            gauge("server_up", "1 if an enabled server is online.", "server"),
		inFlight:      gauge("calls_in_flight", "Calls that the server has not answered yet.", "server"),
		connectors:    gauge("connectors", "Connectors that take the server's calls.", "server"),
		approvals:     gauge("approvals_waiting", "Calls that wait for a person (pending), or after that for their server (approved).", "status"),
		toCheck:       gauge("calls_to_check", "Unknown outcomes that may have changed data, and that nobody has dismissed."),
		conversations: gauge("conversations_open", "Conversations that are held in memory."),
		logFailing:    gauge("log_failing", "1 while the log of calls cannot be written, so that calls are refused."),
		size:          gauge("database_size_bytes", "The size of the database, with its write-ahead log."),
		build:         gauge("build_info", "Always 1.", "version"),
	}
}

// Describe names nothing, which the registry takes for a collector whose series vary.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

// A scrape takes the gauges' values.
type scrape chan<- prometheus.Metric

func (s scrape) set(gauge *prometheus.Desc, value int64, labels ...string) {
	s <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, float64(value), labels...)
}

func (s scrape) flag(gauge *prometheus.Desc, raised bool, labels ...string) {
	var value int64
	if raised {
		value = 1
	}
	s.set(gauge, value, labels...)
}

func (g *gauges) Collect(metrics chan<- prometheus.Metric) {
	s := scrape(metrics)
	s.flag(g.build, true, version.Number)
	s.flag(g.logFailing, g.Log.Trouble() != nil)
	s.set(g.conversations, int64(g.Conversations.Count()))
	if g.DatabaseFile != "" {
		s.set(g.size, fileSize(g.DatabaseFile)+fileSize(g.DatabaseFile+"-wal"))
	}
	for name, server := range g.Catalog.Snapshot().Connected {
		s.set(g.inFlight, int64(g.InFlight.Count(name)), name)
		if !server.Disabled {
			s.flag(g.up, server.Connection.Health().Online, name)
		}
		if server.Spec.Tunnelled() {
			s.set(g.connectors, int64(len(g.Hub.Connectors(name))), name)
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), queryPatience)
	defer cancel()
	count := func(gauge *prometheus.Desc, filter store.CallFilter, labels ...string) {
		if calls, err := store.Get(ctx, g.DB, func(tx *store.Tx) (int, error) { return tx.CountCalls(filter) }); err != nil {
			s <- prometheus.NewInvalidMetric(gauge, err)
		} else {
			s.set(gauge, int64(calls), labels...)
		}
	}
	count(g.approvals, store.CallFilter{Status: tool.Pending}, string(tool.Pending))
	count(g.approvals, store.CallFilter{Status: tool.Approved}, string(tool.Approved))
	count(g.toCheck, store.CallFilter{NeedsLook: true})
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
