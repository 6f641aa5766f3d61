package rollup

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// results computes and keeps the selected columns of the cells that are read.
type results struct {
	rows     *column.Store
	programs []*scalar.Program
	shownAs  []int // by group key, the column of Schema that is just that key, or -1

	inputs       *column.Batch // the plain columns, the group keys and the aggregates
	computed     column.Batch
	slots, stale []int32
	handles      []int32
}

func (r *rollup) compile() error {
	groups := make(column.Schema, len(r.GroupBy))
	for g, key := range r.GroupBy {
		groups[g].Type = key.Type
		shown := slices.IndexFunc(r.Columns, func(e *scalar.Expr) bool { return scalar.Equal(e, scalar.Column(len(r.Input)+g, key.Type)) })
		if shown >= 0 {
			shown++ // past the bucket's start
		}
		r.shownAs = append(r.shownAs, shown)
	}
	r.inputs = column.NewBatch(slices.Concat(r.Input.Pick(r.plain), groups, aggregate.Schema(r.Calls)))
	for _, e := range r.Columns {
		program, err := scalar.Compile(e.Remap(func(col int) int {
			if col < len(r.Input) {
				return slices.Index(r.plain, col)
			}
			return col - len(r.Input) + len(r.plain)
		}))
		if err != nil {
			return err
		}
		r.programs = append(r.programs, program)
	}
	return nil
}

func (r *rollup) Store() *column.Store { return r.rows }

// Equal finds the cells of a level within two times, which are the first three keys.
// It uses the other keys only if they give the whole group.
func (r *rollup) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	r.slots = r.slots[:0]
	if keys == nil {
		return dst
	}
	level, from, to := int(keys.Cols[0].Words[row]), keys.Cols[1].Words[row], keys.Cols[2].Words[row]
	keyOf := func(g int) int { return slices.Index(columns, r.shownAs[g]) }
	oneGroup := true
	for g, shown := range r.shownAs {
		oneGroup = oneGroup && shown >= 0 && keyOf(g) >= 0 && keys.Cols[keyOf(g)].Type == r.GroupBy[g].Type
	}
	r.buckets[level].Ascend(from, func(start int64, list int32) bool {
		if start >= to {
			return false
		}
		if !oneGroup {
			r.slots = r.members.AppendTo(r.slots, list)
			return true
		}
		r.setKey(level, start, func(g int) column.Value { return keys.Cols[keyOf(g)].Value(row) })
		if slot := r.keys.FindRow(&r.key, r.keyColumns, 0); slot != column.NoSlot {
			r.slots = append(r.slots, slot)
		}
		return true
	})
	return r.appendRows(dst)
}

// Snapshot returns every bucket, by unit and then by time.
func (r *rollup) Snapshot() []*column.Batch {
	r.slots = r.slots[:0]
	for level := range r.buckets {
		r.buckets[level].Scan(func(_ int64, list int32) bool {
			r.slots = r.members.AppendTo(r.slots, list)
			return true
		})
	}
	return []*column.Batch{operators.CopyRows(r.Schema, r.rows, r.appendRows(nil))}
}

// appendRows appends the handles of the selected columns of r.slots.
func (r *rollup) appendRows(dst []int32) []int32 {
	r.stale = r.stale[:0]
	for _, slot := range r.slots {
		if r.cells[slot].row == column.NoRow {
			r.stale = append(r.stale, slot)
		}
	}
	for some := range slices.Chunk(r.stale, column.BatchRows) {
		r.compute(some)
	}
	for _, slot := range r.slots {
		dst = append(dst, r.cells[slot].row)
	}
	return dst
}

func (r *rollup) compute(slots []int32) {
	in, starts, units := r.inputs, column.Vector{Type: column.Long}, column.Vector{Type: column.String}
	in.Reset()
	r.handles = r.handles[:0]
	for _, slot := range slots {
		latest := r.cells[slot].latest
		r.handles, in.Meta = append(r.handles, latest), append(in.Meta, r.latest.Meta(latest, column.Meta{}))
		for g := range r.GroupBy {
			in.Cols[len(r.plain)+g].Append(r.keys.Value(slot, 2+g))
		}
		units.AppendText(unitNames[r.Levels[r.keys.Value(slot, 0).Word].Unit][0])
		starts.AppendWord(r.keys.Value(slot, 1).Word / calendar.Millisecond)
	}
	r.latest.Gather(in.Cols[:len(r.plain)], r.handles)
	r.set.Results(slots, in.Cols[len(r.plain)+len(r.GroupBy):])
	r.computed.Cols, r.computed.Meta = append(r.computed.Cols[:0], starts), in.Meta
	for _, program := range r.programs {
		r.computed.Cols = append(r.computed.Cols, *program.Eval(in, r.ctx.Env()))
	}
	r.computed.Cols = append(r.computed.Cols, units)
	for i, handle := range r.rows.AddAll(&r.computed) {
		r.cells[slots[i]].row = handle
	}
}
