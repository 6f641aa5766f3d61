package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// A partition with anything queued always has a timer that is not after the first
// due time. So only the first item of a queue asks for one, and Timer for the next.

func (j *join) enqueue(s *side, handle int32) {
	part := j.keys.Part(s.rows[handle].slot)
	if s.patience > 0 && s.arrivals.First(part) == column.NoRow {
		j.ctx.Wake(part, plus(j.now, s.patience))
	}
	s.arrivals.Add(part, handle, j.now)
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
	if item = q.First(part); item == column.NoRow || period == 0 {
		return item, Never
	}
	return item, plus(q.Since(item), period)
}

// Timer handles the rows and keys that are due, in the order of their times.
func (j *join) Timer(part int32) {
	j.now = j.ctx.Now()
	left, right := &j.sides[Left], &j.sides[Right]
	for {
		leftRow, leftAt := due(&left.arrivals, part, left.patience)
		rightRow, rightAt := due(&right.arrivals, part, right.patience)
		slot, idleAt := due(&j.idleKeys, part, j.idlePeriod)
		switch next := min(leftAt, rightAt, idleAt); {
		case next > j.now:
			if next != Never {
				j.ctx.Wake(part, next)
			}
			j.finish()
			operators.ShrinkIfSparse(j.ctx, j.keys)
			return
		case next == rightAt && (next < leftAt || right.rows[rightRow].seq < left.rows[leftRow].seq):
			j.engine.overdue(Right, rightRow)
		case next == leftAt:
			j.engine.overdue(Left, leftRow)
		default:
			j.idleKeys.Remove(part, slot)
			j.engine.idle(slot)
		}
	}
}

func (j *join) overdue(port int, handle int32) {
	j.discard(port, handle, "no match came within the ttl")
}

func (j *join) idle(slot int32) {
	j.discardAll(j.engine.appendRows(j.refs[:0], slot), "its key was purged")
	j.engine.deleteKey(slot)
}

// Forget drops a partition, and rejects the rows that still wait in it.
func (j *join) Forget(part int32) {
	rows := j.refs[:0]
	for slot := range j.keys.In(part) {
		rows = j.engine.appendRows(rows, slot)
	}
	j.discardAll(rows, "its partition was purged")
	for slot := range j.keys.In(part) {
		j.engine.deleteKey(slot)
	}
	j.finish()
}

// discardAll takes rows listed in the scratch space, and hands that back.
func (j *join) discardAll(rows []ref, why string) {
	sortByArrival(rows)
	for _, r := range rows {
		j.discard(int(r.port), r.handle, why)
	}
	j.refs = rows
}

func (j *join) deleteKey(slot int32) {
	j.idleKeys.Remove(j.keys.Part(slot), slot)
	j.keyed[slot] = newKey
	j.keys.Delete(slot)
}

// sweep deletes the keys that have no state, which no result can tell from new ones.
func (j *join) sweep() {
	if j.remembers {
		return
	}
	hasRows := make([]bool, j.keys.Cap())
	for port := range j.sides {
		for _, row := range j.sides[port].rows {
			if row.seq != 0 {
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
