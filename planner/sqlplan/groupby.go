package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

const groupByClause = "group by"

// product returns the sets of keys that a list groups by: each takes one set from every entry.
func (c *clause) product(list []sql.Expr) ([]ids, error) {
	all := []ids{nil}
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

func crossed(sets, choices []ids) (all []ids) {
	for _, set := range sets {
		all = append(all, mapped(choices, set.plus)...)
	}
	return all
}

func tooManySets(e sql.Expr) error {
	return sql.Errorf(e.Position(), sql.StatementTooComplex, "group by can have at most %d grouping sets", maxGroupingSets)
}

func (c *clause) keySets(e sql.Expr) ([]ids, error) {
	switch e := e.(type) {
	case *sql.Row:
		return c.product(e.Fields)
	case *sql.Call:
		if e.Name.Is("rollup") || e.Name.Is("cube") || e.Name.Is(sql.GroupingSets) {
			return c.combinations(e)
		}
	}
	place, err := c.groupKey(e)
	return []ids{{place}}, err
}

func (c *clause) combinations(call *sql.Call) (all []ids, err error) {
	if !call.Name.Is(sql.GroupingSets) {
		all = []ids{nil}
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
			all = slices.Insert(all, 0, all[0].plus(sets[0]))
		default:
			all = crossed(all, []ids{sets[0], nil})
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
	if ref, ok := e.(*sql.Column); ok && len(named(c.scope.outputs, ref.Name)) > 0 {
		items = nil
	}
	key, err := c.itemOrValue(e, items)
	if err != nil {
		return 0, err
	}
	reads := readBy(key)
	if reads.meets(resultsOf(s.aggregates)) ||
		slices.ContainsFunc(s.groupings, func(call groupingCall) bool { return reads.has(call.id) }) {
		return 0, sql.Errorf(e.Position(), sql.GroupingError, "aggregate functions are not allowed in group by")
	}
	if slices.ContainsFunc(s.windows, func(call *windowCall) bool { return reads.has(call.id) }) {
		return 0, sql.Errorf(e.Position(), sql.WindowingError, "window functions are not allowed in group by")
	}
	if placeOf(s.keys, key) < 0 {
		s.keys = append(s.keys, key)
	}
	return placeOf(s.keys, key), nil
}

func placeOf(list []*scalar.Expr, e *scalar.Expr) int {
	return slices.IndexFunc(list, func(other *scalar.Expr) bool { return scalar.Equal(e, other) })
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
	return c.readOutput(output{id: id}, call.Pos), err
}

func (call groupingCall) valueFor(keys []*scalar.Expr, set ids) (*scalar.Expr, error) {
	var bits int32
	for _, arg := range call.args {
		place := placeOf(keys, arg)
		if place < 0 {
			return nil, sql.Errorf(arg.Pos, sql.GroupingError, "the arguments of grouping must be keys of the group by")
		}
		bits = bits<<1 | int32(column.BoolWord(!set.has(place)))
	}
	return scalar.Constant(column.IntValue(bits)), nil
}

// groupBySets groups the rows, which it keeps, once for each set. It returns new
// columns for the keys, which are null in the sets that lack them.
func (p *planner) groupBySets(n node, s *selection, keys []int) (node, []int, error) {
	rows := &commonTable{name: "the rows to group", uses: len(s.keySets)}
	reads := readBy(aggregate.Arguments(callsOf(s.aggregates))...).among(n.reach().made).plus(setOf(keys...))
	rows.define(query{n, mapped(reads, func(id int) output { return output{id: id} })})
	outputs := p.newOutputs(p.columns.Pick(keys))
	for _, call := range s.groupings {
		outputs = append(outputs, output{id: call.id})
	}
	var parts []node
	for _, set := range s.keySets {
		values := mapped(keys, func(id int) *scalar.Expr { return scalar.Constant(column.NullOf(p.columns[id].Type)) })
		for _, place := range set {
			values[place] = p.read(keys[place])
		}
		grouped := newGroup(rows, readBy(values...), s.aggregates)
		for _, call := range s.groupings {
			bits, err := call.valueFor(s.keys, set)
			if err != nil {
				return n, keys, err
			}
			values = append(values, bits)
		}
		parts = append(parts, into(grouped, outputs, values))
	}
	return unionOf(parts, setOf(idsOf(outputs)...).plus(resultsOf(s.aggregates))), idsOf(outputs[:len(keys)]), nil
}

func unionOf(parts []node, columns ids) node {
	if len(parts) == 1 {
		return parts[0]
	}
	return newSetOperation(sql.Union, columns, unionOf(parts[:len(parts)/2], columns), unionOf(parts[len(parts)/2:], columns))
}
