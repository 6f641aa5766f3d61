package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// A partition has three queues on the clock: the rows of each side, and the keys. While any of
// them has an item, the partition has a timer that is not after the first due time. So only the
// first item of a queue asks for one, and Timer asks for the next.

func (j *join) enqueue(s *side, handle int32) {
	part := j.keys.Part(s.rows[handle].slot)
	if s.timeout > 0 && s.queue.First(part) == column.NoRow {
		j.ctx.Wake(part, plus(j.now, s.timeout))
	}
	s.queue.Add(part, handle, j.now)
}

// touch notes that a key got a row.
func (j *join) touch(slot int32) {
	if j.idlePeriod > 0 {
		j.restartIdle(slot)
	}
}

func (j *join) restartIdle(slot int32) {
	part := j.keys.Part(slot)
	if j.idleKeys.First(part) == column.NoRow {
		j.ctx.Wake(part, plus(j.now, j.idlePeriod))
	}
	j.idleKeys.Add(part, slot, j.now)
}

// due returns the first item of a partition, and when it will have waited for a
// period. That is Never if there is no item or the period is 0.
func due(q *column.Queues, part int32, period int64) (item int32, at int64) {
	item = q.First(part)
	if item == column.NoRow || period == 0 {
		return item, Never
	}
	return item, plus(q.Since(item), period)
}

// Timer expires what is due.
func (j *join) Timer(part int32) {
	j.now = j.ctx.Now()
	next := j.expireDue(part)
	if next != Never {
		j.ctx.Wake(part, next)
	}
	j.finish()
	operators.ShrinkIfSparse(j.ctx, &j.keys.Keys)
}

// expireDue takes the rows and keys that are due in the order of their times, and returns the next
// such time. At one time, rows go in the order of their arrival, and before keys.
func (j *join) expireDue(part int32) int64 {
	left, right := &j.sides[Left], &j.sides[Right]
	for {
		leftRow, leftAt := due(&left.queue, part, left.timeout)
		rightRow, rightAt := due(&right.queue, part, right.timeout)
		slot, idleAt := due(&j.idleKeys.Queues, part, j.idlePeriod)
		switch next := min(leftAt, rightAt, idleAt); {
		case next > j.now:
			return next
		case next == rightAt && (next < leftAt || right.rows[rightRow].arrival < left.rows[leftRow].arrival):
			j.engine.timeOut(Right, rightRow)
		case next == leftAt:
			j.engine.timeOut(Left, leftRow)
		default:
			j.idleKeys.Remove(part, slot)
			j.engine.expireKey(slot)
		}
	}
}

func (j *join) timeOut(port int, handle int32) {
	j.discard(port, handle, "no match came within the ttl")
}

func (j *join) expireKey(slot int32) {
	j.refs = j.engine.appendRows(j.refs[:0], slot)
	j.discardAll(j.refs, "its key was purged")
	j.engine.deleteKey(slot)
}

// Forget drops a partition, and rejects the rows that still wait in it.
func (j *join) Forget(part int32) {
	j.refs = j.refs[:0]
	for slot := range j.keys.In(part) {
		j.refs = j.engine.appendRows(j.refs, slot)
	}
	j.discardAll(j.refs, "its partition was purged")
	for slot := range j.keys.In(part) {
		j.engine.deleteKey(slot)
	}
	j.finish()
}

// discardAll discards rows in the order of their arrival.
func (j *join) discardAll(rows []rowRef, why string) {
	sortByArrival(rows)
	for _, r := range rows {
		j.discard(int(r.port), r.handle, why)
	}
}

func (j *join) deleteKey(slot int32) {
	j.idleKeys.Remove(j.keys.Part(slot), slot)
	j.keyed[slot] = newKey
	j.keys.Delete(slot)
}

// deleteEmptyKeys deletes the keys that have no state, which no result can tell from new ones.
func (j *join) deleteEmptyKeys() {
	if j.keepsEmptyKeys {
		return
	}
	hasRows := make([]bool, j.keys.Cap())
	for port := range j.sides {
		for _, row := range j.sides[port].rows {
			if row.arrival != released {
				hasRows[row.slot] = true
			}
		}
	}
	for slot := range j.keys.All() {
		if !hasRows[slot] {
			j.engine.deleteKey(slot)
		}
	}
}
