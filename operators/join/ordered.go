package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// matcher is what tells an asof join from a window join.
type matcher interface {
	engine
	// match pairs a left row that is ready. Those of one key come in time order.
	match(left int32, cause *column.Meta)
	// trim drops right rows of a key that no left row at or after a time can need.
	trim(slot int32, from int64)
}

// ordered holds each left row back until all the right rows that it could match have come.
//
// It relies on each side being in time order within a key, and rejects the rows that are not. So
// the chains of a key are in time order, the left chain has just the rows that still wait, and a
// right row proves that no earlier one of its key will follow.
//
// A left row at time t is ready, and goes to matcher.match, at the first of these:
//
//  1. A right row of its key is after t+keyReach. Its matches are then complete.
//  2. A row of any key on the watermark side is after t+watermarkReach. Its key may have gone quiet.
//  3. It has waited for the left side's timeout on the clock.
//  4. The right side is flushed, or its key is purged.
//  5. The right side has a watermark, and that is after t+keyReach.
type ordered struct {
	join
	matcher matcher
	sorted  bool // the order holds across keys too

	keyReach       int64 // or Never
	watermarkReach int64 // or Never
	watermarkPort  int
	// purgesWaiting is set if the waiting rows of an idle key go out, instead of keeping it alive.
	purgesWaiting bool

	partitions []orderedPartition
	late       [2]lateRun // by port
	ready      []rowRef   // scratch
}

type orderedPartition struct {
	newest  [2]int64 // by port: the greatest time of any key
	waiting int      // how many left rows
	byTime  timeline // those rows, if there is a watermarkReach or may be a watermark
}

var newOrderedPartition = orderedPartition{newest: [2]int64{minTime, minTime}}

func (o *ordered) init(m matcher, ctx operators.Context, spec Spec, sorted bool, extra [2][]int) {
	o.join.init(m, ctx, spec, extra)
	o.matcher = m
	o.sorted = sorted
	o.outer[Left] = true
	o.sides[Left].timeOutAfter(0) // The ttl is for right rows: every left row comes out.
	o.keepsEmptyKeys = !sorted
	o.purgesWaiting = !sorted && spec.Purge > 0
	if spec.Purge == 0 {
		// A ttl bounds memory, so the newest times of a key go with its rows.
		o.idlePeriod = spec.TTL
	}
	o.declareNewestTimes()
}

func (o *ordered) declareNewestTimes() {
	byPartition := o.ctx.State().ByPartition()
	for port, name := range sideNames {
		declareTime(byPartition.Under(name), "newest time", func(part int32) *int64 { return &o.partition(part).newest[port] })
		declareTime(o.keys.Scope().Under(name), "newest time", func(slot int32) *int64 {
			o.growKeyed()
			return &o.keyed[slot].newest[port]
		})
	}
	byPartition.Derived(state.SizedBy(o.partitionBytes))
}

func (o *ordered) partitionBytes() int {
	total := column.SliceBytes(o.partitions)
	for i := range o.partitions {
		total += o.partitions[i].byTime.bytes()
	}
	return total
}

func (o *ordered) partition(part int32) *orderedPartition {
	for int(part) >= len(o.partitions) {
		o.partitions = append(o.partitions, newOrderedPartition)
	}
	return &o.partitions[part]
}

func (o *ordered) arrive(port int, handle int32, cause *column.Meta) {
	port &= 1
	row := &o.sides[port].rows[handle]
	key, part := &o.keyed[row.slot], o.partition(cause.Part)
	switch {
	case o.sorted && row.time < part.newest[port]:
		o.rejectLate(port, handle, part.newest[port], "it is older than an earlier row of its stream")
		return
	case row.time < key.newest[port]:
		o.rejectLate(port, handle, key.newest[port], "it is older than an earlier row of its stream and key")
		return
	}
	key.newest[port] = row.time
	part.newest[port] = max(part.newest[port], row.time)
	o.touch(row.slot)
	if port == Left {
		row.waits = true
		o.wait(handle, part)
	} else {
		o.join.keep(Right, handle)
	}
	o.releaseReady(key, part, cause)
	if port == Right {
		o.matcher.trim(row.slot, o.earliestLeft(key, part))
	}
}

// lateRun counts the rows that were late behind one and the same time.
type lateRun struct {
	behind int64
	rows   int
	warned bool
}

// rejectLate rejects the row being taken. Many that are behind one time suggest that it was a wild one.
func (o *ordered) rejectLate(port int, handle int32, behind int64, detail string) {
	o.rejectArriving(port, handle, operators.Late, detail)
	run, s := &o.late[port], &o.sides[port]
	if run.behind != behind {
		run.behind = behind
		run.rows = 0
	}
	run.rows++
	if run.rows >= operators.LateRun && !run.warned {
		run.warned = true
		operators.WarnOfLateRun(o.ctx, s.Schema[s.Time], behind)
	}
}

// arriveWithNullKey emits a left row without a match. Where the output is sorted the row waits for
// its turn. It can have a slot like any other, since no right row with that key is kept.
func (o *ordered) arriveWithNullKey(port int, handle int32, cause *column.Meta) bool {
	switch s := &o.sides[port]; {
	case port == Right:
		return false
	case o.sorted:
		o.findSlot(s, handle)
		o.engine.arrive(Left, handle, cause)
	default:
		o.matcher.match(handle, cause)
		s.release(handle)
	}
	return true
}

// earliestLeft returns a lower bound on the times of the key's left rows that wait or are yet to come.
func (o *ordered) earliestLeft(key *keyState, part *orderedPartition) int64 {
	switch {
	case !key.rows[Left].empty():
		return o.sides[Left].rows[key.rows[Left].first].time
	case o.sorted:
		return part.newest[Left]
	}
	return key.newest[Left]
}

func (o *ordered) keep(port int, handle int32) {
	if port == Right {
		o.join.keep(Right, handle)
		return
	}
	part := o.keys.Part(o.sides[Left].rows[handle].slot)
	o.wait(handle, o.partition(part))
}

// wait keeps a left row until it is ready.
func (o *ordered) wait(left int32, part *orderedPartition) {
	o.join.keep(Left, left)
	part.waiting++
	awaitsWatermark := o.awaitsWatermark()
	if o.watermarkReach != Never || awaitsWatermark {
		part.byTime.add(o.refTo(Left, left), &o.join)
	}
	if row := &o.sides[Left].rows[left]; awaitsWatermark {
		operators.WakeAt(o.ctx, o.keys.Part(row.slot), o.dueFor(row.time))
	}
}

// isComplete reports whether a right row of its key has passed a left row, which may be NoRow.
func (o *ordered) isComplete(left int32, key *keyState) bool {
	return left != column.NoRow && plus(o.sides[Left].rows[left].time, o.keyReach) < key.newest[Right]
}

// releaseReady emits the left rows that a row of a key has made ready, by rules 1 and 2.
func (o *ordered) releaseReady(key *keyState, part *orderedPartition, cause *column.Meta) {
	if o.watermarkReach == Never {
		for o.isComplete(key.rows[Left].first, key) {
			o.release(key.rows[Left].first, part, cause)
		}
		return
	}
	ready := part.byTime.popBefore(o.ready[:0], part.newest[o.watermarkPort&1], o.watermarkReach, &o.join)
	if !o.sorted { // In a sorted join, rule 2 finds all that rule 1 would.
		for left := key.rows[Left].first; o.isComplete(left, key); left = o.sides[Left].rows[left].next {
			ready = append(ready, o.refTo(Left, left))
		}
		sortByArrival(ready)
	}
	for _, r := range ready {
		if o.isLive(r) { // A row that is ready by both rules is listed twice.
			o.release(r.handle, part, cause)
		}
	}
	o.ready = ready
}

// release emits a left row, which is the first that waits for its key.
func (o *ordered) release(left int32, part *orderedPartition, cause *column.Meta) {
	o.matcher.match(left, cause)
	o.drop(Left, left)
	part.waiting--

	// A key that outlived its idle period because of this row is watched again.
	slot := o.sides[Left].rows[left].slot
	if o.idlePeriod > 0 && !o.idleKeys.Has(slot) {
		o.restartIdle(slot)
	}
}

// releaseEarly emits a left row by rule 3 or 4, with the right rows that have come so far.
func (o *ordered) releaseEarly(left int32) {
	part := o.keys.Part(o.sides[Left].rows[left].slot)
	cause := o.ctx.Origin(part)
	o.release(left, o.partition(part), &cause)
}

func (o *ordered) timeOut(port int, handle int32) {
	if port == Left {
		o.releaseEarly(handle)
	} else {
		o.engine.drop(Right, handle)
	}
}

func (o *ordered) expireKey(slot int32) {
	waiting := &o.keyed[slot].rows[Left]
	for o.purgesWaiting && !waiting.empty() {
		o.releaseEarly(waiting.first)
	}
	if waiting.empty() {
		o.join.expireKey(slot)
	}
}

// Flush of the right side emits every waiting row.
func (o *ordered) Flush(port int) {
	if port != Right {
		return
	}
	o.now = o.ctx.Now()
	waiting := o.appendSide(nil, Left)
	sortByArrival(waiting)
	for _, r := range waiting {
		o.releaseEarly(r.handle)
	}
	o.finish()
}

// Forget drops a partition.
func (o *ordered) Forget(part int32) {
	o.join.Forget(part)
	*o.partition(part) = newOrderedPartition
}
