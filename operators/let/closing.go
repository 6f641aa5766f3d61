package let

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// These are the ways in which windows close other than by their own rows: the clock, a flush, a purge and the limit.

// setTimers asks for the next timers of an assigner.
func (o *operator) setTimers(a *assigner) {
	for _, idle := range [...]*operators.Idle{&a.timeout, &a.idle} {
		if at, ok := idle.Due(); ok {
			o.ctx.Wake(a.keys.Part(idle.Oldest()), at)
		}
	}
	if !a.closesByTime() {
		return
	}
	for _, part := range o.touched {
		if o.Time != byClock {
			_, due := o.nextDeadline(a, part)
			operators.WakeAt(o.ctx, part, due)
			continue
		}
		if due := column.At(&a.deadlines, part).Items; len(due) > 0 && due[0].at > o.ctx.Now() {
			o.ctx.Wake(part, due[0].at)
		}
	}
}

// Timer closes the windows that have timed out, in any partition, and those that the clock ends in this one.
func (o *operator) Timer(part int32) {
	for _, a := range o.assigners {
		o.closeIdle(a)
	}
	o.followWatermark(part)
	o.numberWithoutRow(part)
	o.propagate(passTime)
	for _, a := range o.assigners {
		if o.Purge > 0 && o.waiting < a.keys.Cap() {
			operators.ShrinkIfSparse(o.ctx, &a.keys.Keys)
		}
	}
}

// closeIdle closes the windows that have timed out, and forgets the groups that @purge lets go.
func (o *operator) closeIdle(a *assigner) {
	now := o.ctx.Now()
	for slot := a.timeout.Pop(now); slot != column.NoSlot; slot = a.timeout.Pop(now) {
		by := o.numberWithoutRow(a.keys.Part(slot))
		o.closeEarly(a, slot, by)
	}
	for slot := a.idle.Pop(now); slot != column.NoSlot; slot = a.idle.Pop(now) {
		by := o.numberWithoutRow(a.keys.Part(slot))
		a.close(slot, by)
		a.forget(slot)
	}
}

// closeEarly closes a group's window ahead of its end.
func (o *operator) closeEarly(a *assigner, slot int32, by seqNo) {
	if a.Kind == sql.EveryDuration {
		p := o.progressOf(a.keys.Part(slot))
		p.closedEarly = max(p.closedEarly, a.groups[slot].due)
	}
	a.close(slot, by)
}

// Flush closes every window. Later rows of the same intervals are late.
func (o *operator) Flush(int) {
	for part := range o.ctx.Partitions() {
		p := o.progressOf(part)
		p.watermark = max(p.watermark, p.lastEnd)
		o.numberWithoutRow(part)
	}
	o.propagate(closeAll)
	if o.Slice > 0 {
		return // the next slice will need the memory again
	}
	for _, b := range o.buffers {
		b.store.Recycle()
	}
}

// Forget lets out the rows that wait in a partition, and drops its state.
func (o *operator) Forget(part int32) {
	o.numberWithoutRow(part)
	o.propagate(forgetAll)
	o.progress[part] = noProgress
}

// enforceLimit gives up the windows that hold a partition's rows back, until the rows that wait are within the limit.
func (o *operator) enforceLimit(cause column.Meta) {
	for o.waiting > o.Waiting {
		level := slices.IndexFunc(o.buffers, func(b *buffer) bool { return b.queues.Len(cause.Part) > 0 })
		if level < 0 {
			return
		}
		o.giveUpFirstWindow(o.buffers[level], cause)
	}
}

// giveUpFirstWindow closes the window that a buffer's first row waits for, and has its rows rejected.
func (o *operator) giveUpFirstWindow(b *buffer, cause column.Meta) {
	first := b.queues.First(cause.Part)
	a, _ := b.blocker(first)
	window := b.windows[a.index][first]
	message := fmt.Sprintf("more than %d rows were waiting, so the window of column %s that held them was given up; "+
		"give it a timeout, or raise @limit(waiting = %d)", o.Waiting, a.owner, o.Waiting)
	o.ctx.Warn(message)

	unmarked := a.windows[window].pending
	for handle := first; unmarked > 0 && handle != column.NoRow; handle = b.queues.Next(handle) {
		if b.windows[a.index][handle] == window {
			b.failures[handle] = message
			unmarked--
		}
	}
	by := o.number(o.progressOf(cause.Part), cause)
	o.closeEarly(a.assigner, a.windows[window].group, by)
	o.propagate(passTime)
}
