package aggregate

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// ranking maps the words of a type to ranks: integers whose order is that of the values,
// or its reverse. So one loop finds the least and the greatest of any such type.
type ranking struct {
	typ      column.Type
	floating int64 // all ones but the sign, for a floating type
	flip     int64 // all ones, to reverse the order
}

func newRanking(t column.Type, reversed bool) ranking {
	r := ranking{typ: t}
	if t.IsFloating() {
		r.floating = math.MaxInt64
	}
	if reversed {
		r.flip = -1
	}
	return r
}

const (
	infinityWord = 0x7FF << 52
	nanWord      = infinityWord | 1<<51 // stands for every NaN, and ranks after every number
)

// rank inverts the magnitude of a negative double, whose bits otherwise sort backwards.
func (r ranking) rank(word int64) int64 {
	if word&r.floating > infinityWord {
		word = nanWord
	}
	return word ^ (word >> 63 & r.floating) ^ r.flip
}

// word undoes rank.
func (r ranking) word(rank int64) int64 {
	rank ^= r.flip
	return rank ^ (rank >> 63 & r.floating)
}

func (r ranking) valueOf(rank int64) column.Value {
	return column.Value{Type: r.typ, Word: r.word(rank)}
}

// declareValues declares a collection of ranks. It is stored as the values that they stand for.
func (r ranking) declareValues(scope state.Scope, name string, values state.Collection[column.Value]) {
	state.DeclareCollection(scope, name, values, state.OfType("value", r.typ))
}
