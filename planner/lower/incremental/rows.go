package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
)

// kept returns the needed columns of a layout, or one to count the rows by.
func kept(layout []int, needed relation.Columns) []int {
	columns, _ := lists.Split(layout, needed.Has)
	if len(columns) == 0 {
		return layout[:1]
	}
	return columns
}

// narrow leaves s only the needed columns, and those of its order.
func (l *lowering) narrow(s *step, needed relation.Columns) *step {
	return l.arrange(s, kept(s.layout, needed.Plus(s.orderColumns())))
}

func (l *lowering) arrange(s *step, layout []int) *step {
	return l.compute(s, nil, layout, lists.Map(layout, l.read))
}

func isBare(e *scalar.Expr) bool {
	_, bare := e.AsColumn()
	return bare
}

func isColumn(e *scalar.Expr, id int) bool {
	read, bare := e.AsColumn()
	return bare && read == id
}

// formulas prepares expressions for the rows of s.
func (l *lowering) formulas(s *step, list []*scalar.Expr) []incremental.Formula {
	l.refuseClock(list)
	return lists.Map(list, func(e *scalar.Expr) incremental.Formula {
		placed := e.Remap(func(id int) int { return slices.Index(s.layout, id) })
		return incremental.Formula{Value: placed, Rejects: s.isStreamed(e)}
	})
}

func (s *step) isStreamed(list ...*scalar.Expr) bool {
	return len(s.streamed) > 0 && relation.ReadBy(list...).Within(s.streamed)
}

// compute returns the rows of s that meet some conditions, with a value for each column of a new layout.
// None of the expressions calls a subquery.
func (l *lowering) compute(s *step, conditions []*scalar.Expr, layout []int, values []*scalar.Expr) *step {
	out := *s
	out.layout = layout
	out.streamed = nil
	out.floors = map[int][]incremental.Floor{}
	for i, id := range layout {
		if s.isStreamed(values[i]) {
			out.streamed = out.streamed.Plus(relation.Columns{id})
		}
		out.floors[id] = s.floorsOf(values[i])
	}
	if len(conditions) == 0 && slices.EqualFunc(values, s.layout, isColumn) {
		return &out // only the ids change
	}
	spec := incremental.Compute{Input: l.schemaOf(s.layout), Conditions: l.formulas(s, conditions), Values: l.formulas(s, values)}
	earlier, followsCompute := s.node.Spec.(incremental.Compute)
	fused, canFuse := fuse(earlier, spec)
	if followsCompute && canFuse && !s.isShared {
		out.node.Spec = fused
		out.node.Schema = l.schemaOf(layout)
	} else {
		out.node = l.add("select", "", spec, layout, s).node
		out.isShared = false
	}
	if len(conditions) > 0 {
		out.node.Detail = joinWords(out.node.Detail, "where "+l.names().Conditions(conditions))
	}
	if _, computed := lists.Split(values, isBare); len(computed) > 0 {
		out.node.Detail = joinWords(l.names().Exprs(computed), out.node.Detail)
	}
	return &out
}

func joinWords(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " " + second
}

// fuse makes one Compute of two, if either only picks among the columns that it is given.
func fuse(first, second incremental.Compute) (incremental.Compute, bool) {
	computes := func(f incremental.Formula) bool { return !isBare(f.Value) }
	secondPicks := len(second.Conditions) == 0 && !slices.ContainsFunc(second.Values, computes)
	if first.Values == nil || !secondPicks && slices.ContainsFunc(first.Values, computes) {
		return first, false
	}
	inline := func(f incremental.Formula) incremental.Formula {
		if place, bare := f.Value.AsColumn(); bare {
			return first.Values[place]
		}
		f.Value = f.Value.Remap(func(place int) int { return first.Values[place].Value.Columns()[0] })
		return f
	}
	conditions := slices.Concat(first.Conditions, lists.Map(second.Conditions, inline))
	return incremental.Compute{Input: first.Input, Conditions: conditions, Values: lists.Map(second.Values, inline)}, true
}

// extend returns the needed ones among the columns of s and some computed ones.
func (l *lowering) extend(s *step, needed relation.Columns, computed []relation.Computed) *step {
	computed = slices.Clone(computed)
	for i := range computed {
		s, computed[i].Value = l.joinSubqueries(s, computed[i].Value)
	}
	n := relation.New(&relation.Extend{Input: l.standIn(s, 0), Computed: computed})
	if len(l.subqueriesIn(n.Exprs()...)) > 0 {
		return l.recomputeRows(n, s, needed)
	}
	all := slices.Concat(s.layout, lists.Map(computed, func(c relation.Computed) int { return c.ID }))
	layout := kept(all, needed.Plus(s.orderColumns()))
	return l.compute(s, nil, layout, lists.Map(layout, func(id int) *scalar.Expr {
		if value := n.ValueOf(id); value != nil {
			return value
		}
		return l.read(id)
	}))
}

// withValues returns s with the needed columns and the given values, and the column of each of those values.
func (l *lowering) withValues(s *step, needed relation.Columns, values []*scalar.Expr) (*step, []int) {
	var computed []relation.Computed
	ids := lists.Map(values, func(value *scalar.Expr) int {
		if id, bare := value.AsColumn(); bare {
			return id
		}
		if i := slices.IndexFunc(computed, func(c relation.Computed) bool { return scalar.Equal(c.Value, value) }); i >= 0 {
			return computed[i].ID
		}
		id := l.newColumn(value.Describe(l.columns), value.Type)
		computed = append(computed, relation.Computed{ID: id, Value: value})
		return id
	})
	return l.extend(s, needed.Plus(relation.SetOf(ids...)), computed), ids
}

// sorted only notes an order, for a limit or the view itself. Rows that tie keep the order that they had.
func (l *lowering) sorted(s *step, needed relation.Columns, order []relation.SortKey) *step {
	s, ids := l.withValues(s, needed, relation.ValuesOf(order))
	out := *s
	out.order = nil
	for i, key := range order {
		out.order = append(out.order, key.At(ids[i]))
	}
	out.order = append(out.order, s.order...)
	return &out
}

func (l *lowering) filterNode(n *relation.Filter) *step {
	if window, ok := n.Input.(*relation.Window); ok {
		if top := l.topOfWindow(window, n); top != nil {
			return top
		}
	}
	return l.filter(l.lower(n.Input), n.Columns(), n.Conditions)
}

// filter tests the plain conditions first, then those on the clock, and last those with subqueries.
func (l *lowering) filter(s *step, needed relation.Columns, conditions []*scalar.Expr) *step {
	withSubqueries, rest := lists.Split(conditions, func(e *scalar.Expr) bool { return len(l.subqueriesIn(e)) > 0 })
	onClock, plain := lists.Split(rest, (*scalar.Expr).ReadsClock)
	neededLater := needed.Plus(relation.ReadBy(withSubqueries...))
	layout := kept(s.layout, neededLater.Plus(relation.ReadBy(onClock...)).Plus(s.orderColumns()))
	s = l.compute(s, plain, layout, lists.Map(layout, l.read))
	for _, condition := range onClock {
		s = l.filterByClock(s, condition)
	}
	for i, condition := range withSubqueries {
		s = l.filterBySubquery(s, needed.Plus(relation.ReadBy(withSubqueries[i+1:]...)), condition)
	}
	return l.narrow(s, needed)
}

var never = []*scalar.Expr{scalar.Constant(column.BoolValue(false))}
