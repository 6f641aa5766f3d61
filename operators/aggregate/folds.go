package aggregate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// votes counts the true values, and the others.
type votes struct {
	bySlot[tally]
	decide func(tally) column.Value
}

type tally struct{ yes, no int64 }

func (t *tally) change(v column.Value, sign int64) {
	if v.True() {
		t.yes += sign
	} else {
		t.no += sign
	}
}

func (v *votes) add(slot int32, in *input, row int)      { v.of[slot].change(in.Cols[0].Value(row), 1) }
func (v *votes) remove(slot int32, in *input, row int)   { v.of[slot].change(in.Cols[0].Value(row), -1) }
func (v *votes) result(slot int32) (column.Value, error) { return v.decide(v.of[slot]), nil }
func (v *votes) load(d *column.Decoder, slot int32)      { v.of[slot] = tally{d.Int(), d.Int()} }

func (v *votes) save(e *column.Encoder, slot int32) {
	e.Int(v.of[slot].yes)
	e.Int(v.of[slot].no)
}

// folds combines words with an operation that cannot be undone.
type folds struct {
	bySlot[maybeWord]
	addOnly
	typ     column.Type
	combine func(a, b int64) int64
}

type maybeWord struct {
	word int64
	has  bool
}

func (m maybeWord) value(t column.Type) column.Value {
	return column.Value{Type: t, Word: m.word, Null: !m.has}
}

func (m maybeWord) save(e *column.Encoder) { e.Value(m.value(column.Long)) }

func (m *maybeWord) load(d *column.Decoder) {
	v := d.Value(column.Long)
	*m = maybeWord{v.Word, !v.Null}
}

func (f *folds) add(slot int32, in *input, row int) {
	word := in.Cols[0].Words[row]
	if f.typ.IsFloating() {
		word = column.FloatWord(in.float(0, row))
	}
	if f.of[slot].has {
		word = f.combine(f.of[slot].word, word)
	}
	f.of[slot] = maybeWord{word, true}
}

func (f *folds) result(slot int32) (column.Value, error) { return f.of[slot].value(f.typ), nil }
func (f *folds) save(e *column.Encoder, slot int32)      { f.of[slot].save(e) }
func (f *folds) load(d *column.Decoder, slot int32)      { f.of[slot].load(d) }
