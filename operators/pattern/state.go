package pattern

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// waitingAt appends the attempts of a partition that wait at an element, each list in its order.
func (e *element) waitingAt(dst []int32, part int32) []int32 {
	switch {
	case e.isTimed():
		return e.timed.AppendTo(dst, part)
	case e.keys == nil:
		return e.waiting.AppendTo(dst, part)
	}
	for slot := range e.keys.In(part) {
		dst = e.waiting.AppendTo(dst, slot)
	}
	return dst
}

// attemptsOf appends each attempt of a partition once.
func (m *matcher) attemptsOf(dst []int32, part int32) []int32 {
	m.serial++
	start := len(dst)
	for i := range m.elements {
		dst = m.elements[i].waitingAt(dst, part)
	}
	distinct := slices.DeleteFunc(dst[start:], func(a int32) bool {
		listed := m.list[a].seen == m.serial
		m.list[a].seen = m.serial
		return listed
	})
	return dst[:start+len(distinct)]
}

func (m *matcher) Forget(part int32) {
	for _, a := range m.attemptsOf(nil, part) {
		m.end(a)
	}
	for i := range m.inputs {
		m.inputs[i].store.Recycle()
	}
}

// Save writes for each partition its attempts, and then their order in each list.
func (m *matcher) Save(e *column.Encoder) {
	places := make([]int32, len(m.list))
	var list []int32
	saveOrder := func(attempts []int32) {
		list = attempts
		e.Count(len(attempts))
		for _, a := range attempts {
			e.Int(int64(places[a]))
		}
	}
	e.Int(int64(m.arrivals))
	for part := range m.ctx.Partitions() {
		list = m.attemptsOf(list[:0], part)
		e.Count(len(list))
		for place, a := range list {
			places[a] = int32(place)
			m.saveAttempt(e, a)
		}
		for i := range m.elements {
			saveOrder(m.elements[i].waitingAt(list[:0], part))
		}
		saveOrder(m.started.AppendTo(list[:0], part))
	}
}

func (m *matcher) saveAttempt(e *column.Encoder, a int32) {
	at := m.list[a]
	for _, n := range [...]int64{int64(at.stage), int64(at.owes), at.since, at.reached, int64(at.arrival)} {
		e.Int(n)
	}
	e.Bool(at.hasRow)
	for i := range m.elements {
		el := &m.elements[i]
		e.Int(int64(*m.cell(a, el, countCell)))
		for _, handle := range m.rowsOf(a, el) {
			m.inputs[el.Port].store.Save(e, handle)
		}
	}
}

func (m *matcher) Load(d *column.Decoder) {
	var list []int32
	loadOrder := func(add func(a int32)) {
		for range d.Count() {
			if place := d.Int(); uint64(place) < uint64(len(list)) {
				add(list[place])
			} else {
				d.Fail(column.ErrDamaged)
			}
		}
	}
	m.arrivals = uint64(d.Int())
	for part := range m.ctx.Partitions() {
		list = list[:0]
		for range d.Count() {
			list = append(list, m.loadAttempt(d, part))
		}
		for i := range m.elements {
			loadOrder(func(a int32) { m.wait(a, &m.elements[i]) })
		}
		loadOrder(func(a int32) { m.started.PushBack(part, a) })
	}
}

func (m *matcher) loadAttempt(d *column.Decoder, part int32) int32 {
	a := m.create(part)
	m.list[a] = attempt{part: part, stage: int32(d.Int()), owes: int32(d.Int()),
		since: d.Int(), reached: d.Int(), arrival: uint64(d.Int()), hasRow: d.Bool()}
	for i := range m.elements {
		e := &m.elements[i]
		in, rows := &m.inputs[e.Port], m.rowsOf(a, e)
		*m.cell(a, e, countCell) = int32(d.Int())
		for place := range rows {
			if rows[place] = in.store.Load(d); rows[place] != column.NoRow {
				*column.At(&in.users, rows[place]) = 1
			}
		}
	}
	return a
}

// Report counts each attempt that has a row as waiting, and names what the oldest waits for.
func (m *matcher) Report() operators.Status {
	const attemptBytes = 48
	status := operators.Status{Bytes: attemptBytes*len(m.list) + 4*len(m.cells) + m.started.Bytes()}
	for _, in := range m.inputs {
		status.Rows, status.Bytes = status.Rows+in.store.Len(), status.Bytes+in.store.Bytes()
	}
	for i := range m.elements {
		status.Bytes += m.elements[i].waiting.Bytes()
	}
	stage := int32(0)
	for _, at := range m.list {
		if at.stage < 0 || !at.hasRow {
			continue
		}
		if status.Waiting == 0 || at.since < status.WaitingSince || at.since == status.WaitingSince && at.stage > stage {
			status.WaitingSince, stage = at.since, at.stage
		}
		status.Waiting++
	}
	var wanted []string
	for _, i := range m.Stages[stage].Elements {
		if e := m.Elements[i]; e.Absent {
			wanted = append(wanted, "no "+m.Ports[e.Port].Stream)
		} else {
			wanted = append(wanted, m.Ports[e.Port].Stream)
		}
	}
	status.WaitingFor = strings.Join(wanted, ", ")
	return status
}
