package operators

import "github.com/freshet-sql/freshet/internal/column"

// Idle finds the slots that have had no row for a period of clock time, as @purge
// and timeouts need. With a zero Period it does nothing and holds nothing.
type Idle struct {
	Period int64

	entries        []idleEntry // by slot, linked from the longest idle
	oldest, newest int32       // slots plus one
}

type idleEntry struct {
	seen          int64
	before, after int32 // slots plus one
	listed        bool
}

// Touch notes that a slot got a row. Times never go back.
func (i *Idle) Touch(slot int32, now int64) {
	if i.Period == 0 {
		return
	}
	i.Remove(slot)
	*column.At(&i.entries, slot) = idleEntry{seen: now, before: i.newest, listed: true}
	if i.newest == 0 {
		i.oldest = slot + 1
	} else {
		i.entries[i.newest-1].after = slot + 1
	}
	i.newest = slot + 1
}

// Remove stops watching a slot.
func (i *Idle) Remove(slot int32) {
	if int(slot) >= len(i.entries) || !i.entries[slot].listed {
		return
	}
	e := i.entries[slot]
	i.entries[slot].listed = false
	if e.before == 0 {
		i.oldest = e.after
	} else {
		i.entries[e.before-1].after = e.after
	}
	if e.after == 0 {
		i.newest = e.before
	} else {
		i.entries[e.after-1].before = e.before
	}
}

// Due returns when the next slot will have been idle for the period, if any is watched.
func (i *Idle) Due() (at int64, ok bool) {
	if i.oldest == 0 {
		return 0, false
	}
	return i.entries[i.oldest-1].seen + i.Period, true
}

// Oldest returns the slot that has been idle longest, or column.NoSlot.
func (i *Idle) Oldest() int32 { return i.oldest - 1 }

// Pop removes and returns a slot that is idle by now, or column.NoSlot.
func (i *Idle) Pop(now int64) int32 {
	if at, ok := i.Due(); !ok || at > now {
		return column.NoSlot
	}
	slot := i.oldest - 1
	i.Remove(slot)
	return slot
}

// Save writes the watched slots by their keys. It follows keys.Save.
func (i *Idle) Save(e *column.Encoder, keys *column.Keys) {
	for ref := i.oldest; ref != 0; ref = i.entries[ref-1].after {
		e.Bool(true)
		keys.SaveKey(e, ref-1)
		e.Word(i.entries[ref-1].seen)
	}
	e.Bool(false)
}

// Load reads what Save wrote.
func (i *Idle) Load(d *column.Decoder, keys *column.Keys) {
	for d.Bool() {
		i.Touch(keys.LoadKey(d), d.Word())
	}
}

// SpareKeys is how many keys without state a table may keep. Those that come and go are cheaper to keep than to add again.
const SpareKeys = 4 * column.BatchRows

// ShrinkIfSparse asks for Context.Shrink once most of a large table's keys are gone.
func ShrinkIfSparse(ctx Context, keys *column.Keys) {
	if keys.Cap() > column.BatchRows && keys.Len() < keys.Cap()/4 {
		ctx.Shrink()
	}
}
