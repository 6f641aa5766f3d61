package row

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Expand repeats each row for each element of the array in one of its columns,
// with the element in a new last column.
type Expand struct {
	Schema column.Schema // of the output
	Array  int
}

// New returns the operator.
func (e Expand) New(ctx operators.Context) (operators.Operator, error) {
	return &expand{array: e.Array, ctx: ctx, out: column.NewBatch(e.Schema)}, nil
}

type expand struct {
	array int
	ctx   operators.Context
	rows  []int32
	out   *column.Batch
}

func (e *expand) Push(_ int, b *column.Batch) {
	elements := &e.out.Cols[len(b.Cols)]
	for row, meta := range b.Meta {
		if array := b.Cols[e.array].Value(row); !array.Null {
			for element := range array.Elements() {
				elements.Append(element)
				e.rows = append(e.rows, int32(row))
				e.out.Meta = append(e.out.Meta, meta)
				if len(e.rows) == column.BatchRows {
					e.emit(b)
				}
			}
		}
	}
	e.emit(b)
}

func (e *expand) emit(b *column.Batch) {
	column.GatherColumns(e.out.Cols[:len(b.Cols)], b.Cols, e.rows)
	e.ctx.Emit(e.out)
	e.out.Reset()
	e.rows = e.rows[:0]
}
