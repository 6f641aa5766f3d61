package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Equi pairs the rows that have the same key and time, in whatever order they come.
type Equi struct {
	Spec
	// Once more than GarbageSize rows are kept, each arriving row clears out the
	// joined ones, and those that are more than MaxDelay older than it.
	GarbageSize int64
	MaxDelay    int64 // or Never
}

// New returns the operator.
func (e Equi) New(ctx operators.Context) (operators.Operator, error) {
	j := &equi{garbageSize: e.GarbageSize, maxDelay: e.ticks(e.MaxDelay), listsRows: e.Partitioned || e.Purge > 0 || e.TTL > 0}
	j.init(j, ctx, e.Spec, [2][]int{Left: e.Sides[Left].whole(), Right: e.Sides[Right].whole()})
	j.instants.sides = &j.sides
	return j, nil
}

type equi struct {
	join
	garbageSize, maxDelay int64

	instants instants
	parts    []equiPart

	// The rows of each key are listed only where the clock or a purge can drop them.
	listsRows bool
	byKey     column.Lists
}

type equiPart struct {
	kept   int
	joined []ref
	byTime timeline
}

// PushInterleaved takes rows of both sides.
func (e *equi) PushInterleaved(ports []*column.Batch, order []uint8) {
	e.admitAll(ports)
	e.cover(0)
	for len(order) > 0 {
		if e.sides[Left].sound && e.sides[Right].sound && !e.hasIndexes() && e.maxDelay != Never {
			if order = order[e.takeInOrder(order):]; len(order) == 0 {
				break
			}
		}
		e.take(int(order[0]))
		order = order[1:]
	}
	e.finish()
}

// takeInOrder is take and arrive without their calls, for rows that come in order of time and
// are the first or the second at their instant. It returns how many there were.
func (e *equi) takeInOrder(order []uint8) int {
	part, keys := &e.parts[0], e.instants.keys
	for i, port := range order {
		s := &e.sides[port&1]
		handle, slot, time := s.handles[s.taken], s.slots[s.taken], s.times[s.taken]
		key, row, seq := &keys[slot], &s.rows[handle], e.seq+1
		if time > key.newest && part.byTime.takesNext(time) {
			key.newest, key.latest = time, occupantOf(int(port), handle)
			row.time, row.seq, row.slot, row.part, row.waits = time, seq, slot, 0, true
			part.byTime.addNext(ref{time, seq, handle, port})
			part.kept++
		} else if other := e.instants.latest(slot, time); other != nil && key.latest.port() != int(port) {
			e.meet(part, int(port), handle, key.latest, &s.batch.Meta[s.taken])
		} else {
			return i
		}
		e.seq = seq
		if s.taken++; int64(part.kept) > e.garbageSize {
			e.collect(part, time)
		}
	}
	return len(order)
}

func (e *equi) arrive(port int, handle int32, cause *column.Meta) {
	port &= 1
	row := &e.sides[port].rows[handle]
	if int(row.slot) >= len(e.instants.keys) || int(cause.Part) >= len(e.parts) {
		e.cover(cause.Part)
	}
	e.touch(row.slot)
	part, there := &e.parts[cause.Part], nobody
	if row.time <= e.instants.keys[row.slot].newest {
		there = e.instants.find(row)
	}
	if there != nobody && there.port() != port {
		e.meet(part, port, handle, there, cause)
	} else {
		if there != nobody {
			e.discard(port, there.handle(), "a row with the same key and time replaced it")
		}
		row.waits, row.part = true, cause.Part
		e.occupy(part, occupantOf(port, handle), row)
	}
	if int64(part.kept) > e.garbageSize {
		e.collect(part, row.time)
	}
}

// meet pairs an arriving row, which is not kept, with one of the other side.
func (e *equi) meet(part *equiPart, port int, handle int32, there occupant, cause *column.Meta) {
	e.pair(port, handle, there.handle(), cause)
	e.sides[port&1].release(handle)
	if other := e.instants.row(there); other.waits {
		other.waits = false
		e.noteJoined(part, there, other)
	}
}

// cover makes room for the state of every key, and of a partition.
func (e *equi) cover(part int32) {
	column.At(&e.parts, part)
	for len(e.instants.keys) < e.keys.Cap() {
		e.instants.keys = append(e.instants.keys, newKeyInstants)
	}
}

func (e *equi) keep(port int, handle int32) {
	row := &e.sides[port].rows[handle]
	row.part = e.keys.Part(row.slot)
	e.cover(row.part)
	part, who := &e.parts[row.part], occupantOf(port, handle)
	if e.occupy(part, who, row); !row.waits {
		e.noteJoined(part, who, row)
	}
}

func (e *equi) occupy(part *equiPart, who occupant, row *held) {
	if key := &e.instants.keys[row.slot]; row.time >= key.newest {
		key.newest, key.latest = row.time, who
	}
	if e.hasIndexes() {
		e.index(who, row)
	}
	if part.kept++; e.maxDelay != Never {
		part.byTime.add(who.ref(row), &e.join)
	}
}

// hasIndexes reports whether rows are listed in any of the ways that most joins have no need of.
func (e *equi) hasIndexes() bool { return e.listsRows || e.instants.heads != nil }

func (e *equi) index(who occupant, row *held) {
	if e.instants.heads != nil {
		e.instants.hash(who, row)
	}
	if e.listsRows {
		e.byKey.PushBack(row.slot, int32(who))
	}
	if s := &e.sides[who.port()]; s.queued {
		e.enqueue(s, who.handle())
	}
}

func (e *equi) unindex(who occupant, row *held) {
	if e.instants.heads != nil {
		e.instants.unhash(who, row)
	}
	if e.listsRows {
		e.byKey.Remove(row.slot, int32(who))
	}
	e.sides[who.port()].arrivals.Remove(row.part, who.handle())
}

func (e *equi) noteJoined(part *equiPart, who occupant, row *held) {
	if len(part.joined) == cap(part.joined) {
		part.joined = e.compact(part.joined, 0)
	}
	part.joined = append(part.joined, who.ref(row))
}

func (e *equi) drop(port int, handle int32) {
	e.dropAll(&e.parts[e.sides[port].rows[handle].part], []ref{e.refTo(port, handle)})
}

// dropAll takes rows of a partition, and returns by port how many of them were still there.
func (e *equi) dropAll(part *equiPart, rows []ref) (dropped [2]int64) {
	for _, r := range rows {
		s := &e.sides[r.port&1]
		row := &s.rows[r.handle]
		if row.seq != r.seq {
			continue
		}
		if e.hasIndexes() {
			e.unindex(occupantOf(int(r.port), r.handle), row)
		}
		s.release(r.handle)
		dropped[r.port&1]++
	}
	part.kept -= int(dropped[Left] + dropped[Right])
	return dropped
}

func (e *equi) collect(part *equiPart, now int64) {
	const why = "no match came within max_delayed_time"
	if len(part.joined) > 0 {
		e.dropAll(part, part.joined)
		part.joined = part.joined[:0]
	}
	if e.refs = part.byTime.popBefore(e.refs[:0], now, e.maxDelay, &e.join); len(e.refs) == 0 {
		return
	}
	if e.ctx.ListsRejected() {
		e.discardAll(e.refs, why)
		return
	}
	first := int(e.refs[0].port)
	dropped := e.dropAll(part, e.refs)
	for _, port := range [...]int{first, 1 - first} {
		if dropped[port] > 0 {
			e.rejectUnmatched(port, column.NoRow, why, dropped[port]-1)
		}
	}
}

func (e *equi) appendRows(dst []ref, slot int32) []ref {
	for who := e.byKey.First(slot); who != column.NoRow; who = e.byKey.Next(who) {
		dst = append(dst, e.refTo(occupant(who).port(), occupant(who).handle()))
	}
	return dst
}

func (e *equi) deleteKey(slot int32) {
	e.cover(0)
	e.instants.keys[slot] = newKeyInstants
	e.join.deleteKey(slot)
}

// Forget drops a partition.
func (e *equi) Forget(part int32) {
	e.join.Forget(part)
	*column.At(&e.parts, part) = equiPart{}
}

// Report counts the index of instants too.
func (e *equi) Report() operators.Status {
	status := e.join.Report()
	status.Bytes += 4*len(e.instants.heads) + 16*len(e.instants.keys) + e.byKey.Bytes() + refBytes*status.Rows
	return status
}
