package sqlplan

import (
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// The counter of a serial column belongs to its table, inside the engine. A statement that
// must see the numbers runs there too and draws them. A plain insert sends nulls instead, which
// the table replaces.

// serialOf returns the index among the target's serials of a column, or -1.
func (w *write) serialOf(col int) int {
	return slices.IndexFunc(w.target.Serials, func(s table.Serial) bool { return s.Column == col })
}

func nextNumberName(serial int) string { return "next number " + strconv.Itoa(serial) }

// serialDefault returns the default of a serial column.
func (w *write) serialDefault(serial int) *scalar.Expr {
	col := w.target.Serials[serial].Column
	t := w.target.Schema[col].Type
	if !slices.Contains(w.numbered, col) {
		w.numbered = append(w.numbered, col)
	}
	if w.leavesNumbering {
		return scalar.Constant(column.NullOf(t))
	}
	return scalar.Provided(nextNumberName(serial), t, nil)
}

func (p *Plan) provideNumbers(env *scalar.Env, target *table.Table) {
	for serial := range p.Target.Serials {
		env.Provide(nextNumberName(serial), func(_ []column.Vector, rows int, out *column.Vector) error {
			for range rows {
				number, err := target.NextNumber(serial)
				if err != nil {
					return err
				}
				out.Append(number)
			}
			return nil
		})
	}
}

// inEngine makes a plain insert one that the engine runs. A null handle stands for a new row.
func (w *write) inEngine(rows query) query {
	w.handle = w.newColumn("row", column.Long)
	rows.node = relation.Extended(rows.node, computed{w.handle: scalar.Constant(column.NullOf(column.Long))})
	return rows
}

// checkGiven refuses a value for a column that is generated always.
func (w *write) checkGiven(col int, pos sql.Pos) error {
	if serial := w.serialOf(col); serial < 0 || !w.target.Serials[serial].Always || w.overridesSerials {
		return nil
	}
	return sql.Errorf(pos, sql.GeneratedAlways, "column %q is generated always, so it can only be given its default", w.target.Schema[col].Name).
		WithHint("leave it out, or write insert ... overriding system value")
}

// checkGivenNulls refuses a null that the statement itself gave to a serial column, which the table would number.
func (p *Plan) checkGivenNulls(rows *column.Batch) error {
	for _, serial := range p.Target.Serials {
		if slices.Contains(p.numbered, serial.Column) {
			continue
		}
		for row := range rows.Len() {
			if rows.Cols[serial.Column].IsNull(row) {
				return sql.Errorf(sql.Pos{}, sql.NotNullViolation, "null value in column %q of table %s violates not-null constraint",
					p.Target.Schema[serial.Column].Name, p.Target.Name).WithHint("to get the next number, write default or leave the column out")
			}
		}
	}
	return nil
}
