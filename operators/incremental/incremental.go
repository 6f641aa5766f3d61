// Package incremental holds the operators of materialized views, which work on changes.
//
// A change is a row with a weight: a current row is inserted, and an expired one is retracted.
// A retraction has the values and the Meta.ID of an insertion that came before it on the same
// input. The ID also says where a row stands among those that tie with it.
//
// Operators with state emit when they are settled, at the end of an entry. By then all that is upstream
// has settled, so what they emit does not depend on how their inputs were cut or interleaved.
// No change waits anywhere between two entries, so none is ever saved.
//
// This package is part of the engine. Programs use the root package, freshet.
package incremental

import (
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

func isRetraction(meta column.Meta) bool { return meta.Kind == column.Expired }

func hasRetractions(b *column.Batch) bool { return slices.ContainsFunc(b.Meta, isRetraction) }

func weightOf(kind column.Kind) int64 {
	if kind == column.Expired {
		return -1
	}
	return 1
}

func opposite(kind column.Kind) column.Kind {
	if kind == column.Expired {
		return column.Current
	}
	return column.Expired
}

// pieces yields the rows of b in batches of the usual size, each valid until the next.
func pieces(b, view *column.Batch) iter.Seq[*column.Batch] {
	return func(yield func(*column.Batch) bool) {
		for from := 0; from < b.Len(); from += column.BatchRows {
			if !yield(view.View(b, from, min(from+column.BatchRows, b.Len()))) {
				return
			}
		}
	}
}

// keptRows is the most rows for which a buffer keeps its memory from one entry to the next.
const keptRows = 8 * column.BatchRows

// empty resets a buffer, and gives up the memory that an unusually large entry has left it with.
func empty(b *column.Batch) {
	if b.Len() <= keptRows {
		b.Reset()
		return
	}
	for i := range b.Cols {
		b.Cols[i] = column.Vector{Type: b.Cols[i].Type}
	}
	b.Meta = nil
}

// touched is the slots that have changed in this entry, in the order of their first changes.
type touched struct {
	slots []int32
	has   []bool // by slot
}

func (t *touched) add(slot int32) {
	if has := column.At(&t.has, slot); !*has {
		*has = true
		t.slots = append(t.slots, slot)
	}
}

func (t *touched) reset() {
	for _, slot := range t.slots {
		t.has[slot] = false
	}
	t.slots = t.slots[:0]
}
