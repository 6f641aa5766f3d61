package relational

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Project computes columns.
type Project struct {
	Input   Operator
	Columns []*Expr

	out column.Batch
}

// Run implements Operator.
func (p *Project) Run(x *Exec, emit Emit) error {
	return runPaced(x, p.Input, p.Columns, func(b *column.Batch) error {
		p.out.Cols = p.out.Cols[:0]
		for _, e := range p.Columns {
			v, err := e.eval(x, b)
			if err != nil {
				return err
			}
			p.out.Cols = append(p.out.Cols, *v)
		}
		return emit(&p.out)
	})
}

// Filter passes some columns of the rows that meet all conditions. A condition
// sees only the rows that met those before it.
type Filter struct {
	Input      Operator
	Conditions []*Expr
	Output     []int

	rows, passed []int32
	view, out    column.Batch
}

// Run implements Operator.
func (f *Filter) Run(x *Exec, emit Emit) error {
	return runPaced(x, f.Input, f.Conditions, func(b *column.Batch) error {
		if err := f.choose(x, b); err != nil {
			return err
		}
		pick(&f.view, b, f.Output)
		if len(f.rows) == b.Len() {
			return emit(&f.view)
		}
		return emitRows(x, &f.view, f.rows, &f.out, emit)
	})
}

func (f *Filter) choose(x *Exec, b *column.Batch) error {
	met, err := f.Conditions[0].eval(x, b)
	if err != nil {
		return err
	}
	f.rows = met.TrueRows(f.rows[:0])
	for _, condition := range f.Conditions[1:] {
		if len(f.rows) == 0 {
			break
		}
		met, err := condition.evalOver(x, len(f.rows), func(scratch *column.Vector, c int) *column.Vector {
			gatherInto(scratch, &b.Cols[c], f.rows)
			return scratch
		})
		if err != nil {
			return err
		}
		f.passed = met.TrueRows(f.passed[:0])
		f.rows = keepOnly(f.rows, f.passed)
	}
	return nil
}

// keepOnly cuts rows down to those at some ascending places.
func keepOnly(rows, places []int32) []int32 {
	for i, place := range places {
		rows[i] = rows[place]
	}
	return rows[:len(places)]
}

// runPaced runs an input, and cuts its batches where expressions would build too much text for one.
func runPaced(x *Exec, input Operator, expressions []*Expr, emit Emit) error {
	if !slices.ContainsFunc(expressions, func(e *Expr) bool { return e.Program.Inflates() }) {
		return input.Run(x, emit)
	}
	var programs []*scalar.Program
	for _, e := range expressions {
		programs = append(programs, e.Program)
	}
	pacer := scalar.NewPacer(programs...)
	return input.Run(x, func(b *column.Batch) error {
		for piece := range pacer.Pieces(b) {
			if err := emit(piece); err != nil {
				return err
			}
		}
		return nil
	})
}
