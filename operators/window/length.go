package window

import "github.com/freshet-sql/freshet/internal/data/column"

// length holds the last rows.
type length struct {
	plain
	limit int

	sources, handles, places []int32      // scratch
	view, kept               column.Batch // scratch
}

func defineLength(a *arguments) rule { return lengthRule{a.size()} }

type lengthRule struct{ limit int }

func (r lengthRule) newPolicy(w *Window) (policy, error) {
	if r.limit == 0 {
		return &empty{plain{w}}, nil
	}
	return &length{plain: plain{w}, limit: r.limit}, nil
}

func (l *length) arrive(handle int32) {
	if l.size() == l.limit {
		l.expire(l.oldest())
	}
	l.admit(handle)
}

// slide is arrive for a batch, in a window without indexes that emits both kinds. A row that
// finds its window full is put out twice, and its first copy changes places with the oldest row.
func (l *length) slide(b *column.Batch) {
	l.sources, l.handles, l.places = l.sources[:0], l.handles[:0], l.places[:0]
	l.kept.Pick(b, l.stored)
	for row := range int32(len(b.Meta)) {
		if part := b.Meta[row].Part; l.held.Len(part) == l.limit {
			l.handles, l.places = append(l.handles, l.held.Rotate(part)), append(l.places, int32(len(l.sources)))
			l.sources = append(l.sources, row, row)
		} else {
			l.held.PushBack(part, l.store.Add(&l.kept, int(row)))
			l.sources = append(l.sources, row)
		}
	}
	out := l.steps.out
	out.Gather(b, l.sources)
	for row := range out.Meta {
		out.Meta[row].Kind, out.Meta[row].Step = column.Current, 0
	}
	l.store.Swap(l.handles, out, l.stored, l.places)
	for i, place := range l.places {
		expired, step := &out.Meta[place], uint32(i+1)
		expired.Stamp, expired.Kind, expired.Step, out.Meta[place+1].Step = l.now, column.Expired, step, step
	}
	l.ctx.Emit(out)
	out.Reset()
}

// slideRows keeps the rows that slide makes in the processor's cache until they have been used.
const slideRows = 1024

func (l *length) slideAll(b *column.Batch) {
	for from := 0; from < b.Len(); from += slideRows {
		l.slide(l.view.View(b, from, min(from+slideRows, b.Len())))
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
