package join

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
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
	j := &equi{garbageSize: e.GarbageSize, maxDelay: e.ticks(e.MaxDelay), listsRows: e.Partitioned || e.Purge > 0}
	j.init(j, ctx, e.Spec, [2][]int{Left: e.Sides[Left].whole(), Right: e.Sides[Right].whole()})
	j.instants.sides = &j.sides
	return j, nil
}

type equi struct {
	join
	garbageSize, maxDelay int64

	instants instants
	parts    []equiPart

	// The rows of each key are listed only where a key can be dropped with rows in it.
	listsRows bool
	byKey     column.Lists
}

type equiPart struct {
	kept   int
	joined []ref
	byTime timeline
}

func (e *equi) arrive(port int, handle int32, cause *column.Meta) {
	port &= 1
	row := &e.sides[port].rows[handle]
	e.touch(row.slot)
	part := column.At(&e.parts, cause.Part)
	switch there := e.instants.find(row); {
	case there == nobody:
		row.waits = true
		e.occupy(port, handle, cause.Part)
	case there.port() == port:
		e.discard(port, there.handle(), "a row with the same key and time replaced it")
		row.waits = true
		e.occupy(port, handle, cause.Part)
	default:
		e.pair(port, handle, there.handle(), cause)
		e.sides[port].release(handle)
		if other := e.instants.row(there); other.waits {
			other.waits = false
			e.noteJoined(part, e.refTo(there.port(), there.handle()))
		}
	}
	if int64(part.kept) > e.garbageSize {
		e.collect(part, row.time)
	}
}

func (e *equi) keep(port int, handle int32) {
	part := e.keys.Part(e.sides[port].rows[handle].slot)
	column.At(&e.parts, part)
	e.occupy(port, handle, part)
}

func (e *equi) occupy(port int, handle, partition int32) {
	s, who := &e.sides[port&1], occupantOf(port, handle)
	row, part := &s.rows[handle], &e.parts[partition]
	e.instants.add(who, row)
	row.part = partition
	part.kept++
	if e.listsRows {
		e.byKey.PushBack(row.slot, int32(who))
	}
	if s.queued {
		e.enqueue(s, handle)
	}
	if r := e.refTo(port, handle); !row.waits {
		e.noteJoined(part, r)
	} else if e.maxDelay != Never {
		part.byTime.tidy(part.kept, &e.join)
		part.byTime.add(r)
	}
}

func (e *equi) noteJoined(part *equiPart, r ref) {
	if len(part.joined) > 2*part.kept {
		part.joined = slices.DeleteFunc(part.joined, func(r ref) bool { return !e.live(r) })
	}
	part.joined = append(part.joined, r)
}

func (e *equi) drop(port int, handle int32) {
	s, who := &e.sides[port&1], occupantOf(port, handle)
	row := &s.rows[handle]
	e.instants.remove(who, row)
	e.parts[row.part].kept--
	if e.listsRows {
		e.byKey.Remove(row.slot, int32(who))
	}
	e.dismiss(s, handle)
}

func (e *equi) collect(part *equiPart, now int64) {
	for _, r := range part.joined {
		if e.live(r) {
			e.drop(int(r.port), r.handle)
		}
	}
	part.joined = part.joined[:0]
	e.discardAll(part.byTime.popBefore(e.refs[:0], now, e.maxDelay, &e.join), "no match came within max_delayed_time")
}

func (e *equi) appendRows(dst []ref, slot int32) []ref {
	for who := e.byKey.First(slot); who != column.NoRow; who = e.byKey.Next(who) {
		dst = append(dst, e.refTo(occupant(who).port(), occupant(who).handle()))
	}
	return dst
}

func (e *equi) vacant(slot int32) bool { return e.instants.key(slot).rows == 0 }

func (e *equi) deleteKey(slot int32) {
	e.instants.key(slot).newest = dawn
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
