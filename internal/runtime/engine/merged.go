package engine

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// leaveToShards keeps a merging engine from running what the shards run. The query stays
// in the graph, so that a flush passes through it, but gets no rows.
func (e *Engine) leaveToShards(d *catalog.Definition) error {
	if !e.options.Merges {
		return nil
	}
	if d.Placement.Refusal != nil {
		return d.Placement.Refusal
	}
	if d.Placement.Local {
		for _, in := range d.Inputs {
			in.Node.Spec = discard{}
		}
	}
	return nil
}

// discard is an operator, and its own description, that does nothing with its rows.
type discard struct{}

func (d discard) New(operators.Context) (operators.Operator, error) { return d, nil }

func (discard) Push(int, *column.Batch) {}

// checkHeld refuses to read a stream whose rows are on the shards.
func (e *Engine) checkHeld(r *catalog.Relation) error {
	if !e.options.Merges || r.Shard == nil {
		return nil
	}
	return sql.Errorf(sql.Pos{}, sql.FeatureNotSupported,
		"the rows of %s are on the shards, where this statement cannot read them", r.Name).
		WithHint("copy those that it needs with insert into ... select, to a table or a stream without @shard")
}

// merge feeds the rows that a shard has sent. Those for a stream that has just been dropped go with it.
func (e *Engine) merge(parts []Part) {
	for _, part := range parts {
		r := e.catalog.Relation(part.Target)
		if r == nil || !r.IsStream() {
			continue
		}
		part.Batch = e.fitToAltered(r, part.Batch)
		if part.Batch != nil {
			e.sources = append(e.sources[:0], e.sourceOf(r, part, &Rows{}))
			e.graph.Feed(e.sources, nil, nil)
		}
	}
}

// The system tables whose rows Options.Cluster gives.
const (
	NodesTable  = "freshet.nodes"
	ShardsTable = "freshet.shards"
)

func clusterTables() []systemTable {
	const text, long = column.String, column.Long
	table := func(name string, schema column.Schema) systemTable {
		return systemTable{name, schema, func(e *Engine, rows *column.Batch) {
			if e.options.Cluster != nil {
				e.options.Cluster(name, rows)
			}
		}}
	}
	return []systemTable{
		table(NodesTable, column.Schema{
			{Name: "node", Type: text}, {Name: "address", Type: text}, {Name: "self", Type: column.Bool},
			{Name: "state", Type: text}, {Name: "leader", Type: column.Bool}, {Name: "epoch", Type: long},
			{Name: "applied", Type: long}, {Name: "lag", Type: long}, {Name: "copies", Type: long},
			{Name: "shards", Type: long}, {Name: "last_seen", Type: column.Timestamp},
		}),
		table(ShardsTable, column.Schema{
			{Name: "shard", Type: long}, {Name: "node", Type: text}, {Name: "role", Type: text}, {Name: "epoch", Type: long},
			{Name: "applied", Type: long}, {Name: "lag", Type: long}, {Name: "copies", Type: long},
			{Name: "unmerged_rows", Type: long},
		}),
	}
}
