package row

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// VerdictsID is the ID of the component of state that Verdicts are.
const VerdictsID = "earlier verdicts"

// Verdicts remember what the filters after a window made of its rows before they were altered,
// so that a row leaves the aggregates exactly if it entered them. They are empty at any other time.
type Verdicts struct {
	ids     *state.Keys       // by partition: those of rows that have yet to expire
	pending state.Rings[bool] // by id, oldest row first: whether it passed. None is empty.
	id      *column.Batch     // scratch, of one row
}

// Judge is an operator that lets an expired row pass by its verdict, if it has one.
type Judge interface{ Verdicts() *Verdicts }

// Declare makes the verdicts state.
func (v *Verdicts) Declare(set *state.Set) {
	v.ids = state.NewKeys(set.ByPartition().Component(VerdictsID), "ids", []column.Type{column.Long})
	v.pending.Declare(v.ids.Scope(), "passed")
	v.id = &column.Batch{Cols: []column.Vector{{Type: column.Long, Words: []int64{0}}}, Meta: make([]column.Meta, 1)}
}

// Any reports whether there are verdicts.
func (v *Verdicts) Any() bool { return v.ids != nil && v.ids.Len() > 0 }

var idColumn = []int{0}

func (v *Verdicts) keyOf(row column.Meta) *column.Batch {
	v.id.Cols[0].Words[0] = row.ID
	v.id.Meta[0].Part = row.Part
	return v.id
}

// Record adds the verdict on a row of the window.
func (v *Verdicts) Record(row column.Meta, passed bool) {
	v.pending.At(v.ids.Slot(v.keyOf(row), idColumn, 0)).PushBack(passed)
}

// Take uses up the verdict on a row that expires. At a reset, the partition's rows are all gone.
func (v *Verdicts) Take(row column.Meta) (passed, found bool) {
	if row.Kind == column.Reset {
		v.Forget(row.Part)
	}
	if row.Kind != column.Expired {
		return false, false
	}
	slot := v.ids.FindRow(v.keyOf(row), idColumn, 0)
	if slot == column.NoSlot {
		return false, false
	}
	verdicts := v.pending.At(slot)
	passed = *verdicts.At(0)
	verdicts.PopFront()
	if verdicts.Len() == 0 {
		v.ids.Remove(slot)
	}
	return passed, true
}

// Forget drops the verdicts of a partition.
func (v *Verdicts) Forget(part int32) {
	if !v.Any() {
		return
	}
	for slot := range v.ids.In(part) {
		v.ids.Remove(slot)
	}
}

// Passing returns the rows of b less the expired ones that had not passed.
func (v *Verdicts) Passing(b *column.Batch) *column.Batch {
	var keep []int32
	for row, meta := range b.Meta {
		if passed, found := v.Take(meta); passed || !found {
			keep = append(keep, int32(row))
		}
	}
	if len(keep) == len(b.Meta) {
		return b
	}
	passing := new(column.Batch)
	passing.ResetLike(b)
	passing.Gather(b, keep)
	return passing
}
