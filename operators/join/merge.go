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
	none, rest column.Batch
	matches    []int32 // scratch
}

// Push takes rows of one side.
func (m *mergedAsof) Push(port int, b *column.Batch) {
	ports := [2]*column.Batch{&m.none, &m.none}
	if ports[port] = b; !m.merge(ports[Left], ports[Right]) {
		m.asof.Push(port, b)
	}
}

// PushInterleaved takes rows of both sides.
func (m *mergedAsof) PushInterleaved(ports []*column.Batch, order []uint8) {
	if !m.merge(ports[Left], ports[Right]) {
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
	return s.isSound(b) && times[0] >= m.part(0).newest[port] && slices.IsSorted(times)
}

// merge takes both batches and reports true, if they are in order.
func (m *mergedAsof) merge(left, right *column.Batch) bool {
	if !m.inOrder(Left, left) || !m.inOrder(Right, right) {
		return false
	}
	part, rights := m.part(0), &m.sides[Right]
	horizon := part.newest[Right]
	if rights.taken = 0; right.Len() > 0 {
		m.admit(Right, right)
		horizon = rights.times[right.Len()-1]
	}
	for part.waiting > 0 && rights.taken < right.Len() {
		m.take(Right)
	}

	ready := 0
	if left.Len() > 0 {
		ready, _ = slices.BinarySearch(left.Cols[m.sides[Left].Time].Words, horizon)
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
	return true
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
	part, s := m.part(0), &m.sides[Right]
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
		if meta.Step = 0; releaser >= 0 {
			meta.Cause = max(meta.Cause, right.Meta[releaser].Cause)
		}
		matches[row] = m.find(slots[row], time)
	}
	if part.newest[Left] = times[len(times)-1]; next > s.taken {
		s.taken, part.newest[Right] = next, s.times[next-1]
	}
}

// supersede makes a right row the only one of its key.
func (m *mergedAsof) supersede(slot, handle int32, time int64) {
	s, kept := &m.sides[Right], &m.keyed[slot].rows[Right]
	for old := kept.first; old != column.NoRow; old = s.rows[old].next {
		s.release(old)
	}
	m.seq++
	s.rows[handle] = held{time: time, seq: m.seq, slot: slot, next: column.NoRow}
	*kept = chain{handle, handle}
}
