package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

const nullKeyDetail = "a null key matches nothing"

// engine is what a kind of join adds to the frame. The frame has a plain version
// of each method but arrive.
type engine interface {
	// arrive applies the join's rule to a row, and keeps or releases it.
	arrive(port int, handle int32, cause *column.Meta)
	// unkeyed takes a row with a null in its key, or reports that it is to be rejected.
	unkeyed(port int, handle int32, cause *column.Meta) bool
	// keep enters a row, after all that came before it, and drop undoes that.
	keep(port int, handle int32)
	drop(port int, handle int32)
	// overdue takes a row whose side's patience has run out.
	overdue(port int, handle int32)
	// idle takes a key that has had no row for the idle period.
	idle(slot int32)
	// appendRows lists the rows of a key.
	appendRows(dst []ref, slot int32) []ref
	// deleteKey forgets a key that has no rows.
	deleteKey(slot int32)
	// emit hands on what has been joined.
	emit()
}

// join is the frame that the engines share.
type join struct {
	engine engine
	ctx    operators.Context
	sides  [2]side
	// outer tells by port whether a row without a match comes out with nulls.
	outer [2]bool

	keys  *column.Keys
	keyed []keyState // by slot
	// remembers is set if a key without rows still has state.
	remembers  bool
	idlePeriod int64
	idleKeys   column.Queues

	seq int64
	now int64

	pairs    [2][]int32 // by port: the handles of the rows in out
	out      *column.Batch
	outLimit int   // the most pairs in out
	refs     []ref // scratch
}

// init prepares the frame. By port, stored lists the columns to keep beside those
// of the output. They come first in the side's store.
func (j *join) init(e engine, ctx operators.Context, spec Spec, stored [2][]int) {
	j.engine, j.ctx, j.idlePeriod, j.outLimit = e, ctx, spec.Purge, column.BatchRows
	j.keys, j.out = column.NewKeys(spec.keyTypes()), column.NewBatch(spec.Schema())
	for port := range j.sides {
		j.sides[port].init(spec.Sides[port], stored[port])
		j.sides[port].expireAfter(spec.TTL)
	}
}

// Push takes rows of one side.
func (j *join) Push(port int, b *column.Batch) {
	j.admit(port, b)
	for range b.Len() {
		j.take(port)
	}
	j.finish()
}

// PushInterleaved takes rows of both sides.
func (j *join) PushInterleaved(ports []*column.Batch, order []uint8) {
	j.admitAll(ports)
	for _, port := range order {
		j.take(int(port))
	}
	j.finish()
}

func (j *join) admitAll(ports []*column.Batch) {
	for port, b := range ports {
		if b.Len() > 0 {
			j.admit(port, b)
		}
	}
}

func (j *join) admit(port int, b *column.Batch) {
	j.now = j.ctx.Now()
	j.sides[port].admit(b, j.keys, j.now)
	j.coverKeys()
}

func (j *join) coverKeys() {
	for len(j.keyed) < j.keys.Cap() {
		j.keyed = append(j.keyed, newKey)
	}
}

// take hands the next row of a side's batch to the engine.
func (j *join) take(port int) {
	s := &j.sides[port&1]
	row := s.taken
	s.taken++
	j.seq++
	handle, cause := s.handles[row], &s.batch.Meta[row]
	r := &s.rows[handle]
	r.time, r.seq, r.waits = s.times[row], j.seq, false
	switch {
	case s.sound:
		r.slot = s.slots[row]
	case s.Time != NoTime && s.batch.Cols[s.Time].IsNull(row):
		j.refuse(port, handle, operators.NullTime, "the join's time column is null")
		return
	case s.batch.AnyNull(s.Key, row):
		if r.slot = column.NoSlot; !j.engine.unkeyed(port, handle, cause) {
			j.refuse(port, handle, operators.NullKey, nullKeyDetail)
		}
		return
	default:
		j.findSlot(s, handle)
	}
	j.engine.arrive(port, handle, cause)
}

// findSlot gives the row being taken the slot of its key.
func (j *join) findSlot(s *side, handle int32) {
	s.rows[handle].slot = j.keys.Slot(s.batch, s.Key, s.taken-1)
	j.coverKeys()
}

// refuse rejects the row being taken.
func (j *join) refuse(port int, handle int32, reason operators.Reason, detail string) {
	s := &j.sides[port]
	j.ctx.Reject(operators.Rejection{Port: port, Reason: reason, Detail: detail, Row: s.arrivingRow, Schema: s.shown()})
	s.release(handle)
}

func (j *join) unkeyed(port int, handle int32, cause *column.Meta) bool {
	if j.outer[port] {
		j.pair(port, handle, column.NoRow, cause)
		j.sides[port].release(handle)
	}
	return j.outer[port]
}

func (j *join) keep(port int, handle int32) {
	s := &j.sides[port&1]
	j.keyed[s.rows[handle].slot].rows[port&1].push(s.rows, handle)
	if s.queued {
		j.enqueue(s, handle)
	}
}

// drop takes the oldest row of its key and side.
func (j *join) drop(port int, handle int32) {
	s := &j.sides[port&1]
	r := &s.rows[handle]
	j.keyed[r.slot].rows[port&1].first = r.next
	j.dismiss(s, handle)
}

// dismiss releases a row that was kept.
func (j *join) dismiss(s *side, handle int32) {
	if s.queued {
		s.arrivals.Remove(j.keys.Part(s.rows[handle].slot), handle)
	}
	s.release(handle)
}

// discard drops a kept row, and rejects it if it never came out.
func (j *join) discard(port int, handle int32, why string) {
	if j.sides[port].rows[handle].waits {
		j.rejectUnmatched(port, handle, why, 0)
	}
	j.engine.drop(port, handle)
}

func (j *join) rejectUnmatched(port int, handle int32, why string, others int64) {
	s := &j.sides[port]
	s.rejected = handle
	j.ctx.Reject(operators.Rejection{
		Port: port, Reason: operators.Unmatched, Detail: why, Row: s.heldRow, Schema: s.heldSchema, Others: others})
}

func (j *join) refTo(port int, handle int32) ref {
	return occupantOf(port, handle).ref(&j.sides[port].rows[handle])
}

func (j *join) live(r ref) bool { return j.sides[r.port&1].rows[r.handle].seq == r.seq }

func (j *join) appendRows(dst []ref, slot int32) []ref {
	for port, rows := range j.keyed[slot].rows {
		for handle := rows.first; handle != column.NoRow; handle = j.sides[port].rows[handle].next {
			dst = append(dst, j.refTo(port, handle))
		}
	}
	return dst
}

// pair joins a row, whose stamp the result takes, to one of the other side or to NoRow.
func (j *join) pair(port int, handle, other int32, cause *column.Meta) {
	if len(j.out.Meta) >= j.outLimit {
		j.engine.emit()
	}
	port &= 1
	j.pairs[port] = append(j.pairs[port], handle)
	j.pairs[1-port] = append(j.pairs[1-port], other)
	j.sides[port].store.AppendMeta(&j.out.Meta, handle, cause)
}

// gather fills out with the cells of the pairs.
func (j *join) gather() {
	j.sides[Left].gather(j.out.Cols, j.pairs[Left])
	j.sides[Right].gather(j.out.Cols[len(j.sides[Left].Output):], j.pairs[Right])
	j.pairs[Left], j.pairs[Right] = j.pairs[Left][:0], j.pairs[Right][:0]
}

func (j *join) emit() {
	j.gather()
	j.ctx.Emit(j.out)
	j.out.Reset()
}

// finish ends a call: only now may the handles and slots that it used be reused.
func (j *join) finish() {
	j.engine.emit()
	j.sides[Left].store.Recycle()
	j.sides[Right].store.Recycle()
	if j.keys.Len() > 2*(len(j.sides[Left].rows)+len(j.sides[Right].rows))+operators.SpareKeys {
		j.sweep()
	}
}

func (j *join) heldRows() int { return j.sides[Left].store.Len() + j.sides[Right].store.Len() }

// Report says how many rows wait, and what the oldest of them waits for.
func (j *join) Report() operators.Status {
	const heldBytes, keyBytes = 32, 32
	status := operators.Status{Rows: j.heldRows(), Bytes: j.keys.Bytes() + keyBytes*len(j.keyed) + j.idleKeys.Bytes()}
	oldest := Never
	for port := range j.sides {
		s := &j.sides[port]
		status.Bytes += s.store.Bytes() + heldBytes*s.store.Len() + s.arrivals.Bytes()
		for handle, r := range s.rows {
			if r.seq == 0 || !r.waits {
				continue
			}
			status.Waiting++
			if r.seq < oldest {
				oldest, status.WaitingSince, status.WaitingFor = r.seq, s.store.Stamp(int32(handle)), j.sides[1-port].Name
			}
		}
	}
	return status
}
