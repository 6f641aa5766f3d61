package probe

import (
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/operators"
)

// Exists is the expression (cond) in T. Its arguments are the probing row.
type Exists struct {
	Name   string // of the scalar.Provided expression that stands for it
	Holder *operators.Node
	Lookup Lookup
}

// Provide lets the expressions of an operator compute it. The operator's node reads Holder.
func (e Exists) Provide(ctx operators.Context) error {
	finder, err := e.Lookup.NewFinder(ctx, 0)
	if err != nil {
		return err
	}
	var probing column.Batch
	ctx.Env().Provide(e.Name, func(args []column.Vector, rows int, out *column.Vector) error {
		probing.Cols, probing.Meta = args, probing.Meta[:0]
		clear(column.Extend(&probing.Meta, rows))
		out.Repeat(column.BoolValue(false), rows)
		holder := ctx.Peer(e.Holder).(operators.Holder)
		finder.Begin(&probing)
		for from := 0; from < rows; {
			from = finder.Find(holder, from, rows)
			for _, row := range finder.Rows {
				out.Set(int(row), column.BoolValue(true))
			}
		}
		return nil
	})
	return nil
}
