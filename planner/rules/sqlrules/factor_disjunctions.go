package sqlrules

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// factorDisjunctions turns (a.k = b.k and x) or (a.k = b.k and y) into a.k = b.k and (x or y),
// so that a join can search by the comparison.
func factorDisjunctions(p *relation.Plan) *relation.Plan {
	return p.Rewrite(func(n relation.Node) relation.Node {
		switch n := n.(type) {
		case *relation.Filter:
			if conditions, changed := factorAll(n.Conditions); changed {
				return relation.Filtered(n.Input, conditions)
			}
		case *relation.MultiJoin:
			if conditions, changed := factorAll(n.Conditions); changed {
				return relation.New(&relation.MultiJoin{Joined: n.Joined, Conditions: conditions})
			}
		case *relation.Join:
			// In an asof join, a comparison that stands alone has a meaning of its own.
			if conditions, changed := factorAll(n.Conditions); changed && !n.Asof {
				factored := *n
				factored.Conditions = conditions
				return relation.New(&factored)
			}
		}
		return n
	})
}

func factorAll(conditions []*scalar.Expr) (factored []*scalar.Expr, changed bool) {
	for _, condition := range conditions {
		factored = append(factored, factor(condition)...)
	}
	return factored, !slices.Equal(factored, conditions)
}

// factor returns conditions that all hold exactly when the given one does.
func factor(condition *scalar.Expr) []*scalar.Expr {
	unchanged := []*scalar.Expr{condition}
	if name, _ := condition.AsCall(); name != string(sql.Or) {
		return unchanged
	}
	branches := lists.Map(appendDisjuncts(nil, condition), plan.Conjuncts)
	common, _ := lists.Split(branches[0], comparesColumns)
	for _, branch := range branches[1:] {
		common, _ = lists.Split(common, isAmong(branch))
	}
	if len(common) == 0 {
		return unchanged
	}
	var remainders []*scalar.Expr
	for _, branch := range branches {
		_, rest := lists.Split(branch, isAmong(common))
		if len(rest) == 0 {
			return common // which is enough for this branch, and so for the whole
		}
		remainder, err := connect(sql.And, rest)
		if err != nil {
			return unchanged
		}
		remainders = append(remainders, remainder)
	}
	either, err := connect(sql.Or, remainders)
	if err != nil {
		return unchanged
	}
	return append(common, either)
}

func appendDisjuncts(all []*scalar.Expr, condition *scalar.Expr) []*scalar.Expr {
	name, args := condition.AsCall()
	if name != string(sql.Or) {
		return append(all, condition)
	}
	for _, arg := range args {
		all = appendDisjuncts(all, arg)
	}
	return all
}

// comparesColumns reports whether a join could search by a condition. Others stay in their branch,
// where an earlier condition may guard them, as x <> 0 does 1 / x > 2.
func comparesColumns(condition *scalar.Expr) bool {
	name, args := condition.AsCall()
	return sql.Operator(name).Mirrored() != "" && len(args) == 2 && !condition.Volatile() &&
		len(args[0].Columns()) > 0 && len(args[1].Columns()) > 0
}

func isAmong(conditions []*scalar.Expr) func(*scalar.Expr) bool {
	return func(e *scalar.Expr) bool {
		return slices.ContainsFunc(conditions, func(other *scalar.Expr) bool { return scalar.Equal(e, other) || mirrors(e, other) })
	}
}

// mirrors reports whether two conditions are like x < y and y > x.
func mirrors(a, b *scalar.Expr) bool {
	aName, aArgs := a.AsCall()
	bName, bArgs := b.AsCall()
	return len(aArgs) == 2 && len(bArgs) == 2 && sql.Operator(aName).Mirrored() == sql.Operator(bName) &&
		scalar.Equal(aArgs[0], bArgs[1]) && scalar.Equal(aArgs[1], bArgs[0])
}

// connect joins one or more conditions with and, or with or.
func connect(op sql.Operator, conditions []*scalar.Expr) (*scalar.Expr, error) {
	binder := scalar.Binder{Dialect: scalar.SQL}
	all := conditions[0]
	for _, next := range conditions[1:] {
		var err error
		all, err = binder.Apply(next.Pos, string(op), all, next)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
