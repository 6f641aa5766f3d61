package oneoff

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// comparisons say what each operator makes of the column on its left.
var comparisons = map[string]relational.ScanBound{
	string(sql.Eq): {AtLeast: true, AtMost: true},
	string(sql.Gt): {AtLeast: true, IsStrict: true},
	string(sql.Ge): {AtLeast: true},
	string(sql.Lt): {AtMost: true, IsStrict: true},
	string(sql.Le): {AtMost: true},
}

// boundScan tells the scan under a filter, if that is its input, of the conditions by which it can skip files.
func (l *lowering) boundScan(in *step, filter *relation.Filter) {
	scan, isScan := filter.Input.(*relation.Scan)
	if !isScan {
		return
	}
	op := in.op.(*relational.Scan)
	for _, condition := range filter.Conditions {
		name, sides := condition.AsCall()
		bound, compares := comparisons[name]
		if !compares || len(sides) != 2 {
			continue
		}
		compared, value := sides[0], sides[1]
		if isFixed(compared) {
			compared, value = value, compared
			bound.AtLeast, bound.AtMost = bound.AtMost, bound.AtLeast
		}
		id, isColumn := compared.AsColumn()
		bound.Column = slices.Index(scan.IDs, id)
		isAlike := compared.Type == value.Type || compared.Type.IsInteger() && value.Type.IsInteger()
		if isColumn && bound.Column >= 0 && isAlike && isFixed(value) {
			bound.Value = l.compile(value, nil, in)
			op.Bounds = append(op.Bounds, bound)
		}
	}
}

// isFixed reports whether an expression has one value throughout a statement, as now() has.
func isFixed(e *scalar.Expr) bool {
	withoutClock := e.Replace(func(part *scalar.Expr) *scalar.Expr {
		if name, _ := part.AsCall(); name == "now" {
			return scalar.Constant(column.NullOf(part.Type))
		}
		return nil
	})
	return len(e.Columns()) == 0 && !withoutClock.Volatile()
}
