package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/rollup"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// spanInto gives the rows that probe an aggregation three more columns: the level and the times of within and per.
func spanInto(b *queryBinder, sides [2]*joinSide, span *sql.AggregationRange) error {
	i := slices.IndexFunc(sides[:], func(s *joinSide) bool { return s.relation != nil && s.relation.Kind == catalog.Aggregation })
	switch {
	case i < 0 && span == nil:
		return nil
	case i < 0:
		return sql.Errorf(span.Pos, sql.WrongObjectType, "within and per apply only to an aggregation").
			WithHint("to join rows that are close in time, give each side #window.time(...)")
	case span == nil || span.From == nil || span.Per == nil:
		return sql.Errorf(sides[i].in.Pos, sql.SyntaxError, "reading aggregation %s needs within and per", sides[i].relation.Name).
			WithHint("add, say, within '2020-01-01 **:**:**' per 'minutes'")
	case !sides[1-i].probes || sides[1-i].relation != nil && sides[1-i].relation.Kind != catalog.Window:
		return sql.Errorf(span.Pos, sql.WrongObjectType, "an aggregation can be joined only with a stream or a named window")
	}
	prober := sides[1-i]
	levels, err := levelsOf(sides[i].relation.Definition.Statement.(*sql.DefineAggregation))
	if err != nil {
		return err
	}
	written := slices.DeleteFunc([]sql.Expr{span.From, span.To, span.Per}, func(e sql.Expr) bool { return e == nil })
	values, err := b.binder(prober.rows).BindAll(written...)
	if err != nil {
		return err
	}
	if err := checkConstantBounds(levels, values); err != nil {
		return sql.Errorf(span.Pos, sql.InvalidParameterValue, "%v", err)
	}
	r, columns := b.compute(prober.rows, values...)
	fields := slices.Clone(r.fields)
	for _, name := range []string{"per", "within from", "within to"} {
		sides[i].span = append(sides[i].span, scalar.Column(len(fields), column.Long))
		fields = append(fields, unnamedField(name, column.Long))
	}
	prober.rows = b.addNamed(&plan.Node{Name: "within", Op: rollup.Span{Levels: levels, Columns: columns}}, fields, r)
	if prober.step != nil {
		*prober.window, err = windowOver(b, prober.rows, *prober.step)
	}
	return err
}

func checkConstantBounds(levels []rollup.Level, bounds []*scalar.Expr) error {
	values := make([]column.Value, len(bounds))
	for i, e := range bounds {
		var constant bool
		values[i], constant = e.AsConstant()
		if !constant {
			return nil
		}
	}
	_, err := rollup.Bounds(levels, values)
	return err
}
