package format1

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/operators/partition"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/rate"
	"github.com/freshet-sql/freshet/operators/rollup"
	"github.com/freshet-sql/freshet/operators/section"
	"github.com/freshet-sql/freshet/operators/stream"
	tables "github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/operators/trigger"
	"github.com/freshet-sql/freshet/operators/window"
)

// readOperator reads the bytes of an operator. One that is not listed had none.
func readOperator(r *reader, spec operators.Spec) {
	switch spec := spec.(type) {
	case stream.Spec:
		readStream(r)
	case trigger.Definition:
		r.table("defined at").set(0, "value", r.Word())
	case partition.Spec:
		readPartition(r)
	case aggregate.Selector:
		readSelector(r, spec)
	case aggregate.Windows:
		readEventWindows(r, spec)
	case rollup.Spec:
		readRollup(r, spec)
	case section.Definition:
		readSection(r, spec)
	case rate.Definition:
		readRate(r, spec)
	case tables.Definition:
		readTable(r)
	case *pattern.Spec:
		readPattern(r, spec)
	case join.Asof:
		readJoin(r, asofLayout(spec))
	case join.Window:
		readJoin(r, windowJoinLayout(spec))
	case join.Equi:
		readJoin(r, wholeLayout(spec.Spec, join.Left, join.Right))
	case join.Semi:
		readJoin(r, wholeLayout(spec.Spec, join.Left))
	case join.Lookup:
		readJoin(r, plainLayout(spec.Spec))
	case join.Snapshot:
		readJoin(r, plainLayout(spec.Spec))
	case window.Definition:
		readWindow(r, "", spec)
	case probe.Join:
		readSiddhiJoin(r, spec)
	case *let.Plan:
		readLet(r, spec)
	case let.Merge:
		readMerge(r, spec)
	case let.Divide:
		readDivide(r)
	case extension.Spec:
		// Its processors read their own bytes, which have no length, just as they do today.
		r.definition.graph.Operator(r.node).(state.Opaque).Load(r.Decoder)
	}
}

func readStream(r *reader) {
	dropped, batches := readRetained(r.definition.retained)
	r.table("dropped").set(0, "value", dropped)
	r.table("retained").Batches = batches
}

// readRetained reads how many rows a stream has dropped, and those that it has.
func readRetained(in *column.Decoder) (dropped int64, batches []*column.Batch) {
	dropped = in.Int()
	for count := in.Count(); len(batches) < count && in.Err() == nil; {
		b := in.Batch()
		var meta column.Meta
		for range b.Len() {
			meta.Stamp += in.Int()
			meta.ID += in.Int()
			b.Meta = append(b.Meta, meta)
		}
		batches = append(batches, b)
	}
	return dropped, batches
}

func readPartition(r *reader) {
	keys := r.table("keys")
	r.eachKey(keys, func(int32) {})
	r.idle(keys, r.table("keys/idle"))
	r.definition.partitions = keys.Len()
}

func readRate(r *reader, spec rate.Definition) {
	if spec.Mode == rate.First {
		keys, seen := r.table("muted groups"), r.table("muted groups/rows seen")
		r.eachKey(keys, func(group int32) { seen.set(group, "value", r.Int()) })
		r.idle(keys, r.table("muted groups/idle"))
		return
	}
	r.eachPartition(func(part int32) {
		r.table("progress").set(part, "value", r.Int())
		r.rowList(r.table("rows"), r.table("held"), part)
	})
}
