package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// aggregateCall is an aggregate and the column that stands for its result.
type aggregateCall struct {
	relation.AggregateCall
	spelling
}

func (c *clause) isAggregate(call *sql.Call) bool {
	return (&aggregate.Binder{Rows: c.binder}).Is(call)
}

// bindAggregate checks a call that has n results.
func (c *clause) bindAggregate(call *sql.Call, n int) ([]*aggregate.Call, error) {
	if call.Distinct && call.Name.Is("count") && len(call.Args) == 1 {
		c.distinctRow, _ = call.Args[0].(*sql.Row)
	}
	b := aggregate.Binder{Rows: c.binder}
	_, err := b.BindResults(call, n)
	return b.Calls, err
}

// aggregate returns the n results of a call.
func (c *clause) aggregate(call *sql.Call, n int) ([]*scalar.Expr, error) {
	active := c.names.clause
	bound, err := c.within("the arguments of an aggregate", 0).bindAggregate(call, n)
	c.names.clause = active // a subquery among the arguments has changed it
	if err != nil {
		return nil, err
	}
	owner := c.ownerOf(relation.ReadBy(bound[0].Args...))
	if owner.allowed&aggregates == 0 {
		err := sql.Errorf(call.Pos, sql.GroupingError, "aggregate functions are not allowed in %s", owner.name)
		if owner.name == "where" {
			err.Hint = "having tests groups"
		}
		return nil, err
	}
	s, written := owner.found, spell(call)
	first := slices.IndexFunc(s.aggregates, func(other *aggregateCall) bool { return written.is(other.spelling) })
	if first < 0 {
		first = len(s.aggregates)
		for _, result := range bound {
			id := c.resultOf(result, sql.Format(call))
			s.aggregates = append(s.aggregates, &aggregateCall{relation.AggregateCall{ID: id, Call: result}, written})
		}
	}
	return lists.Map(s.aggregates[first:first+n], func(result *aggregateCall) *scalar.Expr { return c.readAt(result.ID, call.Pos) }), nil
}

// resultOf returns a column for an aggregate, of the flavor that PostgreSQL gives it.
func (p *planner) resultOf(call *aggregate.Call, name string) int {
	id := p.newColumn(name, call.Type)
	switch call.Name {
	case "sum", "avg":
		arg := call.Args[0]
		p.flavors[id] = arg.Flavor()
		if arg.Type == column.Long || arg.Type == column.Int && call.Name == "avg" {
			p.flavors[id] = scalar.Decimal
		}
	case "min", "max", "first", "last", "array_agg":
		p.flavors[id] = call.Args[0].Flavor()
	default:
		// Any other that gives a timestamp picks it from its rows.
		if call.Type == column.Timestamp && call.Args[0].Type == call.Type {
			p.flavors[id] = call.Args[0].Flavor()
		}
	}
	return id
}

// ownerOf finds the query that an aggregate belongs to: the innermost whose columns it reads.
func (c *clause) ownerOf(reads relation.Columns) *clause {
	for s := c.names; s != nil; s = s.outer {
		if s.node == nil || !reads.Meets(s.node.Columns()) {
			continue
		}
		if s != c.names && s.clause != nil {
			return s.clause
		}
		break
	}
	return c
}

// group applies group by and having to the rows of n, and makes the rest of s read the groups.
func (p *planner) group(n relation.Node, s *selection, tables []*namedTable) (relation.Node, error) {
	var amongKeys []*setCall
	amongKeys, s.sets = setsRead(s.sets, relation.ReadBy(s.keys...))
	n = withSets(n, amongKeys)

	g := &grouping{planner: p, rows: n.Columns(), tables: tables, values: slices.Clone(s.keys)}
	more := computed{}
	for _, value := range s.keys {
		g.keys = append(g.keys, p.columnFor(value, value.Describe(p.columns), n, more))
	}
	n = relation.Extended(n, more)

	hasSets := len(s.keySets) > 1 || len(s.groupings) > 0
	if hasSets {
		var err error
		n, g.keys, err = p.groupBySets(n, s, g.keys)
		if err != nil {
			return nil, err
		}
	}
	s.eachLateValue(func(e **scalar.Expr) { *e = (*e).Replace(g.overGroups) })
	if hasSets {
		g.readConstantKeys(s)
	}
	if !hasSets {
		// Only now are the keys complete: overGroups adds the columns that follow from a primary key.
		n = s.aggregated(n, relation.SetOf(g.keys...))
	}
	return relation.Filtered(n, s.having), g.err
}

func (s *selection) aggregated(rows relation.Node, keys relation.Columns) *relation.Aggregate {
	calls := lists.Map(s.aggregates, func(call *aggregateCall) relation.AggregateCall { return call.AggregateCall })
	return relation.New(&relation.Aggregate{Input: rows, Keys: keys, Calls: calls})
}

func (s *selection) aggregateResults() relation.Columns {
	return lists.Map(s.aggregates, func(call *aggregateCall) int { return call.ID })
}

// setsRead returns the calls whose results some columns are or depend on, and the others.
func setsRead(calls []*setCall, columns relation.Columns) (read, others []*setCall) {
	for _, call := range slices.Backward(calls) {
		if columns.Meets(call.IDs) {
			columns = columns.Plus(relation.ReadBy(call.Args...))
		}
	}
	return lists.Split(calls, func(call *setCall) bool { return columns.Meets(call.IDs) })
}

// eachLateValue visits the expressions that are evaluated after grouping.
func (s *selection) eachLateValue(visit func(**scalar.Expr)) {
	each := func(list []*scalar.Expr) {
		for i := range list {
			visit(&list[i])
		}
	}
	eachKey := func(order []relation.SortKey) {
		for i := range order {
			visit(&order[i].Value)
		}
	}
	for i := range s.items {
		visit(&s.items[i].value)
	}
	eachKey(s.order)
	each(s.having)
	each(s.distinctOn)
	for _, call := range s.sets {
		each(call.Args)
	}
	for _, call := range s.windows {
		each(call.Args)
		for _, bound := range []*relation.FrameBound{&call.Frame.Start, &call.Frame.End} {
			if bound.Key != nil {
				visit(&bound.Key)
				visit(&bound.Limit)
			}
		}
		each(call.partition)
		eachKey(call.order)
	}
}

// grouping rewrites expressions over rows as expressions over groups.
type grouping struct {
	*planner
	rows   relation.Columns // the columns that grouping takes away
	tables []*namedTable
	values []*scalar.Expr // that the rows are grouped by
	keys   []int          // the column of each value
	err    error          // the first
}

// overGroups is for scalar.Expr.Replace: it returns the key that e is, or nil to go on with its parts.
func (g *grouping) overGroups(e *scalar.Expr) *scalar.Expr {
	if _, constant := e.AsConstant(); constant {
		return e
	}
	if i := placeOf(g.values, e); i >= 0 {
		return g.readAt(g.keys[i], e.Pos)
	}
	id, bare := e.AsColumn()
	switch {
	case !bare || !g.rows.Has(id):
	case g.followsKey(id):
		g.values = append(g.values, e)
		g.keys = append(g.keys, id)
	case g.err == nil:
		g.err = sql.Errorf(e.Pos, sql.GroupingError,
			"column %q must appear in the group by clause or be used in an aggregate function", g.columns[id].Name)
	}
	return nil
}

// readConstantKeys makes an item that is a constant key read that key, which is null in the sets that lack it.
// Within a larger expression a constant is only itself.
func (g *grouping) readConstantKeys(s *selection) {
	asKey := func(e *scalar.Expr) *scalar.Expr {
		if _, constant := e.AsConstant(); constant && placeOf(g.values, e) >= 0 {
			return g.readAt(g.keys[placeOf(g.values, e)], e.Pos)
		}
		return e
	}
	for i, it := range s.items {
		s.items[i].value = asKey(it.value)
	}
	for i, key := range s.order {
		s.order[i].Value = asKey(key.Value)
	}
}

// followsKey reports whether a column is of a table whose primary key is among the keys.
func (g *grouping) followsKey(id int) bool {
	return slices.ContainsFunc(g.tables, func(t *namedTable) bool {
		if t.scan == nil || !t.scan.Columns().Has(id) {
			return false
		}
		key, hasKey := t.scan.Key()
		return hasKey && key.Within(relation.SetOf(g.keys...))
	})
}
