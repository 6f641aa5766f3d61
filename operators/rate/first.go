package rate

import (
	"cmp"
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// first passes a row and then mutes its group for a stretch. It keeps only the muted groups.
type first struct {
	Definition
	ctx   operators.Context
	keys  *state.Keys
	seen  state.Values[int64] // by slot: the rows of the stretch so far
	quiet operators.Idle      // ends the stretches of a rate in time, and those of idle groups

	keep   []int32
	shown  column.Batch
	picker operators.Picker
}

func newFirst(d Definition, ctx operators.Context) *first {
	f := &first{Definition: d, ctx: ctx, quiet: operators.Idle{Period: cmp.Or(d.Every, d.Purge)}}
	f.keys = state.NewKeys(ctx.State().ByPartition(), "muted groups", d.Input.Pick(d.Key).Types())
	f.seen.Declare(f.keys.Scope(), "rows seen")
	f.quiet.Declare(f.keys.Scope(), "idle")
	f.keys.Scope().Means(fmt.Sprint(d.Input.Pick(d.Key), d.Events > 0))
	return f
}

func (f *first) Push(_ int, b *column.Batch) {
	now := f.ctx.Now()
	for slot := f.quiet.Pop(now); slot != column.NoSlot; slot = f.quiet.Pop(now) {
		f.unmute(slot)
	}
	f.keep = f.keep[:0]
	for row := range b.Len() {
		slot := f.keys.Slot(b, f.Key, row)
		seen := f.seen.At(slot)
		*seen++
		if *seen == 1 {
			f.keep = append(f.keep, int32(row))
		}
		if *seen == 1 || f.Events > 0 {
			f.quiet.Touch(slot, now)
		}
		if f.Events > 0 && *seen >= f.Events {
			f.unmute(slot)
		}
	}
	f.shown.Cols, f.shown.Meta = b.Cols[:f.Width], b.Meta
	f.picker.Emit(f.ctx, &f.shown, f.keep)
}

func (f *first) unmute(slot int32) {
	f.seen[slot] = 0
	f.quiet.Remove(slot)
	f.keys.Delete(slot)
}

func (f *first) Forget(part int32) {
	for slot := range f.keys.In(part) {
		f.unmute(slot)
	}
}
