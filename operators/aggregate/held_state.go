package aggregate

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// declare stores each tree as its items in order. That order stands in for their arrivals.
func (h *held) declare(scope state.Scope) {
	if h.store == nil {
		state.DeclareCollection(scope, "sorted values", sortedValues{heldTrees{h}}, state.OfType("value", h.order.typ))
		return
	}
	rows := state.NewRows(scope, "rows", h.schema)
	h.store = &rows.Store
	state.DeclareCollection(scope, "row order", rowOrder{heldTrees{h}}, state.RefersTo("row", rows.Scope()))
}

func (h *held) Bytes() int {
	total := heldTrees{h}.Bytes()
	if h.store != nil {
		total += h.store.Bytes()
	}
	return total
}

// heldTrees is the trees of a held without its store, which measures itself.
type heldTrees struct{ *held }

// A tree does not tell its size, so these are estimates. Its nodes are about half full.
const (
	bytesPerTree = 160
	bytesPerItem = int(unsafe.Sizeof(item{})) * 7 / 4
)

func (h heldTrees) Bytes() int {
	return h.bySlot.Bytes() + h.trees*bytesPerTree + h.items*bytesPerItem + h.textBytes
}

func (h heldTrees) Clear(slot int32) {
	h.grow(int(slot) + 1)
	h.reset(slot)
}

// sortedValues is the collection of a held without a store.
type sortedValues struct{ heldTrees }

type sortedValue struct {
	id    int64        `state:"id"`
	value column.Value `state:"value"`
}

func (h sortedValues) AppendItems(dst []sortedValue, slot int32) []sortedValue {
	h.scan(slot, func(it item) { dst = append(dst, sortedValue{it.id, h.keyOf(it)}) })
	return dst
}

func (h sortedValues) AddItem(slot int32, stored sortedValue) {
	it := h.itemWithKey(stored.value)
	it.id = stored.id
	h.grow(int(slot) + 1)
	h.insert(slot, it)
}

// rowOrder is the collection of a held with a store.
type rowOrder struct{ heldTrees }

type orderedRow struct {
	id  int64 `state:"id"`
	row int32 `state:"row"`
}

func (h rowOrder) AppendItems(dst []orderedRow, slot int32) []orderedRow {
	h.scan(slot, func(it item) { dst = append(dst, orderedRow{it.id, it.row}) })
	return dst
}

func (h rowOrder) AddItem(slot int32, stored orderedRow) {
	var it item
	if h.key != noKey {
		it = h.itemWithKey(h.store.Value(stored.row, h.key))
	}
	it.id = stored.id
	it.row = stored.row
	h.grow(int(slot) + 1)
	h.insert(slot, it)
}
