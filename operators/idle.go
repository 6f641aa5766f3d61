package operators

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// Idle finds the slots that have had no row for a period of clock time, as @purge
// and timeouts need. With a zero Period it does nothing and holds nothing.
type Idle struct {
	Period int64

	slots state.Queues // all in queue 0
}

// Declare makes the watched slots state. They are slots of the given scope.
func (i *Idle) Declare(of state.Scope, name string) { i.slots.Declare(of.Single(), name, of) }

// Touch notes that a slot got a row. Times never go back.
func (i *Idle) Touch(slot int32, now int64) {
	if i.Period != 0 {
		i.slots.Add(0, slot, now)
	}
}

// WatchAll begins to watch the keys that came while there was no Period.
func (i *Idle) WatchAll(keys *column.Keys, now int64) {
	for slot := range keys.All() {
		if !i.slots.Has(slot) {
			i.Touch(slot, now)
		}
	}
}

// Remove stops watching a slot.
func (i *Idle) Remove(slot int32) { i.slots.Remove(0, slot) }

// Due returns when the next slot will have been idle for the period, if any is watched.
func (i *Idle) Due() (at int64, ok bool) {
	if i.Period == 0 || i.Oldest() == column.NoSlot {
		return 0, false
	}
	return i.slots.Since(i.Oldest()) + i.Period, true
}

// Oldest returns the slot that has been idle longest, or column.NoSlot.
func (i *Idle) Oldest() int32 { return i.slots.First(0) }

// Pop removes and returns a slot that is idle by now, or column.NoSlot.
func (i *Idle) Pop(now int64) int32 {
	if at, ok := i.Due(); !ok || at > now {
		return column.NoSlot
	}
	slot := i.Oldest()
	i.Remove(slot)
	return slot
}

// SpareKeys is how many keys without state a table may keep. Those that come and go are cheaper to keep than to add again.
const SpareKeys = 4 * column.BatchRows

// ShrinkIfSparse asks for Context.Shrink once most of a large table's keys are gone.
func ShrinkIfSparse(ctx Context, keys *column.Keys) {
	if keys.Cap() > column.BatchRows && keys.Len() < keys.Cap()/4 {
		ctx.Shrink()
	}
}
