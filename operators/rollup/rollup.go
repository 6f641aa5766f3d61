// Package rollup is Siddhi's incremental aggregation: aggregates for each group and
// calendar bucket, in several units at once.
//
// A row goes straight into one bucket of each unit, so late rows count and open buckets
// are exact. The selected columns of a bucket are computed only when it is read.
//
// This package is part of the engine. Programs use the root package, freshet.
package rollup

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
	"github.com/tidwall/btree"
)

// Spec describes an aggregation.
type Spec struct {
	aggregate.Selection
	// Schema is the bucket's start in milliseconds, the selected columns, and the unit's name.
	Schema column.Schema
	Time   *scalar.Expr // nil for the row's stamp
	Levels []Level
}

// Level is one unit of an aggregation.
type Level struct {
	Unit sql.TimeUnit
	Keep int64 // how long after its start a bucket is kept, in microseconds of event time; 0 is for ever
}

// New returns the operator, an operators.Holder whose keys begin with the three that a Span adds.
func (s Spec) New(ctx operators.Context) (op operators.Operator, err error) {
	r := &rollup{Spec: s, ctx: ctx, plain: s.Plain(), newest: math.MinInt64, results: results{rows: column.NewStore(s.Schema)},
		set: aggregate.NewSet(s.Calls, aggregate.Never, ctx.Env()), buckets: make([]btree.Map[int64, int32], len(s.Levels))}
	types := append([]column.Type{column.Long, column.Long}, aggregate.Types(s.GroupBy)...)
	r.keys, r.keyColumns = column.NewSharedKeys(types), column.Sequence(len(types))
	for _, t := range types {
		r.key.Cols = append(r.key.Cols, column.Vector{Type: t})
	}
	r.latest = column.NewStore(s.Input.Pick(r.plain))
	var more []*scalar.Expr
	if s.Time != nil {
		more = append(more, s.Time)
	}
	if r.intake, err = s.NewIntake(ctx, more...); err != nil {
		return nil, err
	}
	return r, r.compile()
}

type rollup struct {
	Spec
	ctx    operators.Context
	intake *aggregate.Intake
	plain  []int
	newest int64

	// A cell is a group in a bucket. Its key is the level, the bucket's start and the group.
	keys       *column.Keys
	keyColumns []int
	cells      []cell // by slot
	set        *aggregate.Set
	latest     *column.Store // the plain columns of each cell's row with the greatest time

	buckets []btree.Map[int64, int32] // by level: from the start to a list of members
	members column.Lists
	lists   int32
	spare   []int32 // lists

	results
	key, view column.Batch // scratch
}

type cell struct {
	time   int64 // of its latest row
	latest int32
	row    int32 // its selected columns in results.rows, or NoRow if they are out of date
}

func (r *rollup) Push(_ int, b *column.Batch) {
	in := r.intake.Eval(b)
	r.view.Cols, r.view.Meta = r.view.Cols[:0], in.Meta
	for _, col := range r.plain {
		r.view.Cols = append(r.view.Cols, in.Cols[r.intake.Input[col]])
	}
	for row, meta := range in.Meta {
		if meta.Kind != column.Current {
			continue
		}
		t := meta.Stamp
		if r.Time != nil {
			times := &in.Cols[r.intake.More[0]]
			if times.IsNull(row) || !inCalendar(times.Words[row], r.Time.Type.Tick()) {
				r.ctx.Reject(operators.Rejection{Reason: operators.NullTime,
					Detail: "it has no time from the years 1 to 9999", Row: r.intake.Original(in, row)})
				continue
			}
			t = times.Words[row] * r.Time.Type.Tick()
		}
		if !r.add(in, row, t) {
			r.ctx.Reject(operators.Rejection{Reason: operators.Late,
				Detail: "its buckets have been purged", Row: r.intake.Original(in, row)})
		}
	}
	r.latest.Recycle()
	r.rows.Recycle()
}

// add puts a row in a bucket of each level that still keeps it, and reports whether any does.
func (r *rollup) add(in *column.Batch, row int, t int64) (added bool) {
	r.newest = max(r.newest, t)
	for i, level := range r.Levels {
		start, oldest := bucketOf(t, level.Unit), int64(math.MinInt64)
		if level.Keep > 0 {
			oldest = bucketOf(r.newest-level.Keep, level.Unit)
			r.purge(i, oldest)
		}
		if start < oldest {
			continue
		}
		r.setKey(i, start, func(g int) column.Value { return in.Cols[r.intake.GroupBy[g]].Value(row) })
		known := r.keys.Len()
		slot := r.keys.Slot(&r.key, r.keyColumns, 0)
		if r.keys.Len() > known {
			r.enlist(slot, t, r.latest.Add(&r.view, row))
		} else if c := &r.cells[slot]; t >= c.time {
			c.time = t
			r.latest.Replace(c.latest, &r.view, row)
		}
		r.set.AddRow(slot, in, row)
		r.outdate(slot)
		added = true
	}
	return added
}

func (r *rollup) setKey(level int, start int64, group func(int) column.Value) {
	r.key.Reset()
	r.key.Cols[0].AppendWord(int64(level))
	r.key.Cols[1].AppendWord(start)
	for g := range r.GroupBy {
		r.key.Cols[2+g].Append(group(g))
	}
}

// enlist makes the cell of a new key.
func (r *rollup) enlist(slot int32, t int64, latest int32) {
	*column.At(&r.cells, slot) = cell{time: t, latest: latest, row: column.NoRow}
	buckets, start := &r.buckets[r.keys.Value(slot, 0).Word], r.keys.Value(slot, 1).Word
	list, ok := buckets.Get(start)
	if !ok {
		if n := len(r.spare); n > 0 {
			list, r.spare = r.spare[n-1], r.spare[:n-1]
		} else {
			list, r.lists = r.lists, r.lists+1
		}
		buckets.Set(start, list)
	}
	r.members.PushBack(list, slot)
}

func (r *rollup) outdate(slot int32) {
	if c := &r.cells[slot]; c.row != column.NoRow {
		r.rows.Release(c.row)
		c.row = column.NoRow
	}
}

// purge drops the buckets of a level that start before a time.
func (r *rollup) purge(level int, before int64) {
	buckets := &r.buckets[level]
	for start, list, ok := buckets.Min(); ok && start < before; start, list, ok = buckets.Min() {
		for r.members.Len(list) > 0 {
			slot := r.members.PopFront(list)
			r.outdate(slot)
			r.latest.Release(r.cells[slot].latest)
			r.set.Reset(slot)
			r.keys.Delete(slot)
		}
		buckets.Delete(start)
		r.spare = append(r.spare, list)
	}
}

func (r *rollup) Report() operators.Status {
	return operators.Status{Rows: r.keys.Len(),
		Bytes: r.keys.Bytes() + r.set.Bytes() + r.latest.Bytes() + r.rows.Bytes() + r.members.Bytes()}
}

func (r *rollup) Save(e *column.Encoder) {
	e.Word(r.newest)
	r.keys.Save(e, func(slot int32) {
		e.Word(r.cells[slot].time)
		r.latest.Save(e, r.cells[slot].latest)
		r.set.Save(e, slot)
	})
}

func (r *rollup) Load(d *column.Decoder) {
	r.newest = d.Word()
	r.keys.Load(d, func(slot int32) {
		r.enlist(slot, d.Word(), r.latest.Load(d))
		r.set.Load(d, slot)
	})
}

// levelOf returns the place of a unit among the levels, or -1.
func levelOf(levels []Level, unit sql.TimeUnit) int {
	return slices.IndexFunc(levels, func(l Level) bool { return l.Unit == unit })
}
