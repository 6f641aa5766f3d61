package table

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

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
		for _, handle := range t.store.AddAll(c.Insert) {
			t.enter(handle)
		}
	}
	t.compact()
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

// check finds the first new row that breaks a constraint.
func (t *Table) check(updated, inserted *column.Batch) *violation {
	var claimed *column.Keys // the keys of the new rows so far
	if t.primary != nil && rowsIn(updated)+rowsIn(inserted) > 1 {
		claimed = column.NewSharedKeys(t.def.Schema.Pick(t.def.PrimaryKey).Types())
	}
	for _, b := range [...]*column.Batch{updated, inserted} {
		for row := range rowsIn(b) {
			if broken := t.checkNulls(b, row); broken != nil {
				return broken
			}
			if holder := t.FindKey(b, row); holder != column.NoRow && !*column.At(&t.leaving, holder) {
				return t.duplicate(b, row)
			}
			if claimed == nil {
				continue
			}
			before := claimed.Len()
			claimed.Slot(b, t.def.PrimaryKey, row)
			if claimed.Len() == before {
				return t.duplicate(b, row)
			}
		}
	}
	return nil
}

// violation is a broken constraint: an error to a statement, a rejection to a query.
type violation struct {
	err    *sql.Error
	reason operators.Reason
}

func (v *violation) rejection(schema column.Schema, b *column.Batch, row int) operators.Rejection {
	return operators.Rejection{Schema: schema, Reason: v.reason, Detail: v.err.Message, Row: operators.RowOf(b, row)}
}

func (t *Table) checkNulls(b *column.Batch, row int) *violation {
	for _, col := range t.def.PrimaryKey {
		if b.Cols[col].IsNull(row) {
			return t.null(col, operators.NullKey)
		}
	}
	for _, col := range t.def.NotNull {
		if b.Cols[col].IsNull(row) {
			return t.null(col, operators.Failed)
		}
	}
	return nil
}

func (t *Table) null(col int, reason operators.Reason) *violation {
	return &violation{reason: reason, err: sql.Errorf(sql.Pos{}, sql.NotNullViolation,
		"null value in column %q of table %s violates not-null constraint", t.def.Schema[col].Name, t.def.Name)}
}

func (t *Table) duplicate(b *column.Batch, row int) *violation {
	var values []string
	for _, col := range t.def.PrimaryKey {
		values = append(values, b.Cols[col].Value(row).String())
	}
	err := sql.Errorf(sql.Pos{}, sql.UniqueViolation, "duplicate key: table %s already has a row with (%s) = (%s)",
		t.def.Name, strings.Join(t.def.Schema.Pick(t.def.PrimaryKey).Names(), ", "), strings.Join(values, ", "))
	return &violation{reason: operators.DuplicateKey, err: err.WithHint("to overwrite it, use insert ... on conflict do update")}
}
