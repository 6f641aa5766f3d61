package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

const groupByClause = "group by"

// keySet is the keys of one grouping set, as their places in selection.keys.
type keySet = relation.Columns

// product returns the sets of keys that a list groups by: each takes one set from every entry.
func (c *clause) product(list []sql.Expr) ([]keySet, error) {
	all := []keySet{nil}
	for _, e := range list {
		choices, err := c.keySets(e)
		if err != nil {
			return nil, err
		}
		if len(all)*len(choices) > maxGroupingSets {
			return nil, tooManySets(e)
		}
		all = crossed(all, choices)
	}
	return all, nil
}

func crossed(sets, choices []keySet) (all []keySet) {
	for _, set := range sets {
		all = append(all, lists.Map(choices, set.Plus)...)
	}
	return all
}

func tooManySets(e sql.Expr) error {
	return sql.Errorf(e.Position(), sql.StatementTooComplex, "group by can have at most %d grouping sets", maxGroupingSets)
}

func (c *clause) keySets(e sql.Expr) ([]keySet, error) {
	switch e := e.(type) {
	case *sql.Row:
		return c.product(e.Fields)
	case *sql.Call:
		if e.Name.Is("rollup") || e.Name.Is("cube") || e.Name.Is(sql.GroupingSets) {
			return c.combinations(e)
		}
	}
	place, err := c.groupKey(e)
	return []keySet{{place}}, err
}

// combinations binds rollup, cube or grouping sets.
func (c *clause) combinations(call *sql.Call) (all []keySet, err error) {
	if !call.Name.Is(sql.GroupingSets) {
		all = []keySet{nil}
	}
	for _, arg := range call.Args {
		sets, err := c.keySets(arg)
		switch {
		case err != nil:
			return nil, err
		case call.Name.Is(sql.GroupingSets):
			all = append(all, sets...)
		case len(sets) != 1:
			return nil, sql.Errorf(arg.Position(), sql.SyntaxError, "%s takes expressions, or lists of them in parentheses", call.Name.Text)
		case call.Name.Is("rollup"):
			all = slices.Insert(all, 0, all[0].Plus(sets[0]))
		default:
			all = crossed(all, []keySet{sets[0], nil})
		}
		if len(all) > maxGroupingSets {
			return nil, tooManySets(call)
		}
	}
	return all, nil
}

// groupKey returns the place of a key. Unlike in order by, a column goes before an item of its name.
func (c *clause) groupKey(e sql.Expr) (int, error) {
	s, items := c.found, c.found.items
	if ref, ok := e.(*sql.Column); ok && len(named(c.names.outputs, ref.Name)) > 0 {
		items = nil
	}
	key, err := c.itemOrValue(e, items)
	if err != nil {
		return 0, err
	}
	reads := relation.ReadBy(key)
	if reads.Meets(s.aggregateResults()) ||
		slices.ContainsFunc(s.groupings, func(call groupingCall) bool { return reads.Has(call.id) }) {
		return 0, sql.Errorf(e.Position(), sql.GroupingError, "aggregate functions are not allowed in group by")
	}
	if slices.ContainsFunc(s.windows, func(call *windowCall) bool { return reads.Has(call.ID) }) {
		return 0, sql.Errorf(e.Position(), sql.WindowingError, "window functions are not allowed in group by")
	}
	if placeOf(s.keys, key) < 0 {
		s.keys = append(s.keys, key)
	}
	return placeOf(s.keys, key), nil
}

// groupingCall is grouping(a, b), which has a bit for each argument that a row is not grouped by.
type groupingCall struct {
	args []*scalar.Expr
	id   int
}

const maxGroupingArguments = 31

func (c *clause) groupingCall(call *sql.Call) (*scalar.Expr, error) {
	if c.allowed&aggregates == 0 {
		return nil, sql.Errorf(call.Pos, sql.GroupingError, "grouping operations are not allowed in %s", c.name)
	}
	if len(call.Args) == 0 || len(call.Args) > maxGroupingArguments {
		return nil, sql.Errorf(call.Pos, sql.SyntaxError, "grouping takes from 1 to %d arguments", maxGroupingArguments)
	}
	args, err := c.within("grouping", 0).binder.BindAll(call.Args...)
	id := c.newColumn(sql.Format(call), column.Int)
	c.found.groupings = append(c.found.groupings, groupingCall{args, id})
	return c.readAt(id, call.Pos), err
}

func (call groupingCall) valueFor(keys []*scalar.Expr, set keySet) (*scalar.Expr, error) {
	var bits int32
	for _, arg := range call.args {
		place := placeOf(keys, arg)
		if place < 0 {
			return nil, sql.Errorf(arg.Pos, sql.GroupingError, "the arguments of grouping must be keys of the group by")
		}
		bits <<= 1
		if !set.Has(place) {
			bits |= 1
		}
	}
	return scalar.Constant(column.IntValue(bits)), nil
}

// groupBySets groups the rows once for each set. It returns new columns for the keys, which are null in the sets that lack them.
func (p *planner) groupBySets(n relation.Node, s *selection, keys []int) (relation.Node, []int, error) {
	reads := relation.SetOf(keys...)
	for _, call := range s.aggregates {
		reads = reads.Plus(relation.ReadBy(call.Call.Args...).Among(n.Columns()))
	}
	rows := p.share("the rows to group", n, reads)

	outputs := p.outputsLike(lists.Map(keys, func(id int) output { return output{name: p.columns[id].Name, id: id} }))
	for _, call := range s.groupings {
		outputs = append(outputs, output{id: call.id})
	}
	var parts []relation.Node
	for _, set := range s.keySets {
		values := lists.Map(keys, func(id int) *scalar.Expr { return scalar.Constant(column.NullOf(p.columns[id].Type)) })
		for _, place := range set {
			values[place] = p.read(keys[place])
		}
		grouped := s.aggregated(rows, relation.ReadBy(values...))
		for _, call := range s.groupings {
			bits, err := call.valueFor(s.keys, set)
			if err != nil {
				return nil, nil, err
			}
			values = append(values, bits)
		}
		parts = append(parts, into(grouped, outputs, values))
	}
	columns := relation.SetOf(idsOf(outputs)...).Plus(s.aggregateResults())
	return unionOf(parts, columns), idsOf(outputs[:len(keys)]), nil
}

// unionOf makes a balanced tree, so that thousands of parts do not nest deeply.
func unionOf(parts []relation.Node, columns relation.Columns) relation.Node {
	if len(parts) == 1 {
		return parts[0]
	}
	half := len(parts) / 2
	return relation.New(&relation.SetOp{Op: sql.Union, Left: unionOf(parts[:half], columns), Right: unionOf(parts[half:], columns), IDs: columns})
}
