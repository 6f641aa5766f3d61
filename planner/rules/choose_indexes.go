package rules

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// chooseIndexes chooses how each lookup finds its rows. The best way is the primary key, then an
// index on all the columns that the condition equates, then a range of a sorted column, and last a scan.
func chooseIndexes(p *plan.Plan) *plan.Plan {
	return p.Edit(func(n *plan.Node) {
		n.Lookups = slices.Clone(n.Lookups)
		for i := range n.Lookups {
			chooseIndex(&n.Lookups[i])
		}
		n.Searches = slices.Clone(n.Searches)
		for i := range n.Searches {
			chooseIndex(&n.Searches[i].Lookup)
		}
	})
}

func chooseIndex(l *plan.Lookup) {
	comparisons := l.Comparisons()
	// given returns what the condition compares a held column with, by one of some operators, or nil.
	given := func(col int, ops ...sql.Operator) *scalar.Expr {
		for _, c := range comparisons {
			if indexed, ok := l.ColumnOf(c.Indexed); ok && indexed == col && slices.Contains(ops, c.Op) {
				return c.Given
			}
		}
		return nil
	}
	use := func(method string, columns []int, keys []*scalar.Expr) {
		l.Columns = columns
		l.Keys = keys
		if l.Span == nil { // an aggregation is always read by bucket
			l.Method = "by " + method + " (" + strings.Join(l.Held.Pick(columns).Names(), ", ") + ")"
		}
	}

	isFree := func(col int) bool { return given(col, sql.Eq) == nil }
	method, equated := "index", slices.DeleteFunc(column.Sequence(len(l.Held)), isFree)
	if l.In != nil && len(l.In.PrimaryKey) > 0 && !slices.ContainsFunc(l.In.PrimaryKey, isFree) {
		method, equated = "primary key", l.In.PrimaryKey
	}
	if len(equated) > 0 {
		keys := make([]*scalar.Expr, len(equated))
		for i, col := range equated {
			keys[i] = given(col, sql.Eq)
		}
		use(method, equated, keys)
		return
	}
	for _, col := range sortedColumns(l.In) {
		low, high := given(col, sql.Gt, sql.Ge), given(col, sql.Lt, sql.Le)
		if low != nil || high != nil {
			use("range", []int{col}, []*scalar.Expr{low, high})
			l.Range = true
			return
		}
	}
}

// sortedColumns lists those of a table that a range can be looked up in.
func sortedColumns(table *catalog.Relation) []int {
	if table == nil || table.Kind != catalog.Table {
		return nil
	}
	indexed := slices.Concat(table.Indexes...)
	if len(table.PrimaryKey) == 1 {
		return slices.Concat(table.PrimaryKey, indexed)
	}
	return indexed
}
