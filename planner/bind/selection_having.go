package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// callsAggregate reports whether any of the expressions does.
func callsAggregate(b *queryBinder, list ...sql.Expr) bool {
	return slices.ContainsFunc(list, (&aggregate.Binder{Rows: b.binder(rows{})}).Contains)
}

// aggregatesRows reports whether a query has an aggregate.
func aggregatesRows(b *queryBinder, q *sql.StreamQuery) bool {
	return callsAggregate(b, q.Having) ||
		slices.ContainsFunc(q.Items, func(item sql.SelectItem) bool { return callsAggregate(b, item.Expr) }) ||
		slices.ContainsFunc(q.OrderBy, func(item sql.OrderItem) bool { return callsAggregate(b, item.Expr) })
}

// warnOfPartialBatch warns of a having that can pass midway through a batch and fail at its end.
func warnOfPartialBatch(b *queryBinder, q *sql.StreamQuery) {
	if q.Having != nil && !b.showsHaving && !staysTrue(b, q, q.Having) {
		b.warn(q.Having.Position(),
			"having is tested after each row of a batch, so a group that fails it at the end can still emit partial aggregates").
			WithHint("insert the aggregates into a stream and filter that, or use #window.tumble")
	}
}

// staysTrue reports whether a condition, once met, is met by the rest of its group's batch.
// It is if it reads no aggregate, or only asks that a count or a maximum be large, or a minimum small.
func staysTrue(b *queryBinder, q *sql.StreamQuery, condition sql.Expr) bool {
	if !readsAggregate(b, q, condition) {
		return true
	}
	binary, ok := condition.(*sql.Binary)
	if !ok {
		return false
	}
	large, small := binary.Left, binary.Right
	switch binary.Op {
	case sql.And, sql.Or:
		return staysTrue(b, q, binary.Left) && staysTrue(b, q, binary.Right)
	case sql.Lt, sql.Le:
		large, small = small, large
	case sql.Gt, sql.Ge:
	default:
		return false
	}
	isOneOf := func(e sql.Expr, names ...string) bool {
		call, ok := selectedAs(q, e).(*sql.Call)
		return !readsAggregate(b, q, e) || ok && slices.Contains(names, sql.FoldCall(call.Name.Text))
	}
	return isOneOf(large, "count", "distinctcount", "max") && isOneOf(small, "min")
}

func readsAggregate(b *queryBinder, q *sql.StreamQuery, e sql.Expr) (found bool) {
	sql.Walk(e, func(e sql.Expr) bool {
		switch e.(type) {
		case *sql.Column, *sql.Call:
			found = found || callsAggregate(b, selectedAs(q, e))
		}
		return !found
	})
	return found
}
