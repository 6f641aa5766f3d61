package join

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// mergedAsof is a sorted asof join outside partitions and without timers. What it
// emits does not depend on how the sides are interleaved, so batches that are in
// order can be merged by time, and a left row that need not wait is never stored.
// All other rows take the common path, on the same state.
type mergedAsof struct {
	*asof
	none    column.Batch // always empty
	rest    column.Batch // scratch
	matches []int32      // scratch
}

// Push takes rows of one side.
func (m *mergedAsof) Push(port int, b *column.Batch) {
	ports := [2]*column.Batch{&m.none, &m.none}
	ports[port] = b
	if m.inOrder(port, b) {
		m.merge(ports[Left], ports[Right])
	} else {
		m.asof.Push(port, b)
	}
}

// PushInterleaved takes rows of both sides.
func (m *mergedAsof) PushInterleaved(ports []*column.Batch, order []uint8) {
	if m.inOrder(Left, ports[Left]) && m.inOrder(Right, ports[Right]) {
		m.merge(ports[Left], ports[Right])
	} else {
		m.asof.PushInterleaved(ports, order)
	}
}

// inOrder reports whether no row of a batch is late or has a null where it matters.
func (m *mergedAsof) inOrder(port int, b *column.Batch) bool {
	if b.Len() == 0 {
		return true
	}
	s := &m.sides[port]
	times := b.Cols[s.Time].Words
	return s.hasNoNulls(b) && times[0] >= m.partition(0).newest[port] && slices.IsSorted(times)
}

// merge takes two batches that are in order.
func (m *mergedAsof) merge(left, right *column.Batch) {
	part, rights := m.partition(0), &m.sides[Right]
	watermark := part.newest[Right]
	rights.taken = 0
	if right.Len() > 0 {
		m.admit(Right, right)
		watermark = rights.times[right.Len()-1]
	}

	// Left rows of earlier batches come out first.
	for part.waiting > 0 && rights.taken < right.Len() {
		m.take(Right)
	}

	// Those of this batch that are before the last right row need not wait.
	ready := 0
	if left.Len() > 0 {
		ready, _ = slices.BinarySearch(left.Cols[m.sides[Left].Time].Words, watermark)
	}
	if ready > 0 {
		m.emitReady(m.rest.View(left, 0, ready), right)
	}

	// The left rows that remain are not before any right row, so nothing more comes out.
	if ready < left.Len() {
		m.admit(Left, m.rest.View(left, ready, left.Len()))
		for range left.Len() - ready {
			m.take(Left)
		}
	}
	for rights.taken < right.Len() {
		m.take(Right)
	}
	m.finish()
}

// emitReady puts out left rows that some right row is after, when none waits before them.
func (m *mergedAsof) emitReady(left, right *column.Batch) {
	lefts, rights := &m.sides[Left], &m.sides[Right]
	m.gather()
	m.matches = m.matches[:0]
	metas := column.Extend(&m.out.Meta, left.Len())
	copy(metas, left.Meta)
	m.matchAll(left, right, column.Extend(&m.matches, left.Len()), metas)
	for i, col := range lefts.Output {
		m.out.Cols[i].AppendAll(&left.Cols[col])
	}
	rights.gather(m.out.Cols[len(lefts.Output):], m.matches)
}

// matchAll takes right rows up to the time of each left row, and finds its match.
func (m *mergedAsof) matchAll(left, right *column.Batch, matches []int32, metas []column.Meta) {
	part, s := m.partition(0), &m.sides[Right]
	times, slots := left.Cols[m.sides[Left].Time].Words, m.keys.Find(left, m.sides[Left].Key)
	next, seen := s.taken, part.newest[Right]
	for row, time := range times {
		// A row comes out on account of the first right row after it, unless that came first.
		releaser := next - 1
		if time >= seen {
			for ; s.times[next] <= time; next++ {
				m.supersede(s.slots[next], s.handles[next], s.times[next])
			}
			releaser = next
		}
		meta := &metas[row]
		meta.Step = 0
		if releaser >= 0 {
			meta.Cause = max(meta.Cause, right.Meta[releaser].Cause)
		}
		matches[row] = m.find(slots[row], time)
	}
	part.newest[Left] = times[len(times)-1]
	if next > s.taken {
		s.taken = next
		part.newest[Right] = s.times[next-1]
	}
}

// supersede makes a right row the only one of its key.
func (m *mergedAsof) supersede(slot, handle int32, time int64) {
	s, kept := &m.sides[Right], &m.keyed[slot].rows[Right]
	for old := kept.first; old != column.NoRow; old = s.rows[old].next {
		s.release(old)
	}
	m.arrivals++
	s.rows[handle] = rowState{time: time, arrival: m.arrivals, slot: slot, next: column.NoRow}
	*kept = chain{handle, handle}
}
