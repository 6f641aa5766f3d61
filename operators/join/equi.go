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
	j := &equi{garbageSize: e.GarbageSize, maxDelay: e.ticks(e.MaxDelay), instants: column.NewKeys([]column.Type{column.Long})}
	j.probe = column.Batch{Cols: []column.Vector{{Type: column.Long, Words: []int64{0}}}, Meta: make([]column.Meta, 1)}
	j.init(j, ctx, e.Spec, [2][]int{Left: e.Sides[Left].whole(), Right: e.Sides[Right].whole()})
	return j, nil
}

type equi struct {
	join
	garbageSize, maxDelay int64

	// instants has a slot for each key and time that has a row, which is never more
	// than one. The key's slot stands in for the partition, so that no key is hashed
	// twice. Rows are not chained: held.next is the instant.
	instants  *column.Keys
	occupants []occupant // by instant
	probe     column.Batch
	parts     []equiPart
}

type occupant struct {
	handle int32
	port   uint8
	taken  bool
}

type equiPart struct {
	kept   int
	joined []ref
	byTime timeline
}

var probeColumns = []int{0}

// instantOf returns the instant of a row, adding it if it is new.
func (e *equi) instantOf(row *held) int32 {
	e.probe.Cols[0].Words[0], e.probe.Meta[0].Part = row.time, row.slot
	instant := e.instants.Slot(&e.probe, probeColumns, 0)
	column.At(&e.occupants, instant)
	return instant
}

func (e *equi) arrive(port int, handle int32, cause *column.Meta) {
	row := &e.sides[port].rows[handle]
	e.touch(row.slot)
	part := column.At(&e.parts, cause.Part)
	instant := e.instantOf(row)
	switch there := e.occupants[instant]; {
	case !there.taken:
		row.waits = true
		e.occupy(instant, port, handle)
	case int(there.port) == port:
		e.discard(port, there.handle, "a row with the same key and time replaced it")
		row.waits = true
		e.keep(port, handle)
	default:
		e.pair(port, handle, there.handle, cause)
		e.sides[port].release(handle)
		if other := &e.sides[there.port].rows[there.handle]; other.waits {
			other.waits = false
			e.noteJoined(part, e.refTo(int(there.port), there.handle))
		}
	}
	if int64(part.kept) > e.garbageSize {
		e.collect(part, row.time)
	}
}

func (e *equi) keep(port int, handle int32) {
	e.occupy(e.instantOf(&e.sides[port].rows[handle]), port, handle)
}

func (e *equi) occupy(instant int32, port int, handle int32) {
	s := &e.sides[port]
	row := &s.rows[handle]
	row.next, e.occupants[instant] = instant, occupant{handle: handle, port: uint8(port), taken: true}
	if s.queued {
		e.enqueue(s, handle)
	}
	part := column.At(&e.parts, e.keys.Part(row.slot))
	part.kept++
	if !row.waits {
		e.noteJoined(part, e.refTo(port, handle))
	} else if e.maxDelay != Never {
		part.byTime.tidy(part.kept, &e.join)
		part.byTime.add(e.refTo(port, handle))
	}
}

func (e *equi) noteJoined(part *equiPart, r ref) {
	if len(part.joined) > 2*part.kept {
		part.joined = slices.DeleteFunc(part.joined, func(r ref) bool { return !e.live(r) })
	}
	part.joined = append(part.joined, r)
}

func (e *equi) drop(port int, handle int32) {
	s := &e.sides[port]
	row := &s.rows[handle]
	e.instants.Delete(row.next)
	e.occupants[row.next].taken = false
	e.parts[e.keys.Part(row.slot)].kept--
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
	for instant := range e.instants.In(slot) {
		dst = append(dst, e.refTo(int(e.occupants[instant].port), e.occupants[instant].handle))
	}
	return dst
}

func (e *equi) vacant(slot int32) bool {
	for range e.instants.In(slot) {
		return false
	}
	return true
}

// Forget drops a partition.
func (e *equi) Forget(part int32) {
	e.join.Forget(part)
	*column.At(&e.parts, part) = equiPart{}
}

// Report counts the index of instants too.
func (e *equi) Report() operators.Status {
	status := e.join.Report()
	status.Bytes += e.instants.Bytes() + 8*len(e.occupants) + refBytes*status.Rows
	return status
}
