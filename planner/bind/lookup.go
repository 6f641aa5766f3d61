package bind

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// newLookup returns a scan of the held rows. in is nil for a window of the join itself.
func newLookup(probing, held column.Schema, in *catalog.Relation) plan.Lookup {
	return plan.Lookup{Lookup: probe.Lookup{Probing: probing, Held: held, Shared: in != nil}, In: in, Method: "by scan"}
}

// require adds a condition, which may be nil, to a lookup. It reads the probing columns and then the held ones.
func require(l *plan.Lookup, binder *scalar.Binder, condition sql.Expr) error {
	if condition == nil {
		return nil
	}
	bound, err := binder.Condition(condition)
	if err != nil {
		return err
	}
	l.Condition, err = conjoin(binder, l.Condition, bound)
	return err
}

// holdsRows reports whether the operator of a relation is an operators.Holder.
func holdsRows(r *catalog.Relation) bool {
	return r.Kind == catalog.Table || r.Kind == catalog.Window || r.Kind == catalog.Section || r.Kind == catalog.MaterializedView
}

// conjoin joins two conditions with and. The first may be nil.
func conjoin(binder *scalar.Binder, first, second *scalar.Expr) (*scalar.Expr, error) {
	if first == nil {
		return second, nil
	}
	return binder.Apply(second.Pos, string(sql.And), first, second)
}
