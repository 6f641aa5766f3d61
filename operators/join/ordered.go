package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// matcher is what tells an asof join from a window join.
type matcher interface {
	engine
	// match emits a left row that is ready. Those of one key come in time order.
	match(left int32, cause *column.Meta)
	// trim drops right rows of a key that no left row at or after a time can need.
	trim(slot int32, from int64)
}

// ordered holds left rows back until their matches are known. It relies on each
// side being in time order within a key, and rejects the rows that are not.
type ordered struct {
	join
	matcher matcher
	sorted  bool // the order holds across keys too

	// A left row at t is ready when a right row of its key is after t+reach, when a
	// row of any key on the pacing side is after t+lead, or when it has used up the
	// left side's patience. Either length may be Never.
	reach, lead int64
	pacing      int
	// purges is set if the waiting rows of an idle key go out, instead of keeping it alive.
	purges bool

	parts []orderedPart
	late  [2]lateRun // by port
	ready []ref      // scratch
}

type orderedPart struct {
	newest  [2]int64 // by port
	waiting int
	byTime  timeline // of the waiting rows, if there is a lead
}

func (o *ordered) init(m matcher, ctx operators.Context, spec Spec, sorted bool, stored [2][]int) {
	o.join.init(m, ctx, spec, stored)
	o.matcher, o.sorted, o.outer[Left] = m, sorted, true
	o.sides[Left].queued, o.sides[Left].patience = false, 0
	o.remembers, o.purges = !sorted, !sorted && spec.Purge > 0
	if spec.Purge == 0 {
		// A ttl bounds memory, so the newest times of a key go with its rows.
		o.idlePeriod = spec.TTL
	}
}

func (o *ordered) part(part int32) *orderedPart {
	for int(part) >= len(o.parts) {
		o.parts = append(o.parts, orderedPart{newest: [2]int64{dawn, dawn}})
	}
	return &o.parts[part]
}

func (o *ordered) arrive(port int, handle int32, cause *column.Meta) {
	port &= 1
	row := &o.sides[port].rows[handle]
	key, part := &o.keyed[row.slot], o.part(cause.Part)
	switch {
	case o.sorted && row.time < part.newest[port]:
		o.refuseLate(port, handle, part.newest[port], "it is older than an earlier row of its stream")
		return
	case row.time < key.newest[port]:
		o.refuseLate(port, handle, key.newest[port], "it is older than an earlier row of its stream and key")
		return
	}
	key.newest[port], part.newest[port] = row.time, max(part.newest[port], row.time)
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

// refuseLate rejects the row being taken. Many that are behind one time suggest that it was a wild one.
func (o *ordered) refuseLate(port int, handle int32, behind int64, detail string) {
	o.refuse(port, handle, operators.Late, detail)
	run, s := &o.late[port], &o.sides[port]
	if run.behind != behind {
		run.behind, run.rows = behind, 0
	}
	if run.rows++; run.rows >= operators.LateRun && !run.warned {
		run.warned = true
		operators.WarnOfLateRun(o.ctx, s.Schema[s.Time], behind)
	}
}

// unkeyed lets a left row wait for its turn where the output is sorted. It can
// have a key like any other, since no right row with that key is kept.
func (o *ordered) unkeyed(port int, handle int32, cause *column.Meta) bool {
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

// earliestLeft returns a time that no left row of the key still to be matched is before.
func (o *ordered) earliestLeft(key *keyState, part *orderedPart) int64 {
	switch {
	case !key.rows[Left].empty():
		return o.sides[Left].rows[key.rows[Left].first].time
	case o.sorted:
		return part.newest[Left]
	}
	return key.newest[Left]
}

func (o *ordered) keep(port int, handle int32) {
	if port == Left {
		o.wait(handle, o.part(o.keys.Part(o.sides[Left].rows[handle].slot)))
	} else {
		o.join.keep(Right, handle)
	}
}

func (o *ordered) wait(left int32, part *orderedPart) {
	o.join.keep(Left, left)
	part.waiting++
	if o.lead != Never {
		part.byTime.add(o.refTo(Left, left), &o.join)
	}
}

// releaseReady emits the left rows that the newest times have made ready.
func (o *ordered) releaseReady(key *keyState, part *orderedPart, cause *column.Meta) {
	if o.lead == Never {
		for waiting := &key.rows[Left]; !waiting.empty() && plus(o.sides[Left].rows[waiting.first].time, o.reach) < key.newest[Right]; {
			o.release(waiting.first, part, cause)
		}
		return
	}
	ready := part.byTime.popBefore(o.ready[:0], part.newest[o.pacing&1], o.lead, &o.join)
	if !o.sorted {
		rows := o.sides[Left].rows
		for left := key.rows[Left].first; left != column.NoRow &&
			plus(rows[left].time, o.reach) < key.newest[Right]; left = rows[left].next {
			ready = append(ready, o.refTo(Left, left))
		}
		sortByArrival(ready)
	}
	for _, r := range ready {
		if o.live(r) { // A row may be ready for both reasons.
			o.release(r.handle, part, cause)
		}
	}
	o.ready = ready
}

// release emits the first waiting row of its key.
func (o *ordered) release(left int32, part *orderedPart, cause *column.Meta) {
	o.matcher.match(left, cause)
	o.drop(Left, left)
	part.waiting--
	if slot := o.sides[Left].rows[left].slot; o.idlePeriod > 0 && !o.idleKeys.Has(slot) {
		o.restartIdle(slot)
	}
}

// releaseEarly emits a row that no input has made ready.
func (o *ordered) releaseEarly(left int32) {
	part := o.keys.Part(o.sides[Left].rows[left].slot)
	cause := o.ctx.Origin(part)
	o.release(left, o.part(part), &cause)
}

func (o *ordered) overdue(port int, handle int32) {
	if port == Left {
		o.releaseEarly(handle)
	} else {
		o.engine.drop(Right, handle)
	}
}

func (o *ordered) idle(slot int32) {
	waiting := &o.keyed[slot].rows[Left]
	for o.purges && !waiting.empty() {
		o.releaseEarly(waiting.first)
	}
	if waiting.empty() {
		o.join.idle(slot)
	}
}

// Flush of the right side emits every waiting row with the right rows seen so far.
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
	*o.part(part) = orderedPart{newest: [2]int64{dawn, dawn}}
}

// Save writes the newest times beside the keys and rows.
func (o *ordered) Save(e *column.Encoder) { o.save(e, func(int32) {}) }

// Load reads what Save wrote.
func (o *ordered) Load(d *column.Decoder) { o.load(d, func(int32) {}) }

func (o *ordered) save(e *column.Encoder, saveKey func(slot int32)) {
	saveTimes := func(newest [2]int64) {
		e.Word(newest[Left])
		e.Word(newest[Right])
	}
	operators.SavePartitions(o.ctx, e, func(part int32) { saveTimes(o.part(part).newest) })
	o.join.save(e, func(slot int32) {
		saveTimes(o.keyed[slot].newest)
		saveKey(slot)
	})
}

func (o *ordered) load(d *column.Decoder, loadKey func(slot int32)) {
	loadTimes := func(newest *[2]int64) { newest[Left], newest[Right] = d.Word(), d.Word() }
	operators.LoadPartitions(d, func(part int32) { loadTimes(&o.part(part).newest) })
	o.join.load(d, func(slot int32) {
		loadTimes(&o.keyed[slot].newest)
		loadKey(slot)
	})
}
