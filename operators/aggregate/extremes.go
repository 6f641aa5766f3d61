package aggregate

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// ranking maps the words of a type to numbers whose order is that of the values,
// or its reverse, so that one loop finds the least and the greatest of any of them.
type ranking struct {
	typ      column.Type
	floating int64 // all ones but the sign, for a floating type
	flip     int64 // all ones, to reverse the order
}

func newRanking(t column.Type, reversed bool) ranking {
	return ranking{t, math.MaxInt64 * column.BoolWord(t.IsFloating()), -column.BoolWord(reversed)}
}

const infinityWord = 0x7FF << 52

func (r ranking) rank(word int64) int64 {
	if word&r.floating > infinityWord {
		word = infinityWord | 1<<51 // one NaN, after every number
	}
	return word ^ word>>63&r.floating ^ r.flip
}

func (r ranking) word(rank int64) int64 {
	rank ^= r.flip
	return rank ^ rank>>63&r.floating
}

// extremes is min or max of words that never leave: the greatest rank.
type extremes struct {
	bySlot[maybeWord]
	addOnly
	ranking
}

// raise keeps the greater rank, without a branch that would miss at each new group.
func (m *maybeWord) raise(rank int64) {
	best := max(rank, m.word)
	if !m.has {
		best = rank
	}
	m.word, m.has = best, true
}

func (x *extremes) add(slot int32, in *input, row int) {
	x.of[slot].raise(x.rank(in.Cols[0].Words[row]))
}

func (x *extremes) best(slot int32) maybeWord {
	return maybeWord{x.word(x.of[slot].word), x.of[slot].has}
}

func (x *extremes) result(slot int32) (column.Value, error) { return x.best(slot).value(x.typ), nil }
func (x *extremes) save(e *column.Encoder, slot int32)      { x.best(slot).save(e) }

func (x *extremes) load(d *column.Decoder, slot int32) {
	x.of[slot].load(d)
	x.of[slot].word = x.rank(x.of[slot].word)
}

func (x *extremes) addAll(in *input, slots []int32) {
	words, order, of, skip := in.Cols[0].Words[:len(slots)], x.ranking, x.of, in.skip
	for row, slot := range slots {
		if !skip.has(row) {
			of[slot].raise(order.rank(words[row]))
		}
	}
}

// queues is min, max or first of words that leave oldest first. A queue holds the
// ranks that can still become the result, which is at its front.
type queues struct {
	bySlot[column.Ring[int64]]
	ranking
	keepAll bool // for first
	held    int
}

func (q *queues) change(slot int32, word int64, leaves bool) {
	queue, rank := &q.of[slot], q.rank(word)
	q.held -= queue.Len()
	if !leaves {
		for !q.keepAll && queue.Len() > 0 && queue.Back() < rank {
			queue.PopBack()
		}
		queue.PushBack(rank)
	} else if queue.Len() > 0 && queue.Front() == rank {
		queue.PopFront()
	}
	q.held += queue.Len()
}

func (q *queues) add(slot int32, in *input, row int)    { q.change(slot, in.Cols[0].Words[row], false) }
func (q *queues) remove(slot int32, in *input, row int) { q.change(slot, in.Cols[0].Words[row], true) }

func (q *queues) result(slot int32) (column.Value, error) {
	if q.of[slot].Len() == 0 {
		return null, nil
	}
	return column.Value{Type: q.typ, Word: q.word(q.of[slot].Front())}, nil
}

func (q *queues) run(in *input, slots, wanted []int32, out *column.Vector) {
	for row, slot := range slots {
		if !in.skips(row) {
			q.change(slot, in.Cols[0].Words[row], in.leaves(row))
		}
		if len(wanted) == 0 || int(wanted[0]) != row {
			continue
		}
		if wanted = wanted[1:]; q.of[slot].Len() == 0 {
			out.AppendNull()
		} else {
			out.AppendWord(q.word(q.of[slot].Front()))
		}
	}
}

func (q *queues) reset(slot int32) {
	q.held -= q.of[slot].Len()
	q.of[slot].Clear()
}

func (q *queues) save(e *column.Encoder, slot int32) {
	queue := &q.of[slot]
	e.Count(queue.Len())
	for i := range queue.Len() {
		e.Word(q.word(*queue.At(i)))
	}
}

func (q *queues) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		q.change(slot, d.Word(), false)
	}
}

func (q *queues) bytes() int { return q.bySlot.bytes() + 8*q.held }

// newExtreme is the state for the first argument of the row whose argument key is
// the greatest or least. Of equal rows the earliest wins.
func newExtreme(c *Call, removal Removal, key int, greatest bool) state {
	t := c.Args[key].Type
	words := key == 0 && !t.InTexts()
	switch {
	case words && removal == Never:
		return &extremes{ranking: newRanking(t, !greatest)}
	case words && removal == OldestFirst:
		return &queues{ranking: newRanking(t, !greatest)}
	case words && removal == AnyOrder:
		return &heaps{ranking: newRanking(t, !greatest)}
	case removal == Never:
		return &picks{typ: c.Type, keyType: t, key: key, replaces: func(key, kept column.Value) bool {
			order := column.Compare(key, kept)
			return greatest && order > 0 || !greatest && order < 0
		}}
	}
	rows := newSorted(c, removal, key, greatest)
	rows.finish = func(t *tree) (column.Value, error) { return rows.valueAt(t, 0), nil }
	return rows
}
