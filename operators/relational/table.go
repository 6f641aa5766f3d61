package relational

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// TableRows reads some rows of a live table: their handles as longs, then some columns.
type TableRows struct {
	Table   *table.Table
	Handles []int32
	Columns []int
	Types   []column.Type // of all that it emits
}

// Run implements Operator.
func (t *TableRows) Run(x *Exec, emit Emit) error {
	out := emptyBatch(t.Types)
	for handles := range slices.Chunk(t.Handles, column.BatchRows) {
		if err := x.step(len(handles)); err != nil {
			return err
		}
		readRows(out, t.Table, handles, t.Columns)
		if err := emit(out); err != nil {
			return err
		}
	}
	return nil
}

func readRows(out *column.Batch, t *table.Table, handles []int32, columns []int) {
	out.Reset()
	for _, handle := range handles {
		out.Cols[0].Append(column.Value{Word: int64(handle), Null: handle == column.NoRow})
	}
	for i, c := range columns {
		t.Store().GatherColumn(&out.Cols[1+i], c, handles)
	}
}

// Conflicts looks up the rows that an insert proposes. To each it adds the handle
// and the columns of the row that has its key, or nulls.
type Conflicts struct {
	Input Operator
	Table *table.Table
	Key   []int
	Types []column.Type // of what it adds
	// Skip drops the rows whose key is in the table or has come before.
	Skip bool
	Pos  sql.Pos

	keys keySet
}

// Run implements Operator.
func (c *Conflicts) Run(x *Exec, emit Emit) error {
	defer c.keys.close(x)
	held, all := emptyBatch(c.Types), column.Sequence(len(c.Types)-1)
	var proposed column.Batch
	return c.Input.Run(x, func(b *column.Batch) error {
		rows, err := c.firstRows(x, b)
		if err != nil {
			return err
		}
		var passed, handles []int32
		for _, row := range rows {
			if handle := c.Table.FindKey(b, int(row)); !c.Skip || handle == column.NoRow {
				passed, handles = append(passed, row), append(handles, handle)
			}
		}
		if len(passed) == 0 {
			return nil
		}
		proposed.ResetLike(b)
		proposed.Gather(b, passed)
		readRows(held, c.Table, handles, all)
		return emit(&column.Batch{Cols: slices.Concat(proposed.Cols, held.Cols)})
	})
}

func (c *Conflicts) firstRows(x *Exec, b *column.Batch) ([]int32, error) {
	if len(c.Key) == 0 {
		return allRows(nil, b.Len()), nil
	}
	_, err := c.keys.add(x, b, c.Key)
	if err == nil && !c.Skip && len(c.keys.fresh) < b.Len() {
		err = sql.Errorf(c.Pos, sql.CardinalityViolation, "on conflict do update cannot affect a row a second time").
			WithHint("see to it that no two rows of the statement have the same key")
	}
	return c.keys.fresh, err
}
