package table

import (
	"errors"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// Unique says that no two rows have the same values in some columns, unless one of those is null.
type Unique struct {
	Name    string
	Columns []int
}

// Check is a condition that no row may make false.
type Check struct {
	Name      string
	Condition *scalar.Expr
	Written   sql.Expr
}

func (t *Table) prepareConstraints() error {
	if len(t.def.PrimaryKey) > 0 {
		t.primary = t.keyIndex(t.def.PrimaryKey)
	}
	for _, unique := range t.def.Unique {
		t.keyIndex(unique.Columns)
	}
	for _, check := range t.def.Checks {
		program, err := scalar.Compile(check.Condition)
		if err != nil {
			return err
		}
		t.checks = append(t.checks, program)
	}
	return nil
}

// keyIndex adds an index in which no key may come twice.
func (t *Table) keyIndex(columns []int) *column.Index {
	index := t.hashIndex(columns)
	index.InEqualForm = !t.def.KeysAsWritten
	t.keys = append(t.keys, index)
	return index
}

// Holder returns the row that has the values of a row of b in the columns of a key, or NoRow.
// The batch has the table's columns.
func (t *Table) Holder(key []int, b *column.Batch, row int) int32 {
	if b.AnyNull(key, row) {
		return column.NoRow
	}
	return t.hashIndex(key).Find(0, b, key, row)
}

// checkRow finds a constraint that a new row breaks. A key is free if the row that has it is leaving.
func (t *Table) checkRow(b *column.Batch, row int, isLeaving func(handle int32) bool) *violation {
	if broken := t.checkNulls(b, row); broken != nil {
		return broken
	}
	if broken := t.checkConditions(b, row); broken != nil {
		return broken
	}
	for _, index := range t.keys {
		if b.AnyNull(index.Columns, row) {
			continue
		}
		if holder := index.Find(0, b, index.Columns, row); holder != column.NoRow && !isLeaving(holder) {
			return t.duplicate(index.Columns, b, row)
		}
	}
	return nil
}

func noneLeaves(int32) bool { return false }

func (t *Table) checkConditions(b *column.Batch, row int) *violation {
	for i, program := range t.checks {
		met := program.Eval(t.oneRow.View(b, row, row+1), t.ctx.Env()).Value(0)
		if failures := program.Failures(); len(failures) > 0 {
			cause, _ := errors.AsType[*sql.Error](failures[0].Err)
			return &violation{reason: operators.Failed, err: sql.Errorf(sql.Pos{}, cause.Code,
				"check constraint %q of table %s failed: %s", t.def.Checks[i].Name, t.def.Name, cause.Message)}
		}
		if !met.Null && !met.True() {
			columns := t.def.Checks[i].Condition.Columns()
			return &violation{reason: operators.Failed, err: sql.Errorf(sql.Pos{}, sql.CheckViolation,
				"a row with %s violates check constraint %q of table %s", t.describe(columns, b, row), t.def.Checks[i].Name, t.def.Name)}
		}
	}
	return nil
}

// check finds the first new row that breaks a constraint, by itself or together with another new one.
func (t *Table) check(updated, inserted *column.Batch) *violation {
	var claimed []*column.Keys // for each of t.keys, the values of the new rows so far
	if rowsIn(updated)+rowsIn(inserted) > 1 {
		for _, index := range t.keys {
			claimed = append(claimed, column.NewSharedKeys(t.def.Schema.Pick(index.Columns).Types()))
		}
	}
	isLeaving := func(handle int32) bool { return *column.At(&t.leaving, handle) }
	for _, b := range [...]*column.Batch{updated, inserted} {
		keyed := t.asKeyed(b)
		for row := range rowsIn(b) {
			if broken := t.checkRow(b, row, isLeaving); broken != nil {
				return broken
			}
			for i, seen := range claimed {
				key := t.keys[i].Columns
				before := seen.Len()
				seen.Slot(keyed, key, row)
				if seen.Len() == before && !b.AnyNull(key, row) {
					return t.duplicate(key, b, row)
				}
			}
		}
	}
	return nil
}

// asKeyed returns rows, which may be nil, in the form in which the table compares its keys.
func (t *Table) asKeyed(b *column.Batch) *column.Batch {
	if b == nil || t.def.KeysAsWritten {
		return b
	}
	for _, index := range t.keys {
		b = b.InEqualForm(index.Columns)
	}
	return b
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

func (t *Table) duplicate(key []int, b *column.Batch, row int) *violation {
	err := sql.Errorf(sql.Pos{}, sql.UniqueViolation, "duplicate key: table %s already has a row with %s", t.def.Name, t.describe(key, b, row))
	return &violation{reason: operators.DuplicateKey, err: err.WithHint("to overwrite it, use insert ... on conflict do update")}
}

// describe writes some cells of a row as (a, b) = (1, 2).
func (t *Table) describe(columns []int, b *column.Batch, row int) string {
	var values []string
	for _, col := range columns {
		values = append(values, b.Cols[col].Value(row).String())
	}
	return "(" + strings.Join(t.def.Schema.Pick(columns).Names(), ", ") + ") = (" + strings.Join(values, ", ") + ")"
}
