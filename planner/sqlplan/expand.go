package sqlplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// setCall is a bound call of a function that returns rows.
type setCall struct {
	SetCall
	spelling
	outputs []output
}

func (p *planner) setFunction(call *sql.Call) SetFunction {
	name := sql.FoldCall(call.Name.Text)
	if extra := p.env.SetFunctions[name]; extra != nil {
		return extra
	}
	return setFunctions[name]
}

func (c *clause) bindSetCall(call *sql.Call) (*setCall, error) {
	args, err := c.binder.BindAll(call.Args...)
	if err != nil {
		return nil, err
	}
	checked, err := c.setFunction(call)(c.binder, call, args)
	if err != nil {
		return nil, err
	}
	return &setCall{*checked, spell(call), c.newOutputs(checked.Columns)}, nil
}

// setValue binds a call in a select list.
func (c *clause) setValue(call *sql.Call) (*scalar.Expr, error) {
	if c.allowed&sets == 0 {
		return nil, sql.Errorf(call.Pos, sql.FeatureNotSupported, "set-returning functions are not allowed in %s", c.name).
			WithHint("move the call into the from clause")
	}
	written := spell(call)
	i := slices.IndexFunc(c.found.sets, func(other *setCall) bool { return written.is(other.spelling) })
	if i < 0 {
		bound, err := c.bindSetCall(call)
		if err != nil {
			return nil, err
		}
		i, c.found.sets = len(c.found.sets), append(c.found.sets, bound)
	}
	outputs := c.found.sets[i].outputs
	if len(outputs) > 1 {
		return c.record(c.binder, call.Pos, outputs)
	}
	c.columns[outputs[0].id].Name = call.Name.Text
	return c.readOutput(outputs[0], call.Pos), nil
}

// withSets applies the calls of a select list. They go in step, except that one waits for those in its arguments.
func withSets(n node, pending []*setCall) node {
	for len(pending) > 0 {
		waiting := madeBy(pending)
		var ready []*setCall
		pending, ready = split(pending, func(call *setCall) bool { return readBy(call.Args...).meets(waiting) })
		n = newExpand(n, ready, noOrdinal)
	}
	return n
}

func madeBy(calls []*setCall) (columns ids) {
	for _, call := range calls {
		columns = columns.plus(idsOf(call.outputs))
	}
	return columns
}

func (p *planner) functionTable(item *sql.FunctionTable, beside *scope) (source, error) {
	c, call := p.newClause("functions in from", beside.inner(source{})), item.Call
	name := cmp.Or(item.Alias.Name.Text, sql.Fold(call.Name.Text))
	if c.setFunction(call) == nil {
		value, err := c.binder.Bind(call)
		if err != nil {
			return source{}, err
		}
		schema, row := column.Schema{{Name: name, Type: value.Type}}, []*scalar.Expr{value}
		if item.Ordinality {
			schema, row = append(schema, ordinality), append(row, scalar.Constant(column.LongValue(1)))
		}
		outputs := p.newOutputs(schema)
		return aliased(query{into(&oneRow{}, outputs, row), outputs}, item.Alias, call.Name)
	}
	var bound []*setCall
	var outputs []output
	for _, part := range inStep(call) {
		one, err := c.bindSetCall(part)
		if err != nil {
			return source{}, err
		}
		bound, outputs = append(bound, one), append(outputs, one.outputs...)
	}
	for i, o := range outputs {
		outputs[i].name = cmp.Or(o.name, name)
		p.columns[o.id].Name = outputs[i].name
	}
	ordinal := noOrdinal
	if item.Ordinality {
		ordinal = p.newColumn(ordinality.Name, ordinality.Type)
		outputs = append(outputs, output{name: ordinality.Name, id: ordinal})
	}
	from, err := aliased(query{newExpand(&oneRow{}, bound, ordinal), outputs}, item.Alias, call.Name)
	from.tables[0].single = len(outputs) == 1
	return from, err
}

var ordinality = column.Field{Name: "ordinality", Type: column.Long}

// inStep splits an unnest of several arrays into a call for each.
func inStep(call *sql.Call) []*sql.Call {
	if !call.Name.Is("unnest") || len(call.Args) < 2 {
		return []*sql.Call{call}
	}
	return mapped(call.Args, func(arg sql.Expr) *sql.Call { return &sql.Call{Pos: call.Pos, Name: call.Name, Args: []sql.Expr{arg}} })
}

// expand repeats each row for the rows that some calls make of it.
type expand struct {
	columnsOf
	input   node
	calls   []*setCall
	ordinal int
}

const noOrdinal = -1

func newExpand(input node, calls []*setCall, ordinal int) *expand {
	n, adds := &expand{input: input, calls: calls, ordinal: ordinal}, madeBy(calls)
	if ordinal != noOrdinal {
		adds = adds.plus(ids{ordinal})
	}
	n.columnsOf = over([]node{input}, adds, n.arguments()...)
	return n
}

func (n *expand) standsAlone() bool {
	_, alone := n.input.(*oneRow)
	return alone
}

func (n *expand) arguments() (all []*scalar.Expr) {
	for _, call := range n.calls {
		all = append(all, call.Args...)
	}
	return all
}

// expandedRows stands in for the unknown number of rows. It is large, so that they are rather streamed than indexed.
const expandedRows = 1 << 20

func (n *expand) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	below, above := split(conditions, n.only(n.input.reach().made))
	reads, args := need.plus(readBy(above...)), n.arguments()
	in, places := b.withValues(b.build(n.input, reads.plus(readBy(args...)), below), reads, args)
	out := in.then(func() string {
		return "rows of " + strings.Join(mapped(n.calls, func(call *setCall) string { return sql.Format(call.syntax) }), ", ")
	})
	out.layout, _ = split(in.layout, reads.has)
	op := &relational.Expand{Input: in.op, Keep: b.places(in.layout, out.layout)}
	for _, call := range n.calls {
		op.Generators = append(op.Generators,
			&relational.Generator{Start: call.Start, Args: places[:len(call.Args)], Types: call.Columns.Types()})
		places, out.layout = places[len(call.Args):], append(out.layout, idsOf(call.outputs)...)
	}
	ordinal := n.ordinal
	if ordinal == noOrdinal {
		ordinal = b.newColumn(ordinality.Name, ordinality.Type)
	}
	out.op, out.layout, out.rows = op, append(out.layout, ordinal), max(in.rows, expandedRows)
	return b.filter(out, need, above)
}
