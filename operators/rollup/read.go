package rollup

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// results computes the selected columns of the cells that are read, and keeps them until the cell changes.
type results struct {
	rows     *column.Store
	programs []*scalar.Program
	shownAs  []int // by group key, the column of Schema that is just that key, or -1

	// The rest is scratch.
	inputs       *column.Batch // the plain columns, the group keys and the aggregates
	computed     column.Batch
	slots, stale []int32
	handles      []int32
}

func (r *rollup) compileResults() error {
	r.rows = column.NewStore(r.Schema)
	groups := make(column.Schema, len(r.GroupBy))
	for g, key := range r.GroupBy {
		groups[g].Type = key.Type
		read := scalar.Column(len(r.Input)+g, key.Type)
		shown := slices.IndexFunc(r.Columns, func(e *scalar.Expr) bool { return scalar.Equal(e, read) })
		if shown >= 0 {
			shown++ // past the bucket's start
		}
		r.shownAs = append(r.shownAs, shown)
	}
	plain := r.Plain()
	r.inputs = column.NewBatch(slices.Concat(r.Input.Pick(plain), groups, aggregate.Schema(r.Calls)))
	for _, e := range r.ColumnsOver(plain) {
		program, err := scalar.Compile(e)
		if err != nil {
			return err
		}
		r.programs = append(r.programs, program)
	}
	return nil
}

// Store implements operators.Holder.
func (r *rollup) Store() *column.Store { return r.rows }

// Equal finds the cells of a level within two times, which are the first three keys.
// It uses the other keys only if they give the whole group.
func (r *rollup) Equal(dst []int32, _ int32, columns []int, keys *column.Batch, row int) []int32 {
	if keys == nil {
		return dst
	}
	unit := r.Levels[keys.Cols[0].Words[row]].Unit
	from, to := keys.Cols[1].Words[row], keys.Cols[2].Words[row]
	oneGroup := r.givesGroup(columns, keys)
	groupKey := func(g int) column.Value { return keys.Cols[slices.Index(columns, r.shownAs[g])].Value(row) }

	r.slots = r.slots[:0]
	r.buckets.lists[unit].Ascend(from, func(start int64, list int32) bool {
		if start >= to {
			return false
		}
		if !oneGroup {
			r.slots = r.buckets.members.AppendTo(r.slots, list)
			return true
		}
		r.setKey(unit, start, groupKey)
		if slot := r.keys.FindRow(&r.key, r.keyColumns, 0); slot != column.NoSlot {
			r.slots = append(r.slots, slot)
		}
		return true
	})
	return r.appendResults(dst)
}

// givesGroup reports whether the keys of a search have a value of the right type for every group key.
func (r *rollup) givesGroup(columns []int, keys *column.Batch) bool {
	for g, shown := range r.shownAs {
		at := slices.Index(columns, shown)
		if shown < 0 || at < 0 || keys.Cols[at].Type != r.GroupBy[g].Type {
			return false
		}
	}
	return true
}

// Snapshot returns every bucket, by unit and then by time.
func (r *rollup) Snapshot() []*column.Batch {
	r.slots = r.slots[:0]
	for _, level := range r.Levels {
		r.buckets.lists[level.Unit].Scan(func(_ int64, list int32) bool {
			r.slots = r.buckets.members.AppendTo(r.slots, list)
			return true
		})
	}
	handles := r.appendResults(nil)
	return []*column.Batch{operators.CopyRows(r.Schema, r.rows, handles)}
}

// appendResults appends the handles of the selected columns of r.slots.
func (r *rollup) appendResults(dst []int32) []int32 {
	r.stale = r.stale[:0]
	for _, slot := range r.slots {
		if r.cells[slot].result == column.NoRow {
			r.stale = append(r.stale, slot)
		}
	}
	for some := range slices.Chunk(r.stale, column.BatchRows) {
		r.compute(some)
	}
	for _, slot := range r.slots {
		dst = append(dst, r.cells[slot].result)
	}
	return dst
}

func (r *rollup) compute(slots []int32) {
	starts := column.Vector{Type: column.Long}
	units := column.Vector{Type: column.String}
	for _, slot := range slots {
		starts.AppendWord(r.startOf(slot) / calendar.Millisecond)
		units.AppendText(unitNames[r.unitOf(slot)][0])
	}
	r.gatherInputs(slots)

	r.computed.Meta = r.inputs.Meta
	r.computed.Cols = append(r.computed.Cols[:0], starts)
	for _, program := range r.programs {
		r.computed.Cols = append(r.computed.Cols, *program.Eval(r.inputs, r.ctx.Env()))
	}
	r.computed.Cols = append(r.computed.Cols, units)
	for i, handle := range r.rows.AddAll(&r.computed) {
		r.cells[slots[i]].result = handle
	}
}

// gatherInputs fills r.inputs with a row for each cell.
func (r *rollup) gatherInputs(slots []int32) {
	in := r.inputs
	in.Reset()
	plain := in.Cols[:len(r.intake.Plain)]
	groupKeys := in.Cols[len(plain):][:len(r.GroupBy)]
	aggregates := in.Cols[len(plain)+len(groupKeys):]

	r.handles = r.handles[:0]
	for _, slot := range slots {
		latest := r.cells[slot].latest
		r.handles = append(r.handles, latest)
		in.Meta = append(in.Meta, r.latest.Meta(latest, column.Meta{}))
		for g := range groupKeys {
			groupKeys[g].Append(r.keys.Value(slot, firstGroupKey+g))
		}
	}
	r.latest.Gather(plain, r.handles)
	r.set.Results(slots, aggregates)
}
