package table

import "github.com/freshet-sql/freshet/internal/data/column"

// Changes are what one statement does to a table. No row is named twice. The
// batches have the table's columns, and may be nil.
type Changes struct {
	Delete  []int32
	Update  []int32
	Updated *column.Batch // a new row for each of Update
	Insert  *column.Batch
}

// Insert adds all rows or none.
func (t *Table) Insert(b *column.Batch) error {
	b, err := t.numbered(b)
	if err != nil {
		return err
	}
	return t.Apply(Changes{Insert: b})
}

// Apply makes all the changes, or none if the result would break a constraint.
// Only the result counts, so an update may swap two keys.
func (t *Table) Apply(c Changes) error {
	broken := t.tryApply(c)
	if broken != nil {
		return broken.err
	}
	return nil
}

func (t *Table) tryApply(c Changes) *violation {
	t.markLeaving(c, true)
	broken := t.check(c.Updated, c.Insert)
	t.markLeaving(c, false)
	if broken != nil {
		return broken
	}
	for _, handle := range c.Delete {
		t.remove(handle)
	}
	for row, handle := range c.Update {
		t.replace(handle, c.Updated, row)
	}
	if c.Insert != nil {
		t.Append(c.Insert)
	}
	t.compact()
	t.emitChanges()
	return nil
}

// markLeaving marks the rows that give up their keys.
func (t *Table) markLeaving(c Changes, leaving bool) {
	for _, handles := range [...][]int32{c.Delete, c.Update} {
		for _, handle := range handles {
			*column.At(&t.leaving, handle) = leaving
		}
	}
}

func rowsIn(b *column.Batch) int {
	if b == nil {
		return 0
	}
	return b.Len()
}
