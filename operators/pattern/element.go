package pattern

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// element is an Element with the attempts that wait for it.
type element struct {
	*Element
	offset, firsts, lasts int // its cells in an attempt

	waiting column.Lists // by partition, or with Keys by the slot of their values
	timed   column.Lists // by partition, for an absence with a duration

	keys       *column.Keys
	keyColumns []int
	key        column.Batch // scratch

	own, rest *operators.Evaluator
	fits      *column.Vector // own, for each offered row
	pairs     column.Batch   // scratch: the row beside each attempt's values
	repeated  []int32
}

func (e *element) init(s *Spec, ctx operators.Context, i int) (err error) {
	e.Element = &s.Elements[i]
	schema := s.Ports[e.Port].Schema
	var types []column.Type
	for _, key := range e.Keys {
		types, e.keyColumns = append(types, key.With.Type), append(e.keyColumns, key.Column)
		e.key.Cols = append(e.key.Cols, column.Vector{Type: key.With.Type})
	}
	if types != nil {
		e.keys = column.NewKeys(types)
	}
	if e.Own != nil {
		if e.own, err = operators.NewEvaluator(ctx, e.Own); err != nil {
			return err
		}
		e.own.Port = e.Port
	}
	if e.Rest == nil {
		return nil
	}
	e.pairs = *column.NewBatch(schema)
	for _, ref := range e.RestRefs {
		e.pairs.Cols = append(e.pairs.Cols, column.Vector{Type: ref.Type})
	}
	if e.rest, err = operators.NewEvaluator(ctx, e.Rest); err == nil {
		e.rest.Port = e.Port
	}
	return err
}

func (e *element) isTimed() bool { return e.Absent && e.For >= 0 }

// wait puts an attempt at the back of an element's list.
func (m *matcher) wait(a int32, e *element) {
	at := &m.list[a]
	list := at.part
	if e.keys != nil {
		list = m.keyOf(a, e)
	}
	e.waiting.PushBack(list, a)
	*m.cell(a, e, listCell) = list
	at.waits++
	if e.isTimed() {
		e.timed.PushBack(at.part, a)
		m.ctx.Wake(at.part, at.reached+e.For)
	}
}

func (m *matcher) keyOf(a int32, e *element) int32 {
	e.key.Reset()
	e.key.Meta = append(e.key.Meta, column.Meta{Part: m.list[a].part})
	for i, key := range e.Keys {
		if handle := m.handleOf(a, key.With); handle == column.NoRow {
			e.key.Cols[i].AppendNull()
		} else {
			e.key.Cols[i].Append(m.storeOf(key.With).Value(handle, key.With.Column))
		}
	}
	return e.keys.Slot(&e.key, firstColumns[:len(e.Keys)], 0)
}

// MaxKeys is how many equalities of an element can be Keys.
const MaxKeys = 8

var firstColumns = column.Sequence(MaxKeys)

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
		e.timed.Remove(m.list[a].part, a)
	}
	*list = column.NoSlot
	m.list[a].waits--
}

// offer is an attempt that could take the offered row at an element.
type offer struct {
	attempt int32
	element *element
}

// findOffers adds the attempts for which the offered row fits an element, in their order.
func (m *matcher) findOffers(e *element) {
	if e.Port != m.port || e.own != nil && (e.fits.Words[m.row] == 0 || e.fits.IsNull(m.row)) {
		return
	}
	rows, list := m.inputs[m.port].rows, m.cause.Part
	if e.keys != nil {
		for _, col := range e.keyColumns {
			if rows.Cols[col].IsNull(m.row) {
				return
			}
		}
		if list = e.keys.FindRow(rows, e.keyColumns, m.row); list == column.NoSlot {
			return
		}
	}
	start := len(m.offers)
	for a := e.waiting.First(list); a != column.NoRow; a = e.waiting.Next(a) {
		if m.list[a].seen != m.serial && m.compares(a, e, rows) {
			m.offers = append(m.offers, offer{a, e})
		}
	}
	if e.rest != nil && len(m.offers) > start {
		m.offers = m.offers[:start+m.testRest(e, rows, m.offers[start:])]
	}
}

func (m *matcher) compares(a int32, e *element, rows *column.Batch) bool {
	for i := range e.Compared {
		c := &e.Compared[i]
		outcome, col := Unordered, &rows.Cols[c.Column]
		store, handle := m.storeOf(c.With), m.handleOf(a, c.With)
		switch {
		case handle == column.NoRow || col.IsNull(m.row) || store.IsNull(handle, c.With.Column):
		case col.Type.IsFloating():
			outcome = compare(column.WordFloat(col.Words[m.row]), column.WordFloat(store.Word(handle, c.With.Column)))
		case col.Type.InTexts():
			outcome = compare(col.Texts[m.row], store.Value(handle, c.With.Column).Text)
		default:
			outcome = compare(col.Words[m.row], store.Word(handle, c.With.Column))
		}
		if c.Accept&outcome == 0 {
			return false
		}
	}
	return true
}

func compare[T int64 | float64 | string](a, b T) Outcomes {
	outcome := Outcomes(column.BoolWord(a < b))*Less | Outcomes(column.BoolWord(a == b))*Equal | Outcomes(column.BoolWord(a > b))*Greater
	return outcome | Outcomes(column.BoolWord(outcome == 0))*Unordered
}

// testRest moves the offers that meet the rest of the filter to the front, and counts them.
func (m *matcher) testRest(e *element, rows *column.Batch, offers []offer) int {
	e.pairs.Reset()
	e.repeated = e.repeated[:0]
	for range offers {
		e.repeated = append(e.repeated, int32(m.row))
	}
	e.pairs.Gather(rows, e.repeated)
	for i, ref := range e.RestRefs {
		for j, o := range offers {
			e.repeated[j] = m.handleOf(o.attempt, ref)
		}
		gather(&e.pairs.Cols[len(rows.Cols)+i], m.storeOf(ref), ref, e.repeated)
	}
	passing := e.rest.Passing(&e.pairs)
	for i, j := range passing {
		offers[i] = offers[j]
	}
	return len(passing)
}
