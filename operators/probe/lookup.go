// Package probe matches rows against those that a table or a window holds. It
// has Siddhi's joins, and the lookup that they share with writes to tables.
//
// An index only narrows the candidates down. The whole condition is then tested
// on each, so a lookup gives what a scan would, in the same order.
//
// This package is part of the engine. Programs use the root package, freshet.
package probe

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Lookup says how a probing row finds its partners among held rows.
type Lookup struct {
	Probing, Held column.Schema
	// Condition reads the probing row's columns and then the held row's. Nil is always true.
	Condition *scalar.Expr
	// Shared is set if the held rows belong to no partition.
	Shared bool

	// The condition implies that the held Columns equal Keys, which read the probing row.
	Columns []int
	Keys    []*scalar.Expr
	// Range is set instead if it implies that the one column lies between two Keys,
	// of which either may be nil for no bound.
	Range bool
}

// ranger is a Holder with sorted indexes.
type ranger interface {
	Between(dst []int32, col int, low, high column.Value) []int32
}

// Finder runs a Lookup. It holds no rows of its own, only the work on the batch that Begin was given.
type Finder struct {
	// Rows and Handles are the pairs that the last Find found, in the order of both.
	Rows, Handles []int32

	lookup    Lookup
	ctx       operators.Context
	keys      []*scalar.Program
	condition *operators.Evaluator
	read      []int // the columns of a pair that the condition reads

	probing   *column.Batch
	keyValues column.Batch  // by probing row
	unkeyed   []bool        // by row: a key failed, so the condition must decide on every held row
	pairs     *column.Batch // by candidate: the columns in read
}

// NewFinder compiles a lookup. Rows whose condition fails are rejected on a port.
func (l Lookup) NewFinder(ctx operators.Context, port int) (*Finder, error) {
	f := &Finder{lookup: l, ctx: ctx}
	for _, key := range l.Keys {
		program, err := scalar.Compile(cmp.Or(key, scalar.Constant(column.NullOf(column.Long))))
		if err != nil {
			return nil, err
		}
		f.keys = append(f.keys, program)
	}
	if l.Condition == nil {
		return f, nil
	}
	f.read = l.Condition.Columns()
	condition, err := operators.NewEvaluator(ctx, f.overPairs())
	if err != nil {
		return nil, err
	}
	condition.Port = port
	condition.Schema = slices.Concat(l.Probing, l.Held).Pick(f.read)
	f.condition = condition
	f.pairs = column.NewBatch(condition.Schema)
	return f, nil
}

// overPairs returns the condition as it reads the columns of pairs.
func (f *Finder) overPairs() *scalar.Expr {
	return f.lookup.Condition.Remap(func(col int) int { return slices.Index(f.read, col) })
}

// Begin takes the rows that the next calls of Find probe with.
func (f *Finder) Begin(b *column.Batch) {
	f.probing = b
	f.keyValues.Cols = f.keyValues.Cols[:0]
	f.unkeyed = f.unkeyed[:0]
	for _, key := range f.keys {
		f.keyValues.Cols = append(f.keyValues.Cols, *key.Eval(b, f.ctx.Env()))
		for _, failure := range key.Failures() {
			*column.At(&f.unkeyed, failure.Row) = true
		}
	}
}

// Find pairs the probing rows [from, to) with held rows. To bound its memory it
// may stop early, after a whole row, and it returns where. Resets find nothing.
func (f *Finder) Find(holder operators.Holder, from, to int) (end int) {
	f.Rows, f.Handles = f.Rows[:0], f.Handles[:0]
	for end = from; end < to && len(f.Handles) < column.BatchRows; end++ {
		if f.probing.Meta[end].Kind != column.Reset {
			f.Handles = f.candidates(holder, end)
		}
		for len(f.Rows) < len(f.Handles) {
			f.Rows = append(f.Rows, int32(end))
		}
	}
	if f.condition != nil && len(f.Handles) > 0 {
		f.keepMatches(holder.Store())
	}
	return end
}

// candidates returns Handles, with the held rows appended that may match a probing row.
func (f *Finder) candidates(holder operators.Holder, row int) []int32 {
	var part int32
	if !f.lookup.Shared {
		part = f.probing.Meta[row].Part
	}
	if row < len(f.unkeyed) && f.unkeyed[row] {
		return holder.Equal(f.Handles, part, nil, nil, row)
	}
	keys := f.keyValues.Cols
	for i := range keys {
		if keys[i].IsNull(row) && f.lookup.Keys[i] != nil {
			return f.Handles // no comparison with null holds
		}
	}
	if f.lookup.Range {
		return holder.(ranger).Between(f.Handles, f.lookup.Columns[0], keys[0].Value(row), keys[1].Value(row))
	}
	return holder.Equal(f.Handles, part, f.lookup.Columns, &f.keyValues, row)
}

// keepMatches keeps the candidates that meet the condition.
func (f *Finder) keepMatches(store *column.Store) {
	f.pair(store)
	passing := f.condition.Passing(f.pairs)
	for i, pair := range passing {
		f.Rows[i], f.Handles[i] = f.Rows[pair], f.Handles[pair]
	}
	f.Rows, f.Handles = f.Rows[:len(passing)], f.Handles[:len(passing)]
}

// pair gathers what the condition reads of each candidate.
func (f *Finder) pair(store *column.Store) {
	f.pairs.Reset()
	for i, col := range f.read {
		if width := len(f.lookup.Probing); col < width {
			f.pairs.Cols[i].Gather(&f.probing.Cols[col], f.Rows)
		} else {
			store.GatherColumn(&f.pairs.Cols[i], col-width, f.Handles)
		}
	}
	for _, row := range f.Rows {
		f.pairs.Meta = append(f.pairs.Meta, f.probing.Meta[row])
	}
}
