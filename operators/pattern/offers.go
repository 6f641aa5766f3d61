package pattern

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// offer says that the offered row fits an element for an attempt that waits there.
type offer struct {
	attempt int32
	element *element
	also    *element // the other side of an and, if the row fits that too
}

// addStageOffers adds to m.offers those of a stage, in the order in which the attempts got there.
func (m *matcher) addStageOffers(stage int) {
	start, elements := len(m.offers), m.Stages[stage].Elements
	for _, i := range elements {
		m.addOffers(&m.elements[i])
	}
	if len(elements) > 1 {
		slices.SortStableFunc(m.offers[start:], func(x, y offer) int {
			return cmp.Compare(m.attempts[x.attempt].arrival, m.attempts[y.attempt].arrival)
		})
		merged := mergeSides(m.offers[start:], m.Stages[stage].Either)
		m.offers = m.offers[:start+len(merged)]
	}
}

// mergeSides leaves one offer for an attempt at which the row fits both elements of a stage.
// In an "or", the row goes to the first side that is not an absence.
func mergeSides(offers []offer, either bool) []offer {
	merged := offers[:0]
	for _, o := range offers {
		last := len(merged) - 1
		switch {
		case last < 0 || merged[last].attempt != o.attempt:
			merged = append(merged, o)
		case !either || merged[last].element.Absent && o.element.Absent:
			merged[last].also = o.element
		case merged[last].element.Absent:
			merged[last] = o
		}
	}
	return merged
}

// addOffers tests the four parts of an element's filter, the cheapest first: Own once for the row,
// Keys by one lookup, Compared for each attempt, and Rest for all that are left at once.
func (m *matcher) addOffers(e *element) {
	if e.Port != m.port || e.own != nil && !isTrue(e.fitsOwn, m.row) {
		return
	}
	rows, list := m.inputs[m.port].rows, m.cause.Part
	if e.keys != nil {
		list = e.findKey(rows, m.row)
	}
	if list == column.NoSlot {
		return
	}
	start := len(m.offers)
	for a := e.waiting.First(list); a != column.NoRow; a = e.waiting.Next(a) {
		if m.attempts[a].lastRow != m.serial && m.meetsComparisons(a, e, rows) {
			m.offers = append(m.offers, offer{attempt: a, element: e})
		}
	}
	if e.rest != nil && len(m.offers) > start {
		kept := m.keepMeetingRest(e, rows, m.offers[start:])
		m.offers = m.offers[:start+kept]
	}
}

// findKey returns the list of the attempts that wait for a row's key, or NoSlot. A null equals nothing.
func (e *element) findKey(rows *column.Batch, row int) int32 {
	if rows.AnyNull(e.keyColumns, row) {
		return column.NoSlot
	}
	return e.keys.FindRow(rows, e.keyColumns, row)
}

func (m *matcher) meetsComparisons(a int32, e *element, rows *column.Batch) bool {
	for i := range e.Compared {
		c := &e.Compared[i]
		col, store, handle := &rows.Cols[c.Column], m.storeOf(c.With), m.handleOf(a, c.With)
		var outcome Outcomes
		switch {
		case handle == column.NoRow || col.IsNull(m.row) || store.IsNull(handle, c.With.Column):
			outcome = Unordered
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

// keepMeetingRest moves the offers that meet the rest of the filter to the front, and counts them.
func (m *matcher) keepMeetingRest(e *element, rows *column.Batch, offers []offer) int {
	e.pairs.Reset()
	e.picked = e.picked[:0]
	for range offers {
		e.picked = append(e.picked, int32(m.row))
	}
	e.pairs.Gather(rows, e.picked)
	for i, ref := range e.RestRefs {
		for j, o := range offers {
			e.picked[j] = m.handleOf(o.attempt, ref)
		}
		gather(&e.pairs.Cols[len(rows.Cols)+i], m.storeOf(ref), ref, e.picked)
	}
	passing := e.rest.Passing(&e.pairs)
	for i, j := range passing {
		offers[i] = offers[j]
	}
	return len(passing)
}
