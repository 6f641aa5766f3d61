package pattern

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// element is an Element with the attempts that wait at it.
//
// Those are in a list for each partition, in the order in which they came. With Keys there is
// instead a list for each value that attempts wait for, so a row costs the same however many wait
// for other values. A key exists only while its list has an attempt.
type element struct {
	*Element
	filter
	offset, firsts, lasts int // where its cells begin in an attempt, and how many rows they hold

	waiting column.Lists // by partition, or by the slot in keys
	timed   column.Lists // by partition, for an absence with a duration: the same attempts, the first due first

	keys       *column.Keys // nil without Keys
	keyColumns []int        // of the offered row

	// The rest is scratch space.
	key     column.Batch
	fitsOwn *column.Vector // by row of the batch that is being offered
	picked  []int32
}

func (s *Spec) newElement(ctx operators.Context, spec *Element) (element, error) {
	f, err := s.newFilter(ctx, spec)
	e := element{Element: spec, filter: f}
	var types []column.Type
	for _, key := range e.Keys {
		types = append(types, key.With.Type)
		e.keyColumns = append(e.keyColumns, key.Column)
		e.key.Cols = append(e.key.Cols, column.Vector{Type: key.With.Type})
	}
	if types != nil {
		e.keys = column.NewKeys(types)
	}
	return e, err
}

// wait puts an attempt at the back of an element's list.
func (m *matcher) wait(a int32, e *element) {
	at := &m.attempts[a]
	list := at.part
	if e.keys != nil {
		list = m.awaitedKey(a, e)
	}
	e.waiting.PushBack(list, a)
	*m.cell(a, e, listCell) = list
	at.waits++
	if e.isTimed() {
		e.timed.PushBack(at.part, a)
		m.ctx.Wake(at.part, at.reached+e.For)
	}
}

var firstColumns = column.Sequence(MaxKeys)

// awaitedKey returns the slot of the values that a row must have for an attempt to take it.
func (m *matcher) awaitedKey(a int32, e *element) int32 {
	e.key.Reset()
	e.key.Meta = append(e.key.Meta, column.Meta{Part: m.attempts[a].part})
	for i, key := range e.Keys {
		if handle := m.handleOf(a, key.With); handle == column.NoRow {
			e.key.Cols[i].AppendNull()
		} else {
			e.key.Cols[i].Append(m.storeOf(key.With).Value(handle, key.With.Column))
		}
	}
	return e.keys.Slot(&e.key, firstColumns[:len(e.Keys)], 0)
}

// leave takes an attempt out of an element's list, if it is in it.
func (m *matcher) leave(a int32, e *element) {
	list := m.cell(a, e, listCell)
	if *list == column.NoSlot {
		return
	}
	e.waiting.Remove(*list, a)
	if e.keys != nil && e.waiting.Len(*list) == 0 {
		e.keys.Delete(*list)
	}
	if e.isTimed() {
		e.timed.Remove(m.attempts[a].part, a)
	}
	*list = column.NoSlot
	m.attempts[a].waits--
}

// leaveBefore has an attempt stop waiting at the stages before one, where a count may still be collecting.
func (m *matcher) leaveBefore(a int32, stage int) {
	for i := 0; i < len(m.elements) && m.elements[i].Stage < stage; i++ {
		m.leave(a, &m.elements[i])
	}
}

// appendWaiting appends the attempts of a partition that wait at an element, each list in its order.
func (e *element) appendWaiting(dst []int32, part int32) []int32 {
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
