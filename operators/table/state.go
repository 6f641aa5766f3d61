package table

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

func (t *Table) declare(scope state.Scope) {
	t.store = state.NewRows(scope, "rows", t.def.Schema)
	state.DeclareCollection(scope, "order", rowOrder{t}, state.RefersTo("value", t.store.Scope()))
	scope.Derived(state.SizedBy(t.derivedBytes))
}

// rowOrder stores the handles of the rows in their order. Loading it also fills the primary index.
type rowOrder struct{ t *Table }

func (o rowOrder) AppendItems(dst []int32, _ int32) []int32 { return o.t.Scan(dst) }
func (o rowOrder) AddItem(_ int32, handle int32)            { o.t.enter(handle) }
func (o rowOrder) Bytes() int                               { return column.SliceBytes(o.t.order) + column.SliceBytes(o.t.places) }

// Clear is never called: a table belongs to no partition.
func (o rowOrder) Clear(int32) {}

func (t *Table) derivedBytes() int {
	const bytesPerSortedRow = 8 // a handle, in nodes that are about half full
	total := t.hashed.Bytes() + bytesPerSortedRow*t.store.Len()*len(t.sorted) + column.SliceBytes(t.leaving)
	for _, page := range t.pages {
		if page == nil {
			continue
		}
		total += column.SliceBytes(page.Meta)
		for _, v := range page.Cols { // whose texts share their bytes with the store
			total += column.SliceBytes(v.Words) + column.SliceBytes(v.Texts) + column.SliceBytes(v.Nulls)
		}
	}
	return total
}
