package sqlplan

import (
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// The counter of a serial column belongs to its table, inside the engine. A statement that
// must see the numbers runs there too and draws them. A plain insert sends nulls instead, which
// the table replaces.

// serialOf returns the index among the target's serials of a column, or -1.
func (p *Plan) serialOf(col int) int {
	return slices.IndexFunc(p.Target.Serials, func(s table.Serial) bool { return s.Column == col })
}

func nextNumberName(serial int) string { return "next number " + strconv.Itoa(serial) }

// serialDefault returns the default of a serial column.
func (p *Plan) serialDefault(serial int) *scalar.Expr {
	col := p.Target.Serials[serial].Column
	t := p.Target.Schema[col].Type
	if !slices.Contains(p.numbered, col) {
		p.numbered = append(p.numbered, col)
	}
	if p.leavesNumbering {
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
func (p *Plan) inEngine(rows query) query {
	handle := map[int]*scalar.Expr{p.newHandle(): scalar.Constant(column.NullOf(column.Long))}
	return query{newExtend(rows.node, handle), rows.outputs}
}

// checkGiven refuses a value for a column that is generated always.
func (p *Plan) checkGiven(col int, pos sql.Pos) error {
	if serial := p.serialOf(col); serial < 0 || !p.Target.Serials[serial].Always || p.overridesSerials {
		return nil
	}
	return sql.Errorf(pos, sql.GeneratedAlways, "column %q is generated always, so it can only be given its default", p.Target.Schema[col].Name).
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
