package sqlplan

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// setCall is a bound call of a function that returns rows.
type setCall struct {
	relation.SetCall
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
	return c.bindSetCallOf(c.setFunction(call), call)
}

func (c *clause) bindSetCallOf(function SetFunction, call *sql.Call) (*setCall, error) {
	args, err := c.binder.BindAll(call.Args...)
	if err != nil {
		return nil, err
	}
	checked, err := function(c.binder, call, args)
	if err != nil {
		return nil, err
	}
	outputs := c.newOutputs(checked.Columns)
	c.flavors[outputs[0].id] = checked.Flavor
	bound := relation.SetCall{Function: checked.Function, Args: checked.Args, IDs: idsOf(outputs), Text: sql.Format(call)}
	return &setCall{bound, spell(call), outputs}, nil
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
		i = len(c.found.sets)
		c.found.sets = append(c.found.sets, bound)
	}
	outputs := c.found.sets[i].outputs
	if len(outputs) > 1 {
		return c.record(call.Pos, outputs)
	}
	c.columns[outputs[0].id].Name = call.Name.Text
	return c.readOutput(outputs[0], call.Pos), nil
}

// withSets applies the calls of a select list. They go in step, except that one waits for those in its arguments.
func withSets(n relation.Node, pending []*setCall) relation.Node {
	for len(pending) > 0 {
		var missing relation.Columns
		for _, call := range pending {
			missing = missing.Plus(call.IDs)
		}
		var ready []*setCall
		pending, ready = lists.Split(pending, func(call *setCall) bool { return relation.ReadBy(call.Args...).Meets(missing) })
		n = expanded(n, ready, relation.NoColumn)
	}
	return n
}

func expanded(input relation.Node, calls []*setCall, ordinal int) relation.Node {
	bound := lists.Map(calls, func(call *setCall) relation.SetCall { return call.SetCall })
	return relation.New(&relation.Expand{Input: input, Calls: bound, Ordinal: ordinal})
}

var ordinality = column.Field{Name: "ordinality", Type: column.Long}

// functionTable binds a call in a from clause. A column without a name takes that of the table.
func (p *planner) functionTable(item *sql.FunctionTable, beside *namespace) (source, error) {
	c := p.newClause("functions in from", beside.inner(source{}))
	name := cmp.Or(item.Alias.Name.Text, sql.Fold(item.Call.Name.Text))
	if item.Definitions != nil {
		return c.jsonRecords(item)
	}
	if c.setFunction(item.Call) == nil {
		return c.scalarTable(item, name)
	}
	var calls []*setCall
	var outputs []output
	for _, part := range inStep(item.Call) {
		call, err := c.bindSetCall(part)
		if err != nil {
			return source{}, err
		}
		calls = append(calls, call)
		outputs = append(outputs, call.outputs...)
	}
	for i, o := range outputs {
		outputs[i].name = cmp.Or(o.name, name)
		p.columns[o.id].Name = outputs[i].name
	}
	ordinal := relation.NoColumn
	if item.Ordinality {
		ordinal = p.newColumn(ordinality.Name, ordinality.Type)
		outputs = append(outputs, output{name: ordinality.Name, id: ordinal})
	}
	from, err := aliased(query{expanded(oneRow(), calls, ordinal), outputs}, item.Alias, item.Call.Name)
	from.tables[0].single = len(outputs) == 1
	return from, err
}

// scalarTable is functionTable for an ordinary function, which gives one row.
func (c *clause) scalarTable(item *sql.FunctionTable, name string) (source, error) {
	value, err := c.binder.Bind(item.Call)
	if err != nil {
		return source{}, err
	}
	schema := column.Schema{{Name: name, Type: value.Type}}
	row := []*scalar.Expr{value}
	if item.Ordinality {
		schema = append(schema, ordinality)
		row = append(row, scalar.Constant(column.LongValue(1)))
	}
	outputs := c.newOutputs(schema)
	return aliased(query{into(oneRow(), outputs, row), outputs}, item.Alias, item.Call.Name)
}

// inStep splits an unnest of several arrays into a call for each.
func inStep(call *sql.Call) []*sql.Call {
	if !call.Name.Is("unnest") || len(call.Args) < 2 {
		return []*sql.Call{call}
	}
	return lists.Map(call.Args, func(arg sql.Expr) *sql.Call { return &sql.Call{Pos: call.Pos, Name: call.Name, Args: []sql.Expr{arg}} })
}
