package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// What the rows of an open batch wait for.
const (
	waitsForClock = "the clock"
	waitsForRows  = "more rows"
)

// batches is what the batch windows share. The held rows are the last batch that
// was handed on, and the open one waits beside them. When streaming, rows pass at
// once and the held rows are the open batch.
type batches struct {
	plain
	streaming bool
	open      state.Lists    // by partition
	openKeys  column.Indexes // of the open rows, in a unique window
}

// declare ties the batches to a new window.
func (b *batches) declare(w *Window, streaming bool) {
	b.Window = w
	b.streaming = streaming
	b.open.Declare(w.scope, "open batch", w.store.Scope())
	w.scope.Derived(&b.openKeys)
	w.scope.AfterLoad(func() { w.indexRows(&b.open, b.openKeys) })
}

// batched marks a definition as that of a batch window.
func (a *arguments) batched(waitsFor string, streaming bool) {
	a.def.Batches = !streaming
	a.def.waitsFor = waitsFor
}

// gathered returns the lists that have the open batches.
func (b *batches) gathered() *state.Lists {
	if b.streaming {
		return &b.held
	}
	return &b.open
}

func (b *batches) batching() *batches     { return b }
func (b *batches) waiting() *column.Lists { return &b.open.Lists }
func (b *batches) openSize() int          { return b.gathered().Len(b.part) }

// add puts a row into the open batch.
func (b *batches) add(handle int32) {
	if b.streaming {
		b.admit(handle)
	} else {
		b.open.PushBack(b.part, handle)
		b.openKeys.Add(b.part, handle)
	}
}

// end expires the last batch and hands on the open one.
func (b *batches) end() {
	anyRow := max(b.oldest(), b.open.First(b.part))
	if anyRow == column.NoRow {
		return
	}
	b.expireAll()
	b.reset(anyRow)
	b.admitOpen()
}

func (b *batches) admitOpen() {
	for b.open.Len(b.part) > 0 {
		handle := b.open.PopFront(b.part)
		b.openKeys.Remove(handle)
		b.admit(handle)
	}
}

// flush hands on the open batch and expires nothing. Only a reader that gets no
// resets must be told that the last batch is gone, or it would add the two up.
func (b *batches) flush() {
	if b.open.Len(b.part) == 0 {
		return
	}
	if b.def.Emits.Has(column.Reset) {
		b.dropAll()
	}
	b.end()
}

// withdraw gives up a row of the open batch.
func (b *batches) withdraw(handle int32) {
	b.open.Remove(b.part, handle)
	b.openKeys.Remove(handle)
	b.store.Release(handle)
}

func (b *batches) forget() {
	for b.open.Len(b.part) > 0 {
		b.withdraw(b.open.First(b.part))
	}
}
