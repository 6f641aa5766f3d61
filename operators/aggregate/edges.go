package aggregate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// edges is the first of words that never leave, or the last of words that leave oldest first.
type edges struct {
	bySlot[edge]
	typ  column.Type
	last bool
}

type edge struct{ word, n int64 }

func (s *edge) take(word int64, last bool) {
	if kept := s.word; !last && s.n != 0 {
		word = kept // a conditional move, where a branch would miss at each new group
	}
	s.word, s.n = word, s.n+1
}

func (x *edges) add(slot int32, in *input, row int) { x.of[slot].take(in.Cols[0].Words[row], x.last) }
func (x *edges) remove(slot int32, _ *input, _ int) { x.of[slot].n = max(x.of[slot].n-1, 0) }
func (x *edges) load(d *column.Decoder, slot int32) { x.of[slot] = edge{d.Word(), d.Int()} }

func (x *edges) addAll(in *input, slots []int32) {
	words, of, last, skip := in.Cols[0].Words[:len(slots)], x.of, x.last, in.skip
	for row, slot := range slots {
		switch {
		case skip.has(row):
		case last:
			of[slot].take(words[row], true)
		default:
			of[slot].take(words[row], false)
		}
	}
}

func (x *edges) result(slot int32) (column.Value, error) {
	return maybeWord{x.of[slot].word, x.of[slot].n > 0}.value(x.typ), nil
}

func (x *edges) save(e *column.Encoder, slot int32) {
	e.Word(x.of[slot].word)
	e.Int(x.of[slot].n)
}

// picks keeps the first argument of one of some rows that never leave, chosen by another.
type picks struct {
	bySlot[pick]
	addOnly
	typ, keyType column.Type
	key          int
	// replaces decides between the kept row and a new one.
	replaces func(key, kept column.Value) bool
}

type pick struct {
	value, key column.Value
	has        bool
}

func (p *picks) add(slot int32, in *input, row int) {
	if kept, key := &p.of[slot], in.Cols[p.key].Value(row); !kept.has || p.replaces(key, kept.key) {
		*kept = pick{in.Cols[0].Value(row), key, true}
	}
}

func (p *picks) result(slot int32) (column.Value, error) {
	if !p.of[slot].has {
		return null, nil
	}
	return p.of[slot].value, nil
}

func (p *picks) save(e *column.Encoder, slot int32) {
	kept := p.of[slot]
	if e.Bool(kept.has); kept.has {
		e.Value(kept.value)
		e.Value(kept.key)
	}
}

func (p *picks) load(d *column.Decoder, slot int32) {
	if d.Bool() {
		p.of[slot] = pick{d.Value(p.typ), d.Value(p.keyType), true}
	}
}

// newEdge is the state for first or last.
func newEdge(c *Call, removal Removal, last bool) state {
	words := !c.Type.InTexts()
	switch {
	case words && (removal == Never || removal == OldestFirst && last):
		return &edges{typ: c.Type, last: last}
	case words && removal == OldestFirst:
		return &queues{ranking: newRanking(c.Type, false), keepAll: true}
	case removal == Never:
		return &picks{typ: c.Type, keyType: c.Type, replaces: func(_, _ column.Value) bool { return last }}
	}
	rows := newHeld(c, removal)
	rows.finish = func(t *tree) (column.Value, error) {
		return rows.valueAt(t, (t.Len()-1)*int(column.BoolWord(last))), nil
	}
	return rows
}
