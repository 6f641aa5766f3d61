package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Operand is a column of an operator's input or, if Outer is set, the value of a
// column of an enclosing query in the row that this one is running for.
type Operand struct {
	Column int
	Outer  *column.Value
}

// Expr is a compiled expression, whose i-th column is Operands[i]. Without a
// Program it is its only operand.
type Expr struct {
	Program  *scalar.Program
	Operands []Operand

	args     column.Batch
	gathered []column.Vector
}

// eval returns the value for each row of b. It is valid until the next call, and while b is.
func (e *Expr) eval(x *Exec, b *column.Batch) (*column.Vector, error) {
	return e.evalOver(x, b.Len(), func(_ *column.Vector, c int) *column.Vector { return &b.Cols[c] })
}

// value evaluates an expression that reads only outer values.
func (e *Expr) value(x *Exec) (column.Value, error) {
	v, err := e.eval(x, oneRow)
	if err != nil {
		return column.Value{}, err
	}
	return v.Value(0), nil
}

// fetch returns a column of the rows at hand, for which it may use scratch.
type fetch func(scratch *column.Vector, c int) *column.Vector

func (e *Expr) evalOver(x *Exec, n int, input fetch) (*column.Vector, error) {
	e.args.Cols = e.args.Cols[:0]
	for i, operand := range e.Operands {
		v := column.At(&e.gathered, i)
		if operand.Outer == nil {
			v = input(v, operand.Column)
		} else {
			v.Reset()
			v.Type = operand.Outer.Type
			v.Repeat(*operand.Outer, n)
		}
		e.args.Cols = append(e.args.Cols, *v)
	}
	if e.Program == nil {
		return &e.args.Cols[0], nil
	}
	e.args.Meta = blankMeta(n)
	result := e.Program.Eval(&e.args, x.Env)
	if failures := e.Program.Failures(); len(failures) > 0 {
		return nil, failures[0].Err
	}
	return result, nil
}

var (
	oneRow = &column.Batch{Cols: []column.Vector{{Type: column.Bool, Words: []int64{1}}}}
	blanks [2 * column.BatchRows]column.Meta
)

// blankMeta gives a program the number of rows, also when it reads no column.
func blankMeta(n int) []column.Meta {
	if n > len(blanks) {
		return make([]column.Meta, n)
	}
	return blanks[:n]
}

// Dependencies are the outer values that some rows were computed from.
type Dependencies struct {
	Outer []*column.Value

	seen  []column.Value // what Outer was at the last refresh
	valid bool           // that refresh succeeded
}

// refresh calls compute unless it has succeeded for the present values.
func (d *Dependencies) refresh(compute func() error) error {
	for i, value := range d.Outer {
		if seen := column.At(&d.seen, i); *seen != *value {
			*seen = *value
			d.valid = false
		}
	}
	if d.valid {
		return nil
	}
	err := compute()
	d.valid = err == nil
	return err
}
