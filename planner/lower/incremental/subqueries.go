package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// subqueriesIn returns the calls of subqueries in some expressions, each after those in its arguments.
func (l *lowering) subqueriesIn(list ...*scalar.Expr) (calls []*scalar.Expr) {
	for _, e := range list {
		if e == nil || !e.Volatile() {
			continue
		}
		_, args := e.AsCall()
		calls = append(calls, l.subqueriesIn(args...)...)
		if l.plan.CalledBy(e) != nil {
			calls = append(calls, e)
		}
	}
	return calls
}

// filterBySubquery applies one condition that calls subqueries.
func (l *lowering) filterBySubquery(s *step, needed relation.Columns, condition *scalar.Expr) *step {
	name, args := condition.AsCall()
	if call, ok := l.callOf(condition); ok && call.Kind == relational.Contains {
		// A condition does not tell null from false, so the rows that are equal are all that matters.
		if rows, conditions, ok := l.correlate(s, call, call.Root); ok {
			s, found := l.mark(s, rows, slices.Concat(conditions, l.memberships(call)))
			return l.filter(s, needed, []*scalar.Expr{found})
		}
	}
	if name == string(sql.Eq) && len(s.order) == 0 && !args[0].Volatile() {
		if call, ok := l.callOf(args[1]); ok && call.isOneRow() && !s.columns().Meets(relation.SetOf(call.Outputs...)) {
			equal := l.apply(name, args[0], l.read(call.Outputs[0]))
			value := l.arrange(unordered(l.lower(call.Root)), call.Outputs)
			return l.join(pairing{sides: [2]*step{s, value}, conditions: []*scalar.Expr{equal}}, needed)
		}
	}
	s, condition = l.joinSubqueries(s, condition)
	if len(l.subqueriesIn(condition)) == 0 {
		return l.filter(s, needed, []*scalar.Expr{condition})
	}
	return l.recomputeRows(relation.Filtered(l.standIn(s, 0), []*scalar.Expr{condition}), s, needed)
}

// call is a subquery with the arguments of one call, which depend on nothing but the row.
type call struct {
	*relation.Subquery
	params map[int]*scalar.Expr // the value of each of Params
	wanted []*scalar.Expr       // the row that relational.Contains looks for
}

func (l *lowering) callOf(e *scalar.Expr) (call, bool) {
	sub := l.plan.CalledBy(e)
	_, args := e.AsCall()
	if sub == nil || slices.ContainsFunc(args, (*scalar.Expr).Volatile) {
		return call{}, false
	}
	c := call{Subquery: sub, params: map[int]*scalar.Expr{}, wanted: args[len(sub.Params):]}
	for i, id := range sub.Params {
		c.params[id] = args[i]
	}
	return c, true
}

// isOneRow reports whether the call gives all rows the same value, and cannot fail for having too many.
func (c call) isOneRow() bool {
	key, known := c.Root.Key()
	return c.Kind == relational.OneValue && len(c.Root.Outer()) == 0 && known && len(key) == 0
}

func (l *lowering) memberships(c call) []*scalar.Expr {
	conditions := make([]*scalar.Expr, len(c.wanted))
	for i, wanted := range c.wanted {
		conditions[i] = l.apply(string(sql.Eq), wanted, l.read(c.Outputs[i]))
	}
	return conditions
}

// joinSubqueries turns those subqueries of e into joins for which that is simple, and returns e over the joined rows.
func (l *lowering) joinSubqueries(s *step, e *scalar.Expr) (*step, *scalar.Expr) {
	if !e.Volatile() {
		return s, e
	}
	e = e.Replace(func(part *scalar.Expr) *scalar.Expr {
		c, ok := l.callOf(part)
		if !ok {
			return nil
		}
		var value *scalar.Expr
		switch {
		case c.Kind == relational.Exists:
			s, value = l.joinExists(s, c)
		case c.Kind == relational.Contains && len(c.wanted) == 1:
			s, value = l.joinContains(s, c)
		case c.isOneRow() && !s.columns().Meets(relation.SetOf(c.Outputs...)):
			s = l.attach(s, l.arrange(unordered(l.lower(c.Root)), c.Outputs), nil)
			value = l.read(c.Outputs[0])
		case c.Kind == relational.OneValue:
			s, value = l.joinAggregate(s, c)
		}
		return value
	})
	return s, e
}

// attach is a left join with rows of which each row of s has at most one.
func (l *lowering) attach(s, rows *step, conditions []*scalar.Expr) *step {
	out := l.join(pairing{sides: [2]*step{s, rows}, outer: [2]bool{true, false}, conditions: conditions}, s.columns().Plus(rows.columns()))
	out.order = s.order
	return out
}

// mark adds to each row of s whether any of some rows meets the conditions with it.
func (l *lowering) mark(s, rows *step, conditions []*scalar.Expr) (*step, *scalar.Expr) {
	values, rest := equalities(conditions, rows.columns())
	switch { // one partner is enough, so a row should not have to go through many
	case len(conditions) == 0:
		rows = l.top(l.narrow(unordered(rows), nil), nil, 0, 1, relation.NoColumn)
	case len(rest) == 0:
		var key []int
		rows, key = l.withValues(unordered(rows), nil, values[1])
		rows = l.group(rows, relation.SetOf(key...), nil)
		conditions = l.equate(values[0], key)
	}
	out := l.join(pairing{sides: [2]*step{s, rows}, marks: true, conditions: conditions}, s.columns())
	return out, l.read(out.layout[len(out.layout)-1])
}

func (l *lowering) equate(values []*scalar.Expr, ids []int) []*scalar.Expr {
	conditions := make([]*scalar.Expr, len(ids))
	for i, id := range ids {
		conditions[i] = l.apply(string(sql.Eq), values[i], l.read(id))
	}
	return conditions
}

func (l *lowering) joinExists(s *step, c call) (*step, *scalar.Expr) {
	rows, conditions, ok := l.correlate(s, c, c.Root)
	if !ok {
		return s, nil
	}
	return l.mark(s, rows, conditions)
}

// joinContains lowers x in (select y ...). Without an equal row, it is null if a y is null, or if x is and there is any row.
func (l *lowering) joinContains(s *step, c call) (*step, *scalar.Expr) {
	rows, conditions, ok := l.correlate(s, c, c.Root)
	if !ok {
		return s, nil
	}
	rows = shared(rows)
	nulls := l.filter(rows, rows.columns(), []*scalar.Expr{l.isNull(l.read(c.Outputs[0]))})
	s, hasEqual := l.mark(s, rows, slices.Concat(conditions, l.memberships(c)))
	s, hasNull := l.mark(s, nulls, conditions)
	s, hasAny := l.mark(s, rows, conditions)
	and, or := string(sql.And), string(sql.Or)
	isUnknown := l.apply(or, hasNull, l.apply(and, hasAny, l.isNull(c.wanted[0])))
	return s, l.apply(or, hasEqual, l.apply(and, isUnknown, scalar.Constant(column.NullOf(column.Bool))))
}

func (l *lowering) isNull(e *scalar.Expr) *scalar.Expr { return l.apply("is_null", e) }

// joinAggregate lowers a subquery that aggregates the rows which equal the outer one in some values: it groups by those.
func (l *lowering) joinAggregate(s *step, c call) (*step, *scalar.Expr) {
	value, below := l.read(c.Outputs[0]), c.Root
	for extend, ok := below.(*relation.Extend); ok; extend, ok = below.(*relation.Extend) {
		computed := map[int]*scalar.Expr{}
		for _, one := range extend.Computed {
			computed[one.ID] = one.Value
		}
		value = substitute(value, computed)
		below = extend.Input
	}
	n, ok := below.(*relation.Aggregate)
	if !ok || len(n.Keys) > 0 || relation.ReadBy(n.Exprs()...).Meets(n.Outer()) || s.columns().Meets(n.Results()) {
		return s, nil
	}
	input, correlated, ok := pullUp(n.Input)
	if !ok || len(correlated) == 0 || isSorted(input) {
		return s, nil
	}
	values, rest := equalities(correlated, input.Columns())
	if len(rest) > 0 {
		return s, nil
	}
	rows := l.lower(input)
	var keys []relation.Computed // under new ids, since s may have the old ones
	for _, inner := range values[1] {
		keys = append(keys, relation.Computed{ID: l.newColumn(inner.Describe(l.columns), inner.Type), Value: inner})
	}
	key := lists.Map(keys, func(c relation.Computed) int { return c.ID })
	groups := l.group(l.extend(rows, rows.columns().Plus(key), keys), key, n.Calls)
	given := lists.Map(values[0], func(e *scalar.Expr) *scalar.Expr { return substitute(e, c.params) })
	return l.attach(s, groups, l.equate(given, key)), substitute(substitute(value, c.params), l.orEmpty(n))
}

// orEmpty returns the results of aggregates for a row that has found no group, where those are not null, as that of count is not.
func (l *lowering) orEmpty(n *relation.Aggregate) map[int]*scalar.Expr {
	empty := column.NewBatch(aggregate.Schema(n.Aggregates()))
	aggregate.NewSet(n.Aggregates(), aggregate.Never, &scalar.Env{}).Result(0, empty.Cols)
	results := map[int]*scalar.Expr{}
	for i, c := range n.Calls {
		if value := empty.Cols[i].Value(0); !value.Null {
			results[c.ID] = l.apply("coalesce", l.read(c.ID), scalar.Constant(value))
		}
	}
	return results
}

func isSorted(n relation.Node) bool {
	switch n.(type) {
	case *relation.Sort, *relation.Limit:
		return true
	case *relation.Filter, *relation.Extend, *relation.Shared, *relation.Distinct:
		return isSorted(n.Inputs()[0])
	}
	return false
}

// correlate returns the rows of a subquery for all outer rows at once, and the conditions that pair them with those of s.
func (l *lowering) correlate(s *step, c call, root relation.Node) (rows *step, conditions []*scalar.Expr, ok bool) {
	all, correlated, ok := pullUp(root)
	if !ok || slices.ContainsFunc(correlated, (*scalar.Expr).Volatile) {
		return nil, nil, false
	}
	needed := relation.ReadBy(correlated...).Plus(relation.SetOf(c.Outputs...)).Among(all.Columns())
	if s.columns().Meets(all.Columns()) {
		return nil, nil, false // both read one query of with, under the same ids
	}
	conditions = lists.Map(correlated, func(e *scalar.Expr) *scalar.Expr { return substitute(e, c.params) })
	return l.narrow(unordered(l.lower(all)), needed), conditions, true
}

// pullUp takes the conditions that read outer columns out of n. It fails if anything else reads them.
func pullUp(n relation.Node) (rest relation.Node, correlated []*scalar.Expr, ok bool) {
	outer := n.Outer()
	if len(outer) == 0 {
		return n, nil, true
	}
	var inputs []relation.Node
	for _, input := range n.Inputs() {
		input, below, ok := pullUp(input)
		if !ok {
			return nil, nil, false
		}
		inputs = append(inputs, input)
		correlated = append(correlated, below...)
	}
	here, own := lists.Split(n.Exprs(), func(e *scalar.Expr) bool { return relation.ReadBy(e).Meets(outer) })
	switch n := n.(type) {
	case *relation.Filter:
		return relation.Filtered(inputs[0], own), append(correlated, here...), true
	case *relation.Extend:
		return relation.WithInputs(n, inputs...), correlated, len(here) == 0
	case *relation.Join:
		isInner := !n.KeepLeft && !n.KeepRight && !n.Asof
		return relation.New(&relation.Join{Left: inputs[0], Right: inputs[1], Conditions: own}), append(correlated, here...), isInner
	}
	return nil, nil, false
}
