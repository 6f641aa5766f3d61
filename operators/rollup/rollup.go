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

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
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

// levelOf returns the place of a unit among the levels, or -1.
func levelOf(levels []Level, unit sql.TimeUnit) int {
	return slices.IndexFunc(levels, func(l Level) bool { return l.Unit == unit })
}

// rollup keeps aggregates by cell, which is one group in one bucket. Each
// cell has a row in latest, and is a member of the list of its bucket.
type rollup struct {
	Spec
	ctx      operators.Context
	intake   *aggregate.Intake
	progress progress

	keys   *state.Keys // of the cells
	cells  state.Values[cell]
	set    *aggregate.Set
	latest *state.Rows // the plain columns of each cell's row with the greatest time

	buckets bucketIndex
	results

	keyColumns []int
	key, plain column.Batch // scratch
}

// The columns of a cell's key.
const (
	unitKey = iota
	startKey
	firstGroupKey
)

type cell struct {
	time   int64 `state:"time"` // of its latest row
	latest int32 `state:"row"`
	result int32 `state:"-"` // its selected columns in results.rows, or NoRow if they are out of date
}

// New returns the operator, an operators.Holder whose keys begin with the three that a Span adds.
func (s Spec) New(ctx operators.Context) (operators.Operator, error) {
	var more []*scalar.Expr
	if s.Time != nil {
		more = append(more, s.Time)
	}
	intake, err := s.NewIntake(ctx, more...)
	if err != nil {
		return nil, err
	}
	r := &rollup{Spec: s, ctx: ctx, intake: intake, progress: newProgress(s.Levels)}
	err = r.compileResults()
	if err != nil {
		return nil, err
	}
	keyTypes := append([]column.Type{column.Long, column.Long}, aggregate.Types(s.GroupBy)...)
	r.keyColumns = column.Sequence(len(keyTypes))
	for _, t := range keyTypes {
		r.key.Cols = append(r.key.Cols, column.Vector{Type: t})
	}
	r.declareState(keyTypes)
	return r, nil
}

func (r *rollup) declareState(keyTypes []column.Type) {
	scope := r.ctx.State().Single()
	state.DeclareValue(scope, "progress", &r.progress)
	r.keys = state.NewKeys(scope, "cells", keyTypes)
	r.latest = state.NewRows(scope, "latest rows", r.Input.Pick(r.Plain()))
	r.cells.Declare(r.keys.Scope(), "latest", state.RefersTo("row", r.latest.Scope()))
	r.set = aggregate.NewSet(r.Calls, aggregate.Never, r.ctx.Env())
	r.set.Declare(r.keys.Scope())

	scope.Derived(&r.buckets)
	scope.Derived(r.rows)
	scope.AfterLoad(func() {
		for slot := range r.keys.All() {
			r.index(slot)
		}
	})
}

func (r *rollup) Push(_ int, b *column.Batch) {
	in := r.intake.Eval(b)
	r.plain.Meta = in.Meta
	r.plain.Cols = r.plain.Cols[:0]
	for _, col := range r.intake.Plain {
		r.plain.Cols = append(r.plain.Cols, in.Cols[col])
	}
	for row := range in.Meta {
		if in.Meta[row].Kind == column.Current {
			r.take(in, row)
		}
	}
	r.latest.Recycle()
	r.rows.Recycle()
}

// take puts a row in a bucket of each level that still keeps it.
func (r *rollup) take(in *column.Batch, row int) {
	t, hasTime := r.timeOf(in, row)
	if !hasTime {
		r.reject(in, row, operators.NullTime, "it has no time from the years 1 to 9999")
		return
	}
	r.progress.note(t, r.ctx.Now())
	isLate := true
	for _, level := range r.Levels {
		oldest := int64(math.MinInt64)
		if level.Keep > 0 && r.progress.isKnown() {
			oldest = bucketOf(r.progress.newest-level.Keep, level.Unit)
			r.purge(level.Unit, oldest)
		}
		if start := bucketOf(t, level.Unit); start >= oldest {
			r.setKey(level.Unit, start, func(g int) column.Value { return in.Cols[r.intake.GroupBy[g]].Value(row) })
			r.addToCell(in, row, t)
			isLate = false
		}
	}
	if isLate {
		r.reject(in, row, operators.Late, "its buckets have been purged")
	}
}

// timeOf returns a row's time in microseconds.
func (r *rollup) timeOf(in *column.Batch, row int) (t int64, ok bool) {
	if r.Time == nil {
		return in.Meta[row].Stamp, true
	}
	times := &in.Cols[r.intake.More[0]]
	t = r.Time.Type.Unit().Micros(times.Words[row])
	return t, !times.IsNull(row) && inCalendar(t)
}

func (r *rollup) reject(in *column.Batch, row int, reason operators.Reason, detail string) {
	r.ctx.Reject(operators.Rejection{Reason: reason, Detail: detail, Row: r.intake.Original(in, row)})
}

// setKey makes r.key the key of one cell.
func (r *rollup) setKey(unit sql.TimeUnit, start int64, group func(int) column.Value) {
	r.key.Reset()
	r.key.Cols[unitKey].AppendWord(int64(unit))
	r.key.Cols[startKey].AppendWord(start)
	for g := range r.GroupBy {
		r.key.Cols[firstGroupKey+g].Append(group(g))
	}
}

func (r *rollup) unitOf(slot int32) sql.TimeUnit {
	return sql.TimeUnit(r.keys.Value(slot, unitKey).Word)
}
func (r *rollup) startOf(slot int32) int64 { return r.keys.Value(slot, startKey).Word }

// addToCell adds a row to the cell of r.key.
func (r *rollup) addToCell(in *column.Batch, row int, t int64) {
	cellsBefore := r.keys.Len()
	slot := r.keys.Slot(&r.key, r.keyColumns, 0)
	c := r.cells.At(slot)
	if r.keys.Len() > cellsBefore {
		c.time = t
		c.latest = r.latest.Add(&r.plain, row)
		r.index(slot)
	} else if t >= c.time {
		c.time = t
		r.latest.Replace(c.latest, &r.plain, row)
	}
	r.set.AddRow(slot, in, row)
	r.dropResult(slot)
}

// index makes a new or loaded cell ready to be read.
func (r *rollup) index(slot int32) {
	r.cells[slot].result = column.NoRow
	r.buckets.add(r.unitOf(slot), r.startOf(slot), slot)
}

func (r *rollup) dropResult(slot int32) {
	if c := &r.cells[slot]; c.result != column.NoRow {
		r.rows.Release(c.result)
		c.result = column.NoRow
	}
}

// purge drops the buckets of a unit that start before a time.
func (r *rollup) purge(unit sql.TimeUnit, before int64) {
	buckets := &r.buckets
	for {
		start, list, ok := buckets.lists[unit].Min()
		if !ok || start >= before {
			return
		}
		for buckets.members.Len(list) > 0 {
			slot := buckets.members.PopFront(list)
			r.dropResult(slot)
			r.latest.Release(r.cells[slot].latest)
			r.keys.Remove(slot)
		}
		buckets.lists[unit].Delete(start)
		buckets.numbers.Release(list)
	}
}

func (r *rollup) Report() operators.Status { return operators.Status{Rows: r.keys.Len()} }

// bucketIndex finds the cells of each bucket, in the order of their first rows.
type bucketIndex struct {
	lists   [sql.Years + 1]btree.Map[int64, int32] // by unit: from a bucket's start to its list in members
	members column.Lists
	numbers state.Pool // of the lists
}

func (b *bucketIndex) add(unit sql.TimeUnit, start int64, slot int32) {
	list, exists := b.lists[unit].Get(start)
	if !exists {
		list = b.numbers.Take()
		b.lists[unit].Set(start, list)
	}
	b.members.PushBack(list, slot)
}

func (b *bucketIndex) Bytes() int {
	const bytesPerBucket = 32 // in a tree whose nodes are half full
	return b.members.Bytes() + bytesPerBucket*b.numbers.Len()
}
