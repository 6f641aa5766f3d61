package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// OneRow is the input of a query without from.
type OneRow struct{}

// Run implements Operator.
func (OneRow) Run(_ *Exec, emit Emit) error { return emit(oneRow) }

// Values emits rows that are written in the query.
type Values struct {
	Rows     *column.Batch
	Computed []ComputedCell

	view column.Batch
}

// ComputedCell is a cell of Values that is no constant.
type ComputedCell struct {
	Row, Column int
	Expr        *Expr
}

// Run implements Operator.
func (v *Values) Run(x *Exec, emit Emit) error {
	for _, cell := range v.Computed {
		if err := x.step(1); err != nil {
			return err
		}
		value, err := cell.Expr.value(x)
		if err != nil {
			return err
		}
		v.Rows.Cols[cell.Column].Set(cell.Row, value)
	}
	return emitSlices(x, v.Rows, &v.view, emit)
}

// Shared computes its input once for several readers.
type Shared struct {
	Input Operator
	Dependencies

	rows buffer
}

// Run implements Operator. One reader may run it while another is at work.
func (s *Shared) Run(x *Exec, emit Emit) error {
	if err := s.refresh(func() error { return s.rows.fill(x, s.Input) }); err != nil {
		return err
	}
	return emitSlices(x, &s.rows.Batch, &column.Batch{}, emit)
}
