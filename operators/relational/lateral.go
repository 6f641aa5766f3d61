package relational

import "github.com/freshet-sql/freshet/internal/data/column"

// Lateral runs Right for each row of Left, and emits the columns of both.
type Lateral struct {
	Left, Right Operator
	RightTypes  []column.Type
	Passes      []Pass
	KeepLeft    bool // also emit the left rows for which Right has none

	rows       []int32       // of Left, for each row of right
	right      *column.Batch // the rows of Right that wait to be emitted
	left, both column.Batch  // scratch
}

// Pass hands a column to an inner query, as one of its outer values.
type Pass struct {
	Column int
	Outer  *column.Value
}

func passRow(passes []Pass, b *column.Batch, row int) {
	for _, pass := range passes {
		*pass.Outer = b.Cols[pass.Column].Value(row)
	}
}

// Run implements Operator.
func (l *Lateral) Run(x *Exec, emit Emit) error {
	l.rows = l.rows[:0]
	l.right = emptyBatch(l.RightTypes)
	return l.Left.Run(x, func(b *column.Batch) error {
		for row := range b.Len() {
			if err := l.runFor(x, b, row, emit); err != nil {
				return err
			}
		}
		return l.flush(b, emit)
	})
}

func (l *Lateral) runFor(x *Exec, b *column.Batch, row int, emit Emit) error {
	if err := x.step(1); err != nil {
		return err
	}
	found := false
	passRow(l.Passes, b, row)
	err := l.Right.Run(x, func(right *column.Batch) error {
		found = true
		l.right.AppendAll(right)
		for range right.Len() {
			l.rows = append(l.rows, int32(row))
		}
		if len(l.rows) < column.BatchRows {
			return nil
		}
		defer passRow(l.Passes, b, row) // a subquery further on may have passed other rows
		return l.flush(b, emit)
	})
	if l.KeepLeft && !found {
		l.rows = append(l.rows, int32(row))
		for i := range l.right.Cols {
			l.right.Cols[i].AppendNull()
		}
	}
	return err
}

func (l *Lateral) flush(b *column.Batch, emit Emit) error {
	if len(l.rows) == 0 {
		return nil
	}
	l.left.ResetLike(b)
	l.left.Gather(b, l.rows)
	l.both.Cols = append(append(l.both.Cols[:0], l.left.Cols...), l.right.Cols...)
	l.rows = l.rows[:0]
	l.right.Reset()
	return emit(&l.both)
}
