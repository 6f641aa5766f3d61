package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (p *planner) query(s *sql.Select, outer *namespace) (query, error) {
	outer, err := p.with(s.With, s.Recursive, outer)
	if err != nil {
		return query{}, err
	}
	q, order, err := p.unordered(s, outer)
	if err != nil {
		return query{}, err
	}
	count, err := p.rowCount("limit", s.Limit, outer)
	if err != nil {
		return query{}, err
	}
	offset, err := p.rowCount("offset", s.Offset, outer)
	if err != nil {
		return query{}, err
	}
	switch {
	case count != nil || offset != nil || s.WithTies:
		q.node = relation.New(&relation.Limit{Input: q.node, Order: order, Count: count, Offset: offset, WithTies: s.WithTies})
	case len(order) > 0:
		q.node = relation.New(&relation.Sort{Input: q.node, Order: order})
	}
	return q, nil
}

// unordered binds the body of a query, and returns the order that its rows still have to be put in.
func (p *planner) unordered(s *sql.Select, outer *namespace) (query, []relation.SortKey, error) {
	if core, ok := s.Body.(*sql.SelectCore); ok {
		return p.core(core, s, outer)
	}
	q, err := p.body(s.Body, outer)
	if err != nil {
		return query{}, nil, err
	}
	c := p.newClause("order by", outer.inner(source{query: q}))
	order, err := c.orderBy(s.OrderBy, c.itemsOf(q.outputs, s.Body.Position()))
	return q, order, err
}

func (p *planner) body(body sql.SelectBody, outer *namespace) (query, error) {
	switch body := body.(type) {
	case *sql.Select:
		return p.query(body, outer)
	case *sql.SetOperation:
		return p.setOperation(body, outer)
	case *sql.Values:
		return p.values(body, outer)
	}
	return p.query(&sql.Select{Body: body}, outer)
}

func (p *planner) rowCount(clause string, e sql.Expr, outer *namespace) (*scalar.Expr, error) {
	if e == nil {
		return nil, nil
	}
	return p.newClause(clause, outer.inner(source{})).binder.BindAs(e, column.Long)
}

// selection is a select while it is bound. Its expressions read the columns of
// the from clause, and those that stand for the calls collected here.
type selection struct {
	aggregates []*aggregateCall
	windows    []*windowCall
	sets       []*setCall
	groupings  []groupingCall
	subqueries []boundSubquery

	items      []item
	keys       []*scalar.Expr
	keySets    []keySet
	having     []*scalar.Expr
	order      []relation.SortKey
	distinctOn []*scalar.Expr
}

// core is unordered for a plain select. Its steps are in the order in which SQL applies them.
func (p *planner) core(core *sql.SelectCore, whole *sql.Select, outer *namespace) (query, []relation.SortKey, error) {
	from, err := p.from(core.From, outer, outer)
	if err != nil {
		return query{}, nil, err
	}
	names := outer.inner(from)
	where, err := p.newClause("where", names).conditions(core.Where)
	if err != nil {
		return query{}, nil, err
	}
	s, err := p.bindSelection(core, whole.OrderBy, names)
	if err != nil {
		return query{}, nil, err
	}
	n := relation.Filtered(from.node, where)
	if len(s.aggregates) > 0 || len(s.groupings) > 0 || len(core.GroupBy) > 0 || core.Having != nil {
		n, err = p.group(n, s, from.tables)
		if err != nil {
			return query{}, nil, err
		}
	}
	n = withWindows(n, s.windows)
	n = withSets(n, s.sets)
	return p.project(n, s, core, whole.WithTies)
}

func (p *planner) bindSelection(core *sql.SelectCore, orderBy []sql.OrderItem, names *namespace) (*selection, error) {
	s := &selection{}
	c := p.newClause("select", names).collect(s, aggregates|windows|sets)
	var err error
	s.items, err = c.selectList(core.Items)
	if err != nil {
		return nil, err
	}
	s.order, err = c.as("order by").orderBy(orderBy, s.items)
	if err != nil {
		return nil, err
	}
	for _, e := range core.DistinctOn {
		value, err := c.as("distinct on").itemOrValue(e, s.items)
		if err != nil {
			return nil, err
		}
		s.distinctOn = append(s.distinctOn, value)
	}
	s.having, err = p.newClause("having", names).collect(s, aggregates).conditions(core.Having)
	if err != nil {
		return nil, err
	}
	s.keySets, err = p.newClause(groupByClause, names).collect(s, sets).product(core.GroupBy)
	return s, err
}

// projection gives values a column each, over the rows of one node.
type projection struct {
	*planner
	input  relation.Node
	more   computed
	values []*scalar.Expr
	ids    []int // of each value
}

func (r *projection) add(value *scalar.Expr, name string) int {
	id := r.columnFor(value, name, r.input, r.more)
	r.values = append(r.values, value)
	r.ids = append(r.ids, id)
	return id
}

// reuse is add, unless an equal value has a column already.
func (r *projection) reuse(value *scalar.Expr) int {
	if i := placeOf(r.values, value); i >= 0 {
		return r.ids[i]
	}
	return r.add(value, value.Describe(r.columns))
}

func (r *projection) addItem(it item) output {
	o := output{name: it.name, id: r.add(it.value, it.name)}
	if fields := r.records[it.value]; relation.SetOf(idsOf(fields)...).Within(r.input.Columns()) {
		o.fields = fields
	}
	if len(it.value.Columns()) == 0 && !it.value.Volatile() {
		o.literal = it.value
	}
	return o
}

// project computes the items, and applies distinct.
func (p *planner) project(n relation.Node, s *selection, core *sql.SelectCore, withTies bool) (query, []relation.SortKey, error) {
	r := &projection{planner: p, input: n, more: computed{}}
	outputs := lists.Map(s.items, r.addItem)
	shown := relation.SetOf(r.ids...)
	order := slices.Clone(s.order)
	for i, key := range s.order {
		id := r.reuse(key.Value)
		if core.Distinct && !shown.Has(id) {
			return query{}, nil, sql.Errorf(key.Value.Pos, sql.InvalidColumnReference,
				"for select distinct, order by expressions must appear in select list")
		}
		order[i].Value = p.read(id)
	}
	keys := relation.SetOf(lists.Map(s.distinctOn, r.reuse)...)
	n = relation.Extended(n, r.more)
	switch {
	case core.Distinct:
		n = relation.New(&relation.Distinct{Input: n, Keys: shown})
	case len(keys) > 0:
		first, err := p.firstOfEach(n, keys, order, core.DistinctOn[0].Position())
		if !withTies {
			order = nil // the rows are in it already, and only with ties would still compare them
		}
		return query{first, outputs}, order, err
	}
	return query{n, outputs}, order, nil
}

// firstOfEach is distinct on. The keys must lead the order, and complete it if it is shorter.
func (p *planner) firstOfEach(n relation.Node, keys relation.Columns, order []relation.SortKey, pos sql.Pos) (relation.Node, error) {
	missing := keys
	for _, key := range order {
		reads := relation.ReadBy(key.Value)
		if len(missing) > 0 && !reads.Within(keys) {
			return nil, sql.Errorf(pos, sql.InvalidColumnReference, "select distinct on expressions must match initial order by expressions")
		}
		missing = missing.Minus(reads)
	}
	for _, id := range missing {
		order = append(order, relation.SortKey{Value: p.read(id)})
	}
	sorted := relation.New(&relation.Sort{Input: n, Order: order})
	return relation.New(&relation.Distinct{Input: sorted, Keys: keys}), nil
}
