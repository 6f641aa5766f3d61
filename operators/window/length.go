package window

import "github.com/freshet-sql/freshet/internal/column"

// length holds the last rows.
type length struct {
	plain
	limit int
	left  []int32 // scratch: the row that each arrival pushed out
}

func defineLength(a *arguments) rule { return lengthRule(a.size()) }

func lengthRule(limit int) rule {
	return func(w *Window) (policy, error) {
		if limit == 0 {
			return &empty{plain{w}}, nil
		}
		return &length{plain: plain{w}, limit: limit}, nil
	}
}

func (l *length) arrive(handle int32) {
	if l.size() == l.limit {
		l.expire(l.oldest())
	}
	l.admit(handle)
}

// arriveAll is arrive for a batch, in a window without indexes that emits both kinds.
// The lists are moved in a loop of their own, so that their cache misses overlap.
func (l *length) arriveAll(metas []column.Meta, handles []int32) {
	l.left = l.left[:0]
	left := column.Extend(&l.left, len(handles))
	for row, handle := range handles {
		if part := metas[row].Part; l.held.Len(part) == l.limit {
			left[row] = l.held.Rotate(part, handle)
		} else {
			left[row] = column.NoRow
			l.held.PushBack(part, handle)
		}
	}
	s := &l.steps
	for row, handle := range handles {
		in := &metas[row]
		if left[row] == column.NoRow {
			s.handles = append(s.handles, handle)
			s.out.Meta = append(s.out.Meta, column.Meta{Stamp: in.Stamp, Part: in.Part, Cause: in.Cause})
		} else {
			l.store.Release(left[row])
			s.count++
			s.handles, s.out.Meta = append(s.handles, left[row], handle), append(s.out.Meta, *in, *in)
			pair := s.out.Meta[len(s.out.Meta)-2:]
			pair[0].Stamp, pair[0].Kind, pair[0].Step, pair[1].Step = l.now, column.Expired, s.count, s.count
		}
		if len(s.handles) >= column.BatchRows {
			l.emit()
		}
	}
}

// empty holds nothing: a row leaves as soon as it has entered.
type empty struct{ plain }

func (e *empty) arrive(handle int32) {
	e.current(handle)
	e.expired(handle)
	e.reset(handle)
	e.store.Release(handle)
}
