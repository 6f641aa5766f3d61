package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// tallies is what the windows of frequent keys share. It holds the latest row of some keys, each with a count.
type tallies struct {
	plain
	keys   *column.Index
	counts state.Values[tally] // by handle
}

type tally struct {
	count  int64 `state:"count"`  // how often the key was seen since it entered
	missed int64 `state:"missed"` // how often, at most, it was seen before that
}

// declare ties the tallies to a new window.
func (t *tallies) declare(w *Window, key []int) {
	t.Window = w
	t.keys = w.index(key)
	t.counts.Declare(w.store.Scope(), "tally")
}

// enter holds a row, and counts it on top of what its key had before.
func (t *tallies) enter(handle int32, before tally) {
	before.count++
	*t.counts.At(handle) = before
	t.hold(handle)
}

// replace holds a row in the place of its key's earlier one, and counts it.
func (t *tallies) replace(earlier, handle int32) {
	t.enter(handle, t.counts[earlier])
	t.drop(earlier)
}
