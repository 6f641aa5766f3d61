package pattern

import (
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// filter is the compiled expressions of an Element.
type filter struct {
	own, rest *operators.Evaluator // either may be nil
	pairs     column.Batch         // scratch for rest: a row beside an attempt's RestRefs
}

func (s *Spec) newFilter(ctx operators.Context, e *Element) (filter, error) {
	compile := func(condition *scalar.Expr) (*operators.Evaluator, error) {
		if condition == nil {
			return nil, nil
		}
		evaluator, err := operators.NewEvaluator(ctx, condition)
		if err == nil {
			evaluator.Port = e.Port
		}
		return evaluator, err
	}
	own, err := compile(e.Own)
	if err != nil {
		return filter{}, err
	}
	rest, err := compile(e.Rest)
	f := filter{own: own, rest: rest, pairs: *column.NewBatch(s.Ports[e.Port].Schema)}
	for _, ref := range e.RestRefs {
		f.pairs.Cols = append(f.pairs.Cols, column.Vector{Type: ref.Type})
	}
	return f, err
}

func isTrue(outcomes *column.Vector, row int) bool {
	return outcomes.Words[row] != 0 && !outcomes.IsNull(row)
}

// compare has no branch, since the outcome is as good as random.
func compare[T int64 | float64 | string](a, b T) Outcomes {
	outcome := Outcomes(column.BoolWord(a < b))*Less |
		Outcomes(column.BoolWord(a == b))*Equal |
		Outcomes(column.BoolWord(a > b))*Greater
	return outcome | Outcomes(column.BoolWord(outcome == 0))*Unordered
}

// gather appends a ref's value in each of some rows, which may be NoRow.
func gather(dst *column.Vector, store *column.Store, ref Ref, handles []int32) {
	if ref.Column >= 0 {
		store.GatherColumn(dst, ref.Column, handles)
		return
	}
	for _, handle := range handles {
		switch {
		case ref.Column == AbsentColumn:
			dst.AppendWord(column.BoolWord(handle == column.NoRow))
		case handle == column.NoRow:
			dst.AppendNull()
		default:
			dst.AppendWord(calendar.Millis(store.Stamp(handle)))
		}
	}
}
