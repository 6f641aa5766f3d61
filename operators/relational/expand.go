package relational

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Generator is a call of a set-returning function.
type Generator struct {
	Function SetFunction
	Args     []int
	Types    []column.Type

	startRows StartRows // nil until the first run
	more      MoreRows  // nil when it has ended
	args      []column.Value
	rows      *column.Batch
}

// Expand repeats each row for all rows that the generators make of it. They go in
// step, and one that has ended gives nulls. The columns are those of Keep, those
// of each generator, and the number of the row from 1.
type Expand struct {
	Input      Operator
	Keep       []int
	Generators []*Generator

	rows            []int32 // of the input, for each row that waits to be emitted
	ordinals        column.Vector
	view, kept, out column.Batch
}

// Run implements Operator.
func (e *Expand) Run(x *Exec, emit Emit) error {
	e.ordinals.Type = column.Long
	for _, g := range e.Generators {
		if err := g.prepare(); err != nil {
			return err
		}
	}
	e.reset()
	return e.Input.Run(x, func(b *column.Batch) error {
		for row := range b.Len() {
			if err := e.expand(x, b, row, emit); err != nil {
				return err
			}
		}
		return e.flush(x, b, emit)
	})
}

func (e *Expand) expand(x *Exec, b *column.Batch, row int, emit Emit) error {
	for _, g := range e.Generators {
		if err := g.start(x, b, row); err != nil {
			return err
		}
	}
	for ordinal := int64(0); ; {
		room := column.BatchRows - len(e.rows)
		made := 0
		for _, g := range e.Generators {
			made = max(made, g.take(room))
		}
		for range made {
			ordinal++
			e.rows = append(e.rows, int32(row))
			e.ordinals.AppendWord(ordinal)
		}
		for _, g := range e.Generators {
			g.padTo(len(e.rows))
		}
		if made < room {
			return nil
		}
		if err := e.flush(x, b, emit); err != nil {
			return err
		}
	}
}

func (g *Generator) prepare() (err error) {
	if g.startRows == nil {
		g.rows = emptyBatch(g.Types)
		g.startRows, err = g.Function.Prepare(g.Types)
	}
	return err
}

// start begins the rows for one row of b. If an argument is null there are none.
func (g *Generator) start(x *Exec, b *column.Batch, row int) (err error) {
	g.more = nil
	g.args = g.args[:0]
	for _, c := range g.Args {
		g.args = append(g.args, b.Cols[c].Value(row))
	}
	if !slices.ContainsFunc(g.args, func(v column.Value) bool { return v.Null }) {
		g.more, err = g.startRows(x, g.args)
	}
	return err
}

func (g *Generator) take(n int) int {
	if g.more == nil {
		return 0
	}
	made := g.more(g.rows.Cols, n)
	if made < n {
		g.more = nil
	}
	return made
}

func (g *Generator) padTo(n int) {
	for i := range g.rows.Cols {
		v := &g.rows.Cols[i]
		v.Repeat(column.NullOf(v.Type), n-v.Len())
	}
}

func (e *Expand) flush(x *Exec, b *column.Batch, emit Emit) error {
	if err := x.step(len(e.rows)); err != nil || len(e.rows) == 0 {
		return err
	}
	defer e.reset()
	e.kept.ResetLike(pick(&e.view, b, e.Keep))
	e.kept.Gather(&e.view, e.rows)
	e.out.Cols = append(e.out.Cols[:0], e.kept.Cols...)
	for _, g := range e.Generators {
		e.out.Cols = append(e.out.Cols, g.rows.Cols...)
	}
	e.out.Cols = append(e.out.Cols, e.ordinals)
	return emit(&e.out)
}

func (e *Expand) reset() {
	e.rows = e.rows[:0]
	e.ordinals.Reset()
	for _, g := range e.Generators {
		g.rows.Reset()
	}
}
