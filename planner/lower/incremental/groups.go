package incremental

import (
	"fmt"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (l *lowering) aggregate(n *relation.Aggregate) *step {
	in := l.lower(n.Input)
	if len(in.order) > 0 && len(n.Calls) > 0 { // string_agg and its like must see the rows in that order
		return l.recompute(n, n.Columns(), keyed{in, n.Keys})
	}
	return l.group(in, n.Keys, n.Calls)
}

// group needs a key or a call.
func (l *lowering) group(in *step, key []int, calls []relation.AggregateCall) *step {
	n := &relation.Aggregate{Keys: key, Calls: calls}
	in, args := l.withValues(unordered(in), relation.SetOf(key...), n.Exprs())
	spec := incremental.Group{Input: l.inputOf(in, key), Calls: n.Aggregates(), Args: in.places(args), Expiry: expiryBy(in, key, key)}
	out := l.add("aggregate", l.describeKey(key, spec.Expiry), spec, slices.Concat(key, n.Results()), in)
	out.node.Detail = joinWords(l.names().Columns(n.Results()), out.node.Detail)
	out.appends = in.appends && len(calls) == 0
	out.grows = in.grows && len(key) > 0
	out.floors = floorsAmong(in, key)
	switch {
	case !in.grows || spec.Expiry.Floors != nil:
	case slices.ContainsFunc(spec.Calls, (*aggregate.Call).KeepsRows):
		out.node.Unbounded = "an aggregate keeps the values of all rows of " + in.source
	case len(key) > 0:
		out.node.Unbounded = "it keeps a group for each " + l.names().Columns(key)
	}
	return out
}

func (l *lowering) describeKey(key []int, expiry incremental.Expiry) string {
	switch {
	case len(key) == 0:
		return ""
	case expiry.Floors != nil:
		return "by " + l.names().Columns(key) + ", freed by the watermark"
	}
	return "by " + l.names().Columns(key)
}

func (l *lowering) distinct(n *relation.Distinct) *step {
	in := l.lower(n.Input)
	if len(in.order) == 0 && len(n.Keys) > 0 && n.Columns().Within(n.Keys) {
		return l.group(in, n.Keys, nil)
	}
	return l.top(l.narrow(in, n.Columns().Plus(n.Keys)), n.Keys, 0, 1, relation.NoColumn)
}

// top returns, for each key, the rows of in from the place after skip up to last. number is the column for the place, if any.
func (l *lowering) top(in *step, key []int, skip, last, number int) *step {
	spec := incremental.Top{
		Input: l.inputOf(in, key), Order: in.placesOf(in.order), Skip: skip, Last: last,
		Numbers: number != relation.NoColumn, Expiry: expiryBy(in, key, in.layout),
	}
	layout := in.layout
	if spec.Numbers {
		layout = append(slices.Clip(layout), number)
	}
	out := l.add("top", joinWords(fmt.Sprint(last), l.describeKey(key, spec.Expiry)), spec, layout, in)
	out.order = in.order
	out.appends = false
	out.grows = in.grows && len(key) > 0
	out.floors = floorsAmong(in, key)
	switch {
	case !in.grows || spec.Expiry.Floors != nil:
	case !in.appends:
		out.node.Unbounded = "it keeps every row that may come to the top"
	case len(key) > 0:
		out.node.Unbounded = "it keeps rows for each " + l.names().Columns(key)
	}
	return out
}

// rowCount returns the value of a constant that a Top can count to.
func rowCount(e *scalar.Expr) (int, bool) {
	value, known := e.AsConstant()
	return int(value.Word), known && value.Type.IsInteger() && !value.Null && value.Word >= 0 && value.Word < math.MaxInt32/2
}

func (l *lowering) limit(n *relation.Limit) *step {
	in := l.lower(n.Input)
	skip, knowsSkip := 0, true
	if n.Offset != nil {
		skip, knowsSkip = rowCount(n.Offset)
	}
	if n.Count != nil && knowsSkip && !n.WithTies {
		switch count, known := rowCount(n.Count); {
		case known && count == 0:
			return l.filter(in, n.Columns(), never)
		case known:
			return l.top(l.sorted(in, n.Columns(), n.Order), nil, skip, skip+count, relation.NoColumn)
		}
	}
	in = l.sorted(in, in.columns(), n.Order)
	out := l.recompute(n, n.Columns().Plus(in.orderColumns()), keyed{step: in})
	out.order = in.order
	return out
}

// topOfWindow lowers a filter that keeps the first rows by row_number. It returns nil for any other.
func (l *lowering) topOfWindow(window *relation.Window, filter *relation.Filter) *step {
	if len(window.Calls) != 1 || window.Calls[0].Function != relational.RowNumber {
		return nil
	}
	number := window.Calls[0].ID
	for i, condition := range filter.Conditions {
		skip, last, isLimit := placesMeeting(condition, number)
		if !isLimit {
			continue
		}
		rest := slices.Delete(slices.Clone(filter.Conditions), i, i+1)
		needed := filter.Columns().Plus(relation.ReadBy(rest...))
		if !needed.Has(number) {
			number = relation.NoColumn
		}
		in, key := l.withValues(l.lower(window.Input), needed.Plus(relation.ReadBy(relation.ValuesOf(window.Order)...)), window.Partition)
		in = l.sorted(in, needed.Plus(relation.SetOf(key...)), window.Order)
		return l.filter(unordered(l.top(in, key, skip, last, number)), filter.Columns(), rest)
	}
	return nil
}

// placesMeeting reads a condition as: the column number is above skip and at most last, which is at least 1.
func placesMeeting(condition *scalar.Expr, number int) (skip, last int, ok bool) {
	c, ok := plan.AsComparison(condition, func(id int) bool { return id == number })
	if !ok || !isBare(c.Indexed) {
		return 0, 0, false
	}
	last, ok = rowCount(c.Given)
	switch c.Op {
	case sql.Le:
	case sql.Lt:
		last--
	case sql.Eq:
		skip = last - 1
	default:
		return 0, 0, false
	}
	return skip, last, ok && last > 0
}

// sortKeys turns the order of a step into that of a plan.
func (l *lowering) sortKeys(order []column.SortKey) []relation.SortKey {
	return lists.Map(order, func(key column.SortKey) relation.SortKey {
		return relation.SortKey{Value: l.read(key.Column), Desc: key.Desc, NullsFirst: key.NullsFirst}
	})
}
