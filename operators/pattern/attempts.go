package pattern

import "github.com/freshet-sql/freshet/internal/data/column"

// attempts holds the partial matches of all partitions, each under a number.
type attempts struct {
	list  []attempt
	cells []int32 // width for each attempt, as the elements have laid them out
	width int
	blank []int32 // the cells of a new attempt
	free  []int32

	arrivals uint64
	started  column.Lists // by partition, those that have a row, oldest first; only under within
}

type attempt struct {
	part    int32
	stage   int32 // the furthest that it waits at; negative if the number is free
	waits   int32 // in how many lists
	owes    int32 // the stage plus one at which it starts a new attempt when it first takes a row
	hasRow  bool
	since   int64  // the stamp of its first row
	reached int64  // the clock when it got to its stage
	arrival uint64 // orders the attempts of a stage
	seen    uint64 // the serial of the last row that it took, or that made it
}

// The cells of an element in an attempt are these two, then its first rows, then its last
// rows with the newest first.
const (
	countCell = iota // of its rows; for an absence, 1 once it has lasted
	listCell         // the list that the attempt waits in, or NoSlot
	rowCells
)

// layOut gives each element room for the rows that anything refers to.
func (m *matcher) layOut() {
	for _, ref := range m.refs() {
		if e := &m.elements[ref.Element]; ref.FromLast && e.Max > 1 {
			e.lasts = max(e.lasts, ref.Index+1)
		} else {
			e.firsts = max(e.firsts, ref.Index+1)
		}
	}
	for i := range m.elements {
		e := &m.elements[i]
		e.offset, m.blank = len(m.blank), append(m.blank, 0, column.NoSlot)
		for range e.firsts + e.lasts {
			m.blank = append(m.blank, column.NoRow)
		}
	}
	m.width = len(m.blank)
}

func (m *matcher) cell(a int32, e *element, which int) *int32 {
	return &m.cells[int(a)*m.width+e.offset+which]
}

func (m *matcher) rowsOf(a int32, e *element) []int32 {
	start := int(a)*m.width + e.offset + rowCells
	return m.cells[start : start+e.firsts+e.lasts]
}

func (m *matcher) handleOf(a int32, ref Ref) int32 {
	e := &m.elements[ref.Element]
	if ref.FromLast && e.Max > 1 {
		return *m.cell(a, e, rowCells+e.firsts+ref.Index)
	}
	return *m.cell(a, e, rowCells+ref.Index)
}

// create returns an attempt without rows that waits nowhere yet.
func (m *matcher) create(part int32) (a int32) {
	if n := len(m.free); n > 0 {
		a, m.free = m.free[n-1], m.free[:n-1]
		copy(m.cells[int(a)*m.width:], m.blank)
	} else {
		a = int32(len(m.list))
		m.list, m.cells = append(m.list, attempt{}), append(m.cells, m.blank...)
	}
	m.list[a] = attempt{part: part, seen: m.serial}
	return a
}

// copyBefore returns a new attempt with the rows that another has from before a stage.
func (m *matcher) copyBefore(from int32, stage int) int32 {
	a := m.create(m.list[from].part)
	hasRow := false
	for i := range m.elements[:m.Stages[stage].Elements[0]] {
		e := &m.elements[i]
		*m.cell(a, e, countCell) = *m.cell(from, e, countCell)
		hasRow = hasRow || !e.Absent && *m.cell(a, e, countCell) > 0
		for place, handle := range m.rowsOf(from, e) {
			m.rowsOf(a, e)[place] = m.retain(e, handle)
		}
	}
	if hasRow {
		m.list[a].hasRow, m.list[a].since = true, m.list[from].since
		if m.Within >= 0 {
			m.started.InsertAfter(m.list[a].part, from, a)
		}
	}
	return a
}

// capture adds the offered row to an element of an attempt, and returns how many rows that has.
func (m *matcher) capture(a int32, e *element) int {
	if at := &m.list[a]; !at.hasRow {
		at.hasRow, at.since = true, m.cause.Stamp
		if m.Within >= 0 {
			m.started.PushBack(at.part, a)
		}
	}
	rows, count := m.rowsOf(a, e), m.cell(a, e, countCell)
	if int(*count) < e.firsts {
		rows[*count] = m.retain(e, m.offered())
	}
	if last := rows[e.firsts:]; len(last) > 0 {
		m.release(e, last[len(last)-1])
		copy(last[1:], last)
		last[0] = m.retain(e, m.offered())
	}
	*count = min(*count, MaxCount-1) + 1
	return int(*count)
}

// MaxCount stands for no upper limit on an element's rows.
const MaxCount = 1<<31 - 1

// offered stores the offered row, once. The matcher uses it until the offer ends.
func (m *matcher) offered() int32 {
	if m.handle == column.NoRow {
		in := &m.inputs[m.port]
		m.handle = in.store.Add(&in.held, m.row)
		*column.At(&in.users, m.handle) = 1
	}
	return m.handle
}

func (m *matcher) endOffer() { m.inputs[m.port].release(m.handle) }

func (m *matcher) retain(e *element, handle int32) int32 {
	if handle != column.NoRow {
		m.inputs[e.Port].users[handle]++
	}
	return handle
}

func (m *matcher) release(e *element, handle int32) { m.inputs[e.Port].release(handle) }

func (in *input) release(handle int32) {
	if handle == column.NoRow {
		return
	}
	if in.users[handle]--; in.users[handle] == 0 {
		in.store.Release(handle)
	}
}

// end takes an attempt out of every list and frees it.
func (m *matcher) end(a int32) {
	for i := range m.elements {
		e := &m.elements[i]
		m.leave(a, e)
		for _, handle := range m.rowsOf(a, e) {
			m.release(e, handle)
		}
	}
	at := &m.list[a]
	if at.hasRow && m.Within >= 0 {
		m.started.Remove(at.part, a)
	}
	at.stage, m.free = -1, append(m.free, a)
}
