// Package monitor tells probes whether a server is well, and Prometheus what it has done.
// The figures are read from the system tables when they are asked for, so they cost a row nothing.
package monitor

import (
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// maxScrapes is how many requests for metrics are served at once.
const maxScrapes = 8

// stuckAfter is how long one entry may keep the engine before the server is not healthy.
const stuckAfter = 30 * time.Second

// Phase is where a server is in its life.
type Phase string

// The phases. Only a server that is serving is healthy.
const (
	Starting Phase = "starting"
	Serving  Phase = "ok"
	Stopping Phase = "stopping"
	cutOff   Phase = "no_quorum"
	stuck    Phase = "stuck"
)

// Engines is what a server may run beside its main engine: shards, and its part of a cluster.
type Engines interface {
	// OperatorsHere returns the operators that run in this process, by shard or shard.Main.
	OperatorsHere() map[int][]engine.OperatorStatus
	HasQuorum() bool
	Busy() (age time.Duration, query string)
}

// Monitor watches one server.
type Monitor struct {
	host       *host.Host
	engines    Engines
	connectors *connector.Set
	phase      atomic.Pointer[Phase]
	registry   *prometheus.Registry
}

// New returns the monitor of a server that is starting.
func New(host *host.Host, engines Engines, connectors *connector.Set, version string) *Monitor {
	m := &Monitor{host: host, engines: engines, connectors: connectors, registry: prometheus.NewRegistry()}
	m.Enter(Starting)
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "freshet_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	})
	build.Set(1)
	m.registry.MustRegister(build, tables{host, engines}, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Enter notes a new phase.
func (m *Monitor) Enter(phase Phase) { m.phase.Store(&phase) }

// Metrics returns the handler of /metrics.
func (m *Monitor) Metrics() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

// ServeHealth answers without waiting for the engine, and tells strangers no name.
// A broker that is away does not fail it: restarting the server would not help.
func (m *Monitor) ServeHealth(w http.ResponseWriter, isTrusted bool) {
	health := struct {
		Status  Phase  `json:"status"`
		Failing int    `json:"failing_connectors"`
		Query   string `json:"query,omitempty"` // in which it is stuck
	}{Status: *m.phase.Load()}
	if health.Status == Serving && m.host.Err() != nil {
		health.Status = Stopping
	} else if health.Status == Serving && !m.engines.HasQuorum() {
		health.Status = cutOff
	}
	if health.Status == Serving {
		age, query := m.engines.Busy()
		if age > stuckAfter {
			health.Status = stuck
		}
		if age > stuckAfter && isTrusted {
			health.Query = query
		}
	}
	for _, c := range m.connectors.Status() {
		if c.State == connector.Retrying || c.State == connector.Failed {
			health.Failing++
		}
	}
	w.Header().Set("Content-Type", "application/json")
	if health.Status != Serving {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(health) // the probe may have left
}
