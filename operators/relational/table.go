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
// and the columns of the row that has one of its keys, or nulls.
type Conflicts struct {
	Input Operator
	Table *table.Table
	Keys  [][]int       // of the table
	Types []column.Type // of what it adds
	// Skip drops a row that has a key of the table, or of a row that has passed before.
	Skip bool
	Pos  sql.Pos

	sets  []keySet // for each of Keys, its values in the proposed rows
	taken [][]bool // by slot of each of sets: a row with that value has passed
}

// Run implements Operator.
func (c *Conflicts) Run(x *Exec, emit Emit) error {
	c.sets = make([]keySet, len(c.Keys))
	c.taken = make([][]bool, len(c.Keys))
	for i := range c.sets {
		defer c.sets[i].close(x)
	}
	held := emptyBatch(c.Types)
	allColumns := column.Sequence(len(c.Types) - 1)
	var proposed column.Batch
	return c.Input.Run(x, func(b *column.Batch) error {
		passed, handles, err := c.lookUp(x, b)
		if err != nil || len(passed) == 0 {
			return err
		}
		proposed.ResetLike(b)
		proposed.Gather(b, passed)
		readRows(held, c.Table, handles, allColumns)
		return emit(&column.Batch{Cols: slices.Concat(proposed.Cols, held.Cols)})
	})
}

// lookUp returns the rows of b that pass, and the row of the table that each conflicts with.
func (c *Conflicts) lookUp(x *Exec, b *column.Batch) (passed, handles []int32, err error) {
	slots := make([][]int32, len(c.Keys))
	for i, key := range c.Keys {
		slots[i], err = c.sets[i].add(x, b, key)
		if err != nil {
			return nil, nil, err
		}
	}
	for row := range b.Len() {
		handle, repeats := column.NoRow, false
		for i, key := range c.Keys {
			handle = max(handle, c.Table.Holder(key, b, row))
			repeats = repeats || *column.At(&c.taken[i], slots[i][row])
		}
		if c.Skip && (repeats || handle != column.NoRow) {
			continue
		}
		if repeats {
			return nil, nil, sql.Errorf(c.Pos, sql.CardinalityViolation, "on conflict do update cannot affect a row a second time").
				WithHint("see to it that no two rows of the statement have the same key")
		}
		for i, key := range c.Keys {
			c.taken[i][slots[i][row]] = !b.AnyNull(key, row)
		}
		passed = append(passed, int32(row))
		handles = append(handles, handle)
	}
	return passed, handles, nil
}
