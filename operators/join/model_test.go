package join

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// model is a join of one partition, written from the rules with nested loops over
// every row that ever came.
type model struct {
	def  definition
	spec Spec
	now  int64
	rows []*modelRow // those accepted, in order

	out, rejected []string
}

type modelRow struct {
	event
	came        int64
	kept, waits bool
}

var noID = column.NullOf(column.Long)

func (m *model) each(port int, test func(*modelRow) bool) (rows []*modelRow) {
	for _, r := range m.rows {
		if r.port == port && test(r) {
			rows = append(rows, r)
		}
	}
	return rows
}

func (m *model) keptFor(port int, key string) []*modelRow {
	return m.each(port, func(r *modelRow) bool { return r.kept && r.key == key && key != "" })
}

func (m *model) emit(a, b *modelRow, more ...column.Value) {
	cells := []column.Value{noID, noID}
	for _, r := range []*modelRow{a, b} {
		if r != nil {
			cells[1-r.port] = column.LongValue(r.id)
		}
	}
	m.out = append(m.out, fmt.Sprint(append(cells, more...)))
}

func (m *model) reject(r *modelRow, reason operators.Reason) {
	m.rejected = append(m.rejected, fmt.Sprint(r.id, " ", reason))
}

func (m *model) forget(r *modelRow) {
	if r.waits {
		m.reject(r, operators.Unmatched)
	}
	r.kept = false
	r.waits = false
}

func (m *model) push(e event) {
	r := &modelRow{event: e, came: m.now}
	if m.spec.Sides[e.port].Time == NoTime {
		r.time = m.now / ms
	} else if e.nullTime {
		m.reject(r, operators.NullTime)
		return
	}
	switch def := m.def.(type) {
	case Asof:
		m.pushOrdered(r, def.Sorted)
	case Window:
		m.pushOrdered(r, def.Sorted)
	case Equi:
		m.pushEqui(r, def)
	case Lookup:
		m.pushPlain(r, [2]bool{Left: !def.Inner}, func() {
			if r.port == Left {
				m.meet(r, !def.Inner)
			} else {
				m.retain(r, def.Match)
			}
		})
	case Semi:
		m.pushPlain(r, [2]bool{}, func() { m.pushSemi(r, def) })
	case Snapshot:
		m.pushPlain(r, [2]bool{def.Full, def.Full}, func() {
			m.meet(r, def.Full)
			m.retain(r, def.Match[r.port])
		})
	}
}

func (m *model) pushPlain(r *modelRow, outer [2]bool, rule func()) {
	switch {
	case r.key != "":
		m.rows = append(m.rows, r)
		rule()
	case outer[r.port]:
		m.emit(r, nil)
	default:
		m.reject(r, operators.NullKey)
	}
}

func (m *model) meet(r *modelRow, outer bool) bool {
	others := m.keptFor(1-r.port, r.key)
	for _, other := range others {
		m.emit(r, other)
	}
	if others == nil && outer {
		m.emit(r, nil)
	}
	return others != nil
}

func (m *model) retain(r *modelRow, match Match) {
	for _, old := range m.keptFor(r.port, r.key) {
		if match == MatchFirst || match == MatchLast && old.time > r.time {
			return
		}
		old.kept = match == MatchAll
	}
	r.kept = true
}

func (m *model) pushSemi(r *modelRow, def Semi) {
	if r.port == Left {
		r.waits = !m.meet(r, false)
		r.kept = r.waits
		return
	}
	for _, left := range m.keptFor(Left, r.key) {
		m.emit(left, r)
		left.kept = false
		left.waits = false
	}
	m.retain(r, def.Match)
}

func (m *model) pushEqui(r *modelRow, def Equi) {
	m.pushPlain(r, [2]bool{}, func() {
		r.kept = true
		r.waits = true
		kept := 0
		for _, old := range m.rows[:len(m.rows)-1] {
			switch {
			case !old.kept || old.key != r.key || old.time != r.time:
			case old.port == r.port:
				m.forget(old)
			default:
				m.emit(r, old)
				old.waits = false
				r.kept = false
				r.waits = false
			}
		}
		for _, old := range m.rows {
			kept += int(column.BoolWord(old.kept))
		}
		for _, old := range m.rows {
			if int64(kept) > def.GarbageSize && (!old.waits || (r.time-old.time)*ms > def.MaxDelay) {
				m.forget(old)
			}
		}
	})
}

func (m *model) pushOrdered(r *modelRow, sorted bool) {
	w, _ := m.def.(Window)
	late := m.each(r.port, func(old *modelRow) bool { return (sorted || old.key == r.key) && old.time > r.time }) != nil
	if r.port == Right && w.SincePrevious && w.Sides[Left].Time != NoTime {
		late = late || m.each(Left, func(left *modelRow) bool {
			return left.key == r.key && !left.waits && (r.time < left.time || w.ClosedRight && r.time == left.time)
		}) != nil
	}
	switch {
	case r.key == "" && r.port == Right:
		m.reject(r, operators.NullKey)
	case r.key == "" && !sorted:
		m.release(r)
	case late:
		m.reject(r, operators.Late)
	default:
		r.kept = r.port == Right
		r.waits = r.port == Left
		m.rows = append(m.rows, r)
		m.releaseWhere(m.ready)
	}
}

func (m *model) releaseWhere(test func(*modelRow) bool) {
	for _, left := range m.each(Left, func(r *modelRow) bool { return r.waits && !r.kept && test(r) }) {
		m.release(left)
	}
}

// passed reports whether a row of a side and key, or of any key, is after a time in microseconds.
func (m *model) passed(port int, key string, anyKey bool, time int64) bool {
	return m.each(port, func(r *modelRow) bool { return (anyKey || r.key == key) && r.time*ms > time }) != nil
}

func (m *model) timedOut(left *modelRow) bool {
	waited, timed := m.now-left.came, m.spec.Sides[Left].Time != NoTime
	if a, ok := m.def.(Asof); ok {
		return !timed || a.Delay != Never && waited >= max(2*a.Delay, 2*calendar.Second)
	}
	w := m.def.(Window)
	return !timed && waited >= w.High || w.Timeout && waited >= w.MaxDelay+max(w.High, 0)
}

func (m *model) ready(left *modelRow) bool {
	if m.timedOut(left) || m.spec.Sides[Left].Time == NoTime {
		return m.timedOut(left)
	}
	t := left.time * ms
	if a, ok := m.def.(Asof); ok {
		return m.passed(Right, left.key, a.Sorted, t) || a.Delay != Never && m.passed(Left, "", true, t+a.Delay)
	}
	w := m.def.(Window)
	last := t + w.High
	if w.SincePrevious && !w.ClosedRight {
		last--
	}
	return m.passed(Right, left.key, w.Sorted, last) || w.MaxDelay != Never && m.passed(Right, "", true, t+w.High+w.MaxDelay)
}

func (m *model) release(left *modelRow) {
	left.waits = false
	a, ok := m.def.(Asof)
	if !ok {
		m.emitWindow(left, m.def.(Window))
		return
	}
	var match *modelRow
	for _, right := range m.keptFor(Right, left.key) {
		if right.time <= left.time && (left.time-right.time)*ms <= a.Tolerance {
			match = right
		}
	}
	m.emit(left, match)
}

// emitWindow expects the calls count, sum, min and to_array.
func (m *model) emitWindow(left *modelRow, w Window) {
	rights := slices.DeleteFunc(m.keptFor(Right, left.key), func(right *modelRow) bool {
		offset := (right.time - left.time) * ms
		if w.SincePrevious {
			return w.Sides[Left].Time != NoTime && (offset > 0 || offset == 0 && !w.ClosedRight)
		}
		return offset < w.Low || offset > w.High
	})
	var ids []column.Value
	sum, least := noID, noID
	for _, right := range rights {
		right.kept = !w.SincePrevious
		ids = append(ids, column.LongValue(right.id))
		sum = column.LongValue(sum.Word + right.id)
		if least.Null || right.id < least.Word {
			least = column.LongValue(right.id)
		}
	}
	results := []column.Value{column.LongValue(int64(len(ids))), sum, least, column.ArrayValue(column.Long, ids...)}
	if len(rights) == 0 || !w.PerPair {
		rights = []*modelRow{nil}
	}
	for _, right := range rights {
		m.emit(left, right, results...)
	}
}

// advance moves the clock a millisecond at a time, and handles what is due in order of arrival.
func (m *model) advance(to int64) {
	for m.now < to {
		m.now += ms
		for _, r := range m.rows {
			if r.kept && m.spec.TTL > 0 && m.now-r.came >= m.spec.TTL {
				m.forget(r)
			} else if r.waits && !r.kept && m.timedOut(r) {
				m.release(r)
			}
		}
	}
}
