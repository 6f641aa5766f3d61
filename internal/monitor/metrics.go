package monitor

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/engine"
)

// metric is a column of a system table, summed over the rows that share their labels.
type metric struct {
	name, help string
	column     string // empty to count rows
	labels     []string
}

var (
	byConnector = []string{"stream", "kind", "type"}
	byOperator  = []string{"query", "operator"}

	tableNames = []string{"freshet.queries", "freshet.operators", "freshet.connectors"}
	metrics    = [][]metric{{
		{"query_rows_in_total", "Rows that a query has read.", "rows_in", []string{"name"}},
		{"query_rows_out_total", "Rows that a query has written.", "rows_out", []string{"name"}},
		{"query_rejected_total", "Rows that a query has sent to freshet.rejected.", "rejected", []string{"name"}},
	}, {
		{"operator_buffered_rows", "Rows that operators hold.", "buffered_rows", byOperator},
		{"operator_state_bytes", "Size of the state of operators.", "state_bytes", byOperator},
		{"operator_waiting_rows", "Rows that wait for later input or for the clock.", "waiting_rows", byOperator},
	}, {
		{"connectors", "Sources and sinks in each state.", "", append(slices.Clip(byConnector), "state")},
		{"connector_rows_total", "Rows that sources have read and sinks have handed over.", "rows", byConnector},
		{"connector_rejected_total", "Rows that could not be read, or that a receiver refused.", "rejected", byConnector},
		{"connector_failures_total", "Failed attempts to connect, read or write.", "failures", byConnector},
		{"connector_backlog_rows", "Rows that wait for sinks.", "backlog_rows", byConnector},
		{"connector_backlog_bytes", "Memory of the rows that wait for sinks.", "backlog_bytes", byConnector},
	}}

	streamRows = prometheus.NewDesc("freshet_stream_rows_total", "Rows that a stream has carried.", []string{"stream"}, nil)
)

// tables collects the system tables of a host.
type tables struct{ host *engine.Host }

// Describe names nothing, which spares the registry a scrape to check it.
func (tables) Describe(chan<- *prometheus.Desc) {}

func (t tables) Collect(out chan<- prometheus.Metric) {
	view, err := t.host.View(tableNames...)
	if err != nil {
		out <- prometheus.NewInvalidMetric(streamRows, err)
		return
	}
	for i, name := range tableNames {
		for _, m := range metrics[i] {
			m.collect(view.Catalog.Relation(name).Schema, view.Rows[i][0], out)
		}
	}
	for _, s := range t.host.Operators() {
		if r := view.Catalog.Relation(s.Node.Detail); r != nil && r.IsStream() && r.Node == s.Node {
			out <- sample(streamRows, prometheus.CounterValue, float64(s.Out), r.Name)
		}
	}
}

func (m metric) collect(schema column.Schema, rows *column.Batch, out chan<- prometheus.Metric) {
	const separator = "\xff" // no UTF-8 has it
	sums := map[string]float64{}
	for row := range rows.Len() {
		labels, amount := make([]string, len(m.labels)), 1.0
		for i, name := range m.labels {
			labels[i] = strings.ToValidUTF8(rows.Cols[schema.Index(name)].Value(row).Text, "\uFFFD")
		}
		if m.column != "" {
			amount = float64(rows.Cols[schema.Index(m.column)].Value(row).Word)
		}
		sums[strings.Join(labels, separator)] += amount
	}
	kind, labels := prometheus.GaugeValue, m.labels
	if strings.HasSuffix(m.name, "_total") {
		kind = prometheus.CounterValue
	}
	if labels[0] == "name" {
		labels = []string{"query"}
	}
	desc := prometheus.NewDesc("freshet_"+m.name, m.help, labels, nil)
	for key, sum := range sums {
		out <- sample(desc, kind, sum, strings.Split(key, separator)...)
	}
}

func sample(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) prometheus.Metric {
	m, err := prometheus.NewConstMetric(desc, kind, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(desc, err)
	}
	return m
}
