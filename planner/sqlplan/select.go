package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

func (p *planner) query(s *sql.Select, outer *scope) (query, error) {
	outer, err := p.with(s.With, s.Recursive, outer)
	if err != nil {
		return query{}, err
	}
	var q query
	var order []sortKey
	if core, ok := s.Body.(*sql.SelectCore); ok {
		q, order, err = p.core(core, s, outer)
	} else if q, err = p.body(s.Body, outer); err == nil {
		c := p.newClause("order by", outer.inner(source{query: q}))
		order, err = c.orderBy(s.OrderBy, c.itemsOf(q.outputs, s.Body.Position()))
	}
	if err != nil {
		return query{}, err
	}
	count, err := p.rowCount("limit", s.Limit, outer)
	if err != nil {
		return query{}, err
	}
	offset, err := p.rowCount("offset", s.Offset, outer)
	q.node = newOrdered(q.node, order, limit{count, offset, s.WithTies})
	return q, err
}

func (p *planner) body(body sql.SelectBody, outer *scope) (query, error) {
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

func (p *planner) rowCount(clause string, e sql.Expr, outer *scope) (*scalar.Expr, error) {
	if e == nil {
		return nil, nil
	}
	return p.newClause(clause, outer.inner(source{})).binder.BindAs(e, column.Long)
}

// item is an entry of a select list.
type item struct {
	name  string
	value *scalar.Expr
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
	keySets    []ids // of places in keys
	having     []*scalar.Expr
	order      []sortKey
	distinctOn []*scalar.Expr
	ties       bool // its limit needs the order, even if the rows are in it
}

// core binds a select. It returns the order that its rows still have to be put in.
func (p *planner) core(core *sql.SelectCore, whole *sql.Select, outer *scope) (query, []sortKey, error) {
	from, err := p.from(core.From, outer, outer)
	if err != nil {
		return query{}, nil, err
	}
	names := outer.inner(from)
	where, err := p.newClause("where", names).conditions(core.Where)
	if err != nil {
		return query{}, nil, err
	}
	s := &selection{ties: whole.WithTies}
	if err := p.bindSelection(s, core, whole.OrderBy, names); err != nil {
		return query{}, nil, err
	}
	n := newFilter(from.node, where)
	if len(s.aggregates) > 0 || len(s.groupings) > 0 || len(core.GroupBy) > 0 || core.Having != nil {
		if n, err = p.group(n, s, from.tables); err != nil {
			return query{}, nil, err
		}
	}
	return p.project(withSets(withWindows(n, s.windows), s.sets), s, core)
}

func (p *planner) bindSelection(s *selection, core *sql.SelectCore, orderBy []sql.OrderItem, names *scope) (err error) {
	c := p.newClause("select", names).collect(s, aggregates|windows|sets)
	if s.items, err = c.selectList(core.Items); err != nil {
		return err
	}
	if s.order, err = c.as("order by").orderBy(orderBy, s.items); err != nil {
		return err
	}
	for _, e := range core.DistinctOn {
		value, err := c.as("distinct on").itemOrValue(e, s.items)
		if err != nil {
			return err
		}
		s.distinctOn = append(s.distinctOn, value)
	}
	if s.having, err = p.newClause("having", names).collect(s, aggregates).conditions(core.Having); err != nil {
		return err
	}
	s.keySets, err = p.newClause(groupByClause, names).collect(s, sets).product(core.GroupBy)
	return err
}

func (c *clause) itemsOf(outputs []output, pos sql.Pos) []item {
	return mapped(outputs, func(o output) item { return item{o.name, c.readOutput(o, pos)} })
}

func (c *clause) selectList(list []sql.SelectItem) (items []item, err error) {
	for _, entry := range list {
		more, err := c.selectItem(entry)
		if err != nil {
			return nil, err
		}
		if items = append(items, more...); len(items) > maxColumns {
			return nil, sql.Errorf(entry.Expr.Position(), sql.ProgramLimitExceeded, "a select list can have at most %d columns", maxColumns)
		}
	}
	return items, nil
}

func (c *clause) selectItem(entry sql.SelectItem) (items []item, err error) {
	pos := entry.Expr.Position()
	if star, ok := entry.Expr.(*sql.Star); ok {
		outputs, err := expandStar(c.scope, star)
		return c.itemsOf(outputs, pos), err
	}
	if len(entry.Aliases) == 0 {
		value, err := c.binder.Bind(entry.Expr)
		return []item{{c.itemName(entry), value}}, err
	}
	call, ok := entry.Expr.(*sql.Call)
	if !ok || call.Over != nil || !c.isAggregate(call) {
		return nil, sql.Errorf(pos, sql.SyntaxError, "only an aggregate without over takes a list of names")
	}
	results, err := c.aggregate(call, len(entry.Aliases))
	for i, value := range results {
		items = append(items, item{entry.Aliases[i].Text, value})
	}
	return items, err
}

// itemOrValue binds an entry of order by or distinct on, where a position or a bare name means an item.
func (c *clause) itemOrValue(e sql.Expr, items []item) (*scalar.Expr, error) {
	switch e := e.(type) {
	case *sql.Literal:
		if e.Kind != sql.IntLiteral && e.Kind != sql.LongLiteral {
			return nil, sql.Errorf(e.Pos, sql.SyntaxError, "non-integer constant in %s", c.name)
		}
		if e.Int < 1 || e.Int > int64(len(items)) {
			return nil, sql.Errorf(e.Pos, sql.InvalidColumnReference, "%s position %d is not in select list", c.name, e.Int)
		}
		return items[e.Int-1].value, nil
	case *sql.Column:
		found, _ := split(items, func(it item) bool { return e.Qualifier.Text == "" && e.Name.Is(it.name) })
		if slices.ContainsFunc(found, func(it item) bool { return !scalar.Equal(it.value, found[0].value) }) {
			return nil, sql.Errorf(e.Pos, sql.AmbiguousColumn, "%s %q is ambiguous", c.name, e.Name.Text)
		}
		if len(found) > 0 {
			return found[0].value, nil
		}
	}
	return c.binder.Bind(e)
}

func (c *clause) orderBy(list []sql.OrderItem, items []item) ([]sortKey, error) {
	return sortKeys(list, func(e sql.Expr) (*scalar.Expr, error) { return c.itemOrValue(e, items) })
}

func sortKeys(list []sql.OrderItem, bind func(sql.Expr) (*scalar.Expr, error)) ([]sortKey, error) {
	keys := make([]sortKey, len(list))
	for i, entry := range list {
		value, err := bind(entry.Expr)
		if err != nil {
			return nil, err
		}
		keys[i] = sortKey{value, entry.Desc, entry.Nulls == sql.NullsFirst || entry.Nulls == sql.NullsDefault && entry.Desc}
	}
	return keys, nil
}

// project computes the items, and applies distinct.
func (p *planner) project(n node, s *selection, core *sql.SelectCore) (query, []sortKey, error) {
	computed, made := map[int]*scalar.Expr{}, n.reach().made
	var values []*scalar.Expr
	var columns []int
	add := func(value *scalar.Expr, name string) int {
		id, bare := value.AsColumn()
		if !bare || !made.has(id) {
			id = p.columnLike(value, name)
			computed[id] = value
		}
		values, columns = append(values, value), append(columns, id)
		return id
	}
	share := func(value *scalar.Expr) int {
		if i := placeOf(values, value); i >= 0 {
			return columns[i]
		}
		return add(value, value.Describe(p.columns))
	}
	outputs := mapped(s.items, func(it item) output {
		o := output{name: it.name, id: add(it.value, it.name)}
		if fields := p.records[it.value]; setOf(idsOf(fields)...).within(made) {
			o.fields = fields
		}
		if len(it.value.Columns()) == 0 && !it.value.Volatile() {
			o.literal = it.value
		}
		return o
	})
	shown, order := setOf(columns...), slices.Clone(s.order)
	for i, key := range s.order {
		id := share(key.value)
		if core.Distinct && !shown.has(id) {
			return query{}, nil, sql.Errorf(key.value.Pos, sql.InvalidColumnReference,
				"for select distinct, order by expressions must appear in select list")
		}
		order[i].value = p.read(id)
	}
	keys := setOf(mapped(s.distinctOn, share)...)
	n = newExtend(n, computed)
	switch {
	case core.Distinct:
		n = newDistinct(n, shown)
	case len(keys) > 0:
		first, err := p.firstOfEach(n, keys, order, core.DistinctOn[0].Position())
		if !s.ties {
			order = nil
		}
		return query{first, outputs}, order, err
	}
	return query{n, outputs}, order, nil
}

// firstOfEach is distinct on. The keys must lead the order, and complete it if it is shorter.
func (p *planner) firstOfEach(n node, keys ids, order []sortKey, pos sql.Pos) (node, error) {
	missing := keys
	for _, key := range order {
		reads := readBy(key.value)
		if len(missing) > 0 && !reads.within(keys) {
			return nil, sql.Errorf(pos, sql.InvalidColumnReference, "select distinct on expressions must match initial order by expressions")
		}
		missing = missing.minus(reads)
	}
	for _, id := range missing {
		order = append(order, sortKey{value: p.read(id)})
	}
	return newDistinct(newOrdered(n, order, limit{}), keys), nil
}
