package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// aggregateCall is an aggregate and the column that stands for its result.
type aggregateCall struct {
	*aggregate.Call
	spelling
	id int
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
	active := c.scope.clause
	bound, err := c.within("the arguments of an aggregate", 0).bindAggregate(call, n)
	if c.scope.clause = active; err != nil {
		return nil, err
	}
	owner := c.ownerOf(readBy(bound[0].Args...))
	if owner.allowed&aggregates == 0 {
		err := sql.Errorf(call.Pos, sql.GroupingError, "aggregate functions are not allowed in %s", owner.name)
		if owner.name == "where" {
			err.Hint = "having tests groups"
		}
		return nil, err
	}
	found, written := &owner.found.aggregates, spell(call)
	i := slices.IndexFunc(*found, func(other *aggregateCall) bool { return written.is(other.spelling) })
	if i < 0 {
		i = len(*found)
		for _, result := range bound {
			*found = append(*found, &aggregateCall{result, written, c.resultOf(result, sql.Format(call))})
		}
	}
	return mapped((*found)[i:i+n], func(result *aggregateCall) *scalar.Expr { return c.readOutput(output{id: result.id}, call.Pos) }), nil
}

// resultOf returns a column for an aggregate, of the flavor that PostgreSQL gives it.
func (p *planner) resultOf(call *aggregate.Call, name string) int {
	id := p.newColumn(name, call.Type)
	switch call.Name {
	case "sum", "avg":
		arg := call.Args[0]
		if p.flavors[id] = arg.Flavor(); arg.Type == column.Long || arg.Type == column.Int && call.Name == "avg" {
			p.flavors[id] = scalar.Decimal
		}
	case "min", "max", "first", "last":
		p.flavors[id] = call.Args[0].Flavor()
	}
	return id
}

// ownerOf finds the query that an aggregate belongs to: the innermost whose columns it reads.
func (c *clause) ownerOf(reads ids) *clause {
	for s := c.scope; s != nil; s = s.outer {
		if s.node == nil || !reads.meets(s.node.reach().made) {
			continue
		}
		if s != c.scope && s.clause != nil {
			return s.clause
		}
		break
	}
	return c
}

// grouping rewrites expressions over rows as expressions over groups.
type grouping struct {
	*planner
	rows   ids // the columns that grouping takes away
	tables []*namedTable
	values []*scalar.Expr
	keys   []int // the column of each value
	err    error
}

func (p *planner) group(n node, s *selection, tables []*namedTable) (node, error) {
	var early []*setCall
	early, s.sets = setsRead(s.sets, readBy(s.keys...))
	n = withSets(n, early)
	g := &grouping{planner: p, rows: n.reach().made, tables: tables}
	computed := map[int]*scalar.Expr{}
	for _, value := range s.keys {
		id, bare := value.AsColumn()
		if !bare || !g.rows.has(id) {
			id = p.columnLike(value, value.Describe(p.columns))
			computed[id] = value
		}
		g.values, g.keys = append(g.values, value), append(g.keys, id)
	}
	n = newExtend(n, computed)
	several := len(s.keySets) > 1 || len(s.groupings) > 0
	if several {
		n, g.keys, g.err = p.groupBySets(n, s, g.keys)
	}
	s.eachLateValue(func(e **scalar.Expr) { *e = (*e).Replace(g.overGroups) })
	if !several {
		n = newGroup(n, setOf(g.keys...), s.aggregates)
	}
	return newFilter(n, s.having), g.err
}

// setsRead returns the calls whose results some columns are or depend on, and the others.
func setsRead(calls []*setCall, columns ids) (read, others []*setCall) {
	for _, call := range slices.Backward(calls) {
		if columns.meets(idsOf(call.outputs)) {
			columns = columns.plus(readBy(call.Args...))
		}
	}
	return split(calls, func(call *setCall) bool { return columns.meets(idsOf(call.outputs)) })
}

// eachLateValue visits the expressions that are evaluated after grouping.
func (s *selection) eachLateValue(visit func(**scalar.Expr)) {
	each := func(list []*scalar.Expr) {
		for i := range list {
			visit(&list[i])
		}
	}
	for i := range s.items {
		visit(&s.items[i].value)
	}
	for i := range s.order {
		visit(&s.order[i].value)
	}
	each(s.having)
	each(s.distinctOn)
	for _, call := range s.sets {
		each(call.Args)
	}
	for _, call := range s.windows {
		each(call.args)
		each(call.limits)
		for i := range call.keys {
			visit(&call.keys[i].value)
		}
	}
}

func (g *grouping) overGroups(e *scalar.Expr) *scalar.Expr {
	if _, constant := e.AsConstant(); constant {
		return e
	}
	if i := placeOf(g.values, e); i >= 0 {
		return g.readOutput(output{id: g.keys[i]}, e.Pos)
	}
	id, bare := e.AsColumn()
	switch {
	case !bare || !g.rows.has(id):
	case g.followsKey(id):
		g.values, g.keys = append(g.values, e), append(g.keys, id)
	case g.err == nil:
		g.err = sql.Errorf(e.Pos, sql.GroupingError,
			"column %q must appear in the group by clause or be used in an aggregate function", g.columns[id].Name)
	}
	return nil
}

// followsKey reports whether a column is of a table whose primary key is among the keys.
func (g *grouping) followsKey(id int) bool {
	return slices.ContainsFunc(g.tables, func(t *namedTable) bool {
		if t.scan == nil || !t.scan.made.has(id) {
			return false
		}
		key := mapped(t.scan.relation.Key, func(col int) int { return t.scan.made[col] })
		return len(key) > 0 && setOf(key...).within(setOf(g.keys...))
	})
}

func callsOf(list []*aggregateCall) []*aggregate.Call {
	return mapped(list, func(call *aggregateCall) *aggregate.Call { return call.Call })
}

func resultsOf(list []*aggregateCall) ids {
	return mapped(list, func(call *aggregateCall) int { return call.id })
}

// group has the keys of each group, which stay the columns that they were, and its aggregates.
type group struct {
	columnsOf
	input node
	keys  ids
	calls []*aggregateCall
}

func newGroup(input node, keys ids, calls []*aggregateCall) node {
	outer := over([]node{input}, nil, aggregate.Arguments(callsOf(calls))...).outer
	return &group{columnsOf{keys.plus(resultsOf(calls)), outer}, input, keys, calls}
}

func (n *group) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	onKeys := n.only(n.keys)
	below, above := split(conditions, func(e *scalar.Expr) bool { return len(n.keys) > 0 && onKeys(e) && !e.Volatile() })
	reads := need.plus(readBy(above...))
	calls, _ := split(n.calls, func(call *aggregateCall) bool { return reads.has(call.id) })
	if len(calls) == 0 && len(n.keys) == 0 {
		return b.filter(b.oneRow(), need, above)
	}
	args := aggregate.Arguments(callsOf(calls))
	in, places := b.withValues(b.build(n.input, n.keys.plus(readBy(args...)), below), n.keys, args)
	results := resultsOf(calls)
	out := in.then(func() string {
		if len(n.keys) == 0 {
			return "aggregate " + b.names(results)
		}
		return strings.TrimSuffix("group by "+b.names(n.keys)+": "+b.names(results), ": ")
	})
	out.op = &relational.Group{Input: in.op, Keys: b.places(in.layout, n.keys), Calls: callsOf(calls), Args: places}
	out.layout, out.rows = slices.Concat(n.keys, results), min(in.rows, 1+column.BatchRows*len(n.keys))
	return b.filter(out, need, above)
}
