package aggregate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// votes counts the true values, and the others.
type votes struct {
	bySlot[tally]
	decide func(tally) column.Value
}

type tally struct {
	yes int64 `state:"true"`
	no  int64 `state:"not true"`
}

func (t *tally) change(v column.Value, sign int64) {
	if v.True() {
		t.yes += sign
	} else {
		t.no += sign
	}
}

// ifAny returns the answer, or null if nothing was counted.
func (t tally) ifAny(answer bool) column.Value {
	if t == (tally{}) {
		return null
	}
	return column.BoolValue(answer)
}

func (v *votes) declare(scope state.Scope)               { v.of.Declare(scope, "votes") }
func (v *votes) add(slot int32, in *input, row int)      { v.of[slot].change(in.Cols[0].Value(row), 1) }
func (v *votes) remove(slot int32, in *input, row int)   { v.of[slot].change(in.Cols[0].Value(row), -1) }
func (v *votes) result(slot int32) (column.Value, error) { return v.decide(v.of[slot]), nil }

// folds combines words with an operation that cannot be undone.
type folds struct {
	bySlot[maybeWord]
	addOnly
	typ     column.Type
	combine func(a, b int64) int64
}

type maybeWord struct {
	word int64 `state:"word"`
	has  bool  `state:"has"`
}

func (m maybeWord) value(t column.Type) column.Value {
	return column.Value{Type: t, Word: m.word, Null: !m.has}
}

func (f *folds) declare(scope state.Scope) { f.of.Declare(scope, "fold") }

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
