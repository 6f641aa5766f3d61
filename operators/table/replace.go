package table

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Replace makes each row of b, in order, the one of its primary key. The rows that
// removed lists, in ascending order, delete that of their key instead. It returns
// the rows that it left out because they break another constraint.
func (t *Table) Replace(b *column.Batch, removed []int32) (unfit []int32) {
	for row := range b.Len() {
		removes := len(removed) > 0 && int(removed[0]) == row
		handle := t.FindKey(b, row)
		if removes {
			removed = removed[1:]
		} else if t.checkRow(b, row, func(holder int32) bool { return holder == handle }) != nil {
			unfit = append(unfit, int32(row))
			continue
		}
		switch {
		case removes && handle == column.NoRow:
		case removes:
			t.remove(handle)
		case handle == column.NoRow:
			handle = t.store.Add(b, row)
			t.enter(handle)
			t.noteChange(handle, column.Current)
		default:
			t.replace(handle, b, row)
		}
	}
	t.compact()
	t.emitChanges()
	return unfit
}
