package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

const nullKeyDetail = "a null key matches nothing"

// engine is what a kind of join adds to the base. The base has a default for each method but arrive.
type engine interface {
	// arrive applies the join's rule to a row, and keeps or releases it.
	arrive(port int, handle int32, cause *column.Meta)
	// arriveWithNullKey takes a row with a null in its key, or returns false to have it rejected.
	arriveWithNullKey(port int, handle int32, cause *column.Meta) bool
	// keep enters a row in the engine's indexes, after all that came before it.
	keep(port int, handle int32)
	// drop undoes keep and releases the row.
	drop(port int, handle int32)
	// timeOut takes a row that has been kept for its side's timeout.
	timeOut(port int, handle int32)
	// expireKey takes a key that has had no row for the idle period.
	expireKey(slot int32)
	// appendRows lists the rows of a key.
	appendRows(dst []rowRef, slot int32) []rowRef
	// deleteKey forgets a key that has no rows.
	deleteKey(slot int32)
	// emit hands on what has been joined.
	emit()
}

// join is the base of every engine. It holds the keys, which the two sides share, and the rows.
//
// A call goes through three steps. admit stores a whole batch. take hands its rows to the engine
// one by one, which keeps or releases each and notes pairs. finish emits the pairs. Between calls
// no pair is pending, and every row in a store is kept.
//
// On hot paths "port & 1" tells the compiler that an index needs no bounds check.
type join struct {
	engine engine
	ctx    operators.Context
	sides  [2]side
	// outer tells by port whether a row without a match comes out with nulls.
	outer [2]bool

	keys  *state.Keys
	keyed []keyState // by slot
	// keepsEmptyKeys is set if a key without rows still has state, such as its newest times.
	keepsEmptyKeys bool
	idlePeriod     int64        // after which a key expires; 0 is never
	idleKeys       state.Queues // by partition: the keys, the longest idle first

	arrivals int64 // how many rows have been taken
	now      int64 // the clock during this call

	pairs    [2][]int32 // by port: the handle of each row of out, whose cells are not gathered yet
	out      *column.Batch
	outLimit int      // the most pairs in out
	refs     []rowRef // scratch
}

// keyState fits half a cache line, so that a row of a rare key costs one miss.
type keyState struct {
	rows   [2]chain // by port
	newest [2]int64 // by port: the greatest time so far, in joins that check the order within a key
}

var newKey = keyState{
	rows:   [2]chain{{first: column.NoRow}, {first: column.NoRow}},
	newest: [2]int64{minTime, minTime},
}

// init prepares the base. By port, extra lists the columns to store beside those of the output.
func (j *join) init(e engine, ctx operators.Context, spec Spec, extra [2][]int) {
	j.engine = e
	j.ctx = ctx
	j.idlePeriod = spec.Purge
	j.out = column.NewBatch(spec.Schema())
	j.outLimit = column.BatchRows
	for port := range j.sides {
		j.sides[port].init(spec.Sides[port], extra[port])
		j.sides[port].timeOutAfter(spec.TTL)
	}
	j.declare(spec)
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
	j.sides[port].admit(b, &j.keys.Keys, j.now)
	j.growKeyed()
}

// growKeyed gives each new key its state.
func (j *join) growKeyed() {
	for len(j.keyed) < j.keys.Cap() {
		j.keyed = append(j.keyed, newKey)
	}
}

// take hands the next row of a side's batch to the engine.
func (j *join) take(port int) {
	s := &j.sides[port&1]
	row := s.taken
	s.taken++
	j.arrivals++
	handle, cause := s.handles[row], &s.batch.Meta[row]
	r := &s.rows[handle]
	r.time = s.times[row]
	r.arrival = j.arrivals
	r.waits = false
	switch {
	case s.noNulls:
		r.slot = s.slots[row]
	case s.Time != NoTime && s.batch.Cols[s.Time].IsNull(row):
		j.rejectArriving(port, handle, operators.NullTime, "the join's time column is null")
		return
	case s.batch.AnyNull(s.Key, row):
		r.slot = column.NoSlot
		accepted := j.engine.arriveWithNullKey(port, handle, cause)
		if !accepted {
			j.rejectArriving(port, handle, operators.NullKey, nullKeyDetail)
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
	j.growKeyed()
}

// rejectArriving rejects and releases the row being taken.
func (j *join) rejectArriving(port int, handle int32, reason operators.Reason, detail string) {
	s := &j.sides[port]
	j.ctx.Reject(operators.Rejection{Port: port, Reason: reason, Detail: detail, Row: s.arrivingRow, Schema: s.shown()})
	s.release(handle)
}

func (j *join) arriveWithNullKey(port int, handle int32, cause *column.Meta) bool {
	if !j.outer[port] {
		return false
	}
	j.pair(port, handle, column.NoRow, cause)
	j.sides[port].release(handle)
	return true
}

func (j *join) keep(port int, handle int32) {
	s := &j.sides[port&1]
	j.keyed[s.rows[handle].slot].rows[port&1].push(s.rows, handle)
	if s.queued {
		j.enqueue(s, handle)
	}
}

// drop must be given the oldest row of its key and side.
func (j *join) drop(port int, handle int32) {
	s := &j.sides[port&1]
	r := &s.rows[handle]
	j.keyed[r.slot].rows[port&1].first = r.next
	if s.queued {
		s.queue.Remove(j.keys.Part(r.slot), handle)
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

// rejectUnmatched rejects a kept row, and counts others with it.
func (j *join) rejectUnmatched(port int, handle int32, why string, others int64) {
	s := &j.sides[port]
	s.rejected = handle
	j.ctx.Reject(operators.Rejection{
		Port: port, Reason: operators.Unmatched, Detail: why, Row: s.rejectedRow, Schema: s.storedSchema, Others: others})
}

func (j *join) refTo(port int, handle int32) rowRef {
	return rowIDOf(port, handle).ref(&j.sides[port].rows[handle])
}

// isLive reports whether the row that r was made for has not been released.
func (j *join) isLive(r rowRef) bool { return j.sides[r.port&1].rows[r.handle].arrival == r.arrival }

func (j *join) appendRows(dst []rowRef, slot int32) []rowRef {
	for port, rows := range j.keyed[slot].rows {
		for handle := rows.first; handle != column.NoRow; handle = j.sides[port].rows[handle].next {
			dst = append(dst, j.refTo(port, handle))
		}
	}
	return dst
}

// appendSide lists the rows that a side keeps, in no order.
func (j *join) appendSide(dst []rowRef, port int) []rowRef {
	for handle, r := range j.sides[port].rows {
		if r.arrival != released {
			dst = append(dst, j.refTo(port, int32(handle)))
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
	j.pairs[Left] = j.pairs[Left][:0]
	j.pairs[Right] = j.pairs[Right][:0]
}

func (j *join) emit() {
	j.gather()
	j.ctx.Emit(j.out)
	j.out.Reset()
}

// finish ends a call. Only now may the handles and slots that it used be reused.
func (j *join) finish() {
	j.engine.emit()
	j.sides[Left].store.Recycle()
	j.sides[Right].store.Recycle()
	handles := len(j.sides[Left].rows) + len(j.sides[Right].rows)
	if j.keys.Len() > 2*handles+operators.SpareKeys {
		j.deleteEmptyKeys()
	}
}

// Report says how many rows wait, and what the oldest of them waits for.
func (j *join) Report() operators.Status {
	var status operators.Status
	oldest := Never
	for port := range j.sides {
		s := &j.sides[port]
		status.Rows += s.store.Len()
		for handle, r := range s.rows {
			if r.arrival == released || !r.waits {
				continue
			}
			status.Waiting++
			if r.arrival < oldest {
				oldest = r.arrival
				status.WaitingSince = s.store.Stamp(int32(handle))
				status.WaitingFor = j.sides[1-port].Name
			}
		}
	}
	return status
}
