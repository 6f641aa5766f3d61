package sqlplan

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func keepsLeft(j *sql.Join) bool  { return j.Kind == sql.LeftJoin || j.Kind == sql.FullJoin }
func keepsRight(j *sql.Join) bool { return j.Kind == sql.RightJoin || j.Kind == sql.FullJoin }

func (p *planner) join(j *sql.Join, left, right source, outer *namespace) (source, error) {
	both, err := together(left, right, j.Pos)
	if err != nil {
		return source{}, err
	}
	on, err := p.newClause("join conditions", outer.inner(both)).conditions(j.On)
	if err != nil {
		return source{}, err
	}
	var byName sharedColumns
	if j.Natural || len(j.Using) > 0 {
		byName, err = p.using(j, left.outputs, right.outputs)
		if err != nil {
			return source{}, err
		}
		on = byName.conditions
		both.outputs = byName.outputs
	}
	if keepsLeft(j) {
		p.markPresent(&right)
	}
	if keepsRight(j) {
		p.markPresent(&left)
	}
	joined, err := joinNodes(j, left.node, right.node, on)
	if err != nil {
		return source{}, err
	}
	both.node = relation.Extended(joined, byName.merged)
	return both, nil
}

// together returns the names of two sources together, without a node.
func together(left, right source, pos sql.Pos) (source, error) {
	for _, t := range right.tables {
		if t.name.Text != "" && left.table(t.name) != nil {
			return source{}, sql.Errorf(t.name.Pos, sql.DuplicateAlias, "table name %q specified more than once", t.name.Text).
				WithHint("give one of them an alias")
		}
	}
	if len(left.tables)+len(right.tables) > maxJoinedTables {
		return source{}, sql.Errorf(pos, sql.StatementTooComplex, "a from clause can join at most %d tables", maxJoinedTables)
	}
	return source{query{outputs: slices.Concat(left.outputs, right.outputs)}, slices.Concat(left.tables, right.tables)}, nil
}

// markPresent adds the column by which the rows of a side differ from those that an outer join makes up.
func (p *planner) markPresent(side *source) {
	id := p.newColumn("present", column.Bool)
	side.node = relation.Extended(side.node, computed{id: scalar.Constant(column.BoolValue(true))})
	for _, t := range side.tables {
		t.present = cmp.Or(t.present, p.read(id))
	}
}

func joinNodes(j *sql.Join, left, right relation.Node, on []*scalar.Expr) (relation.Node, error) {
	switch {
	case right.Outer().Meets(left.Columns()):
		return lateralJoin(j, left, right, on)
	case j.Asof && !slices.ContainsFunc(on, isInequalityBetween(left, right)):
		return nil, sql.Errorf(j.Pos, sql.SyntaxError, "an asof join needs an inequality between its two sides").
			WithHint("as in: on t.sym = q.sym and t.ts >= q.ts")
	case j.Kind == sql.InnerJoin && !j.Asof:
		return relation.InnerJoin(left, right, on), nil
	}
	return relation.New(&relation.Join{
		Left: left, Right: right, Conditions: on, KeepLeft: keepsLeft(j), KeepRight: keepsRight(j), Asof: j.Asof,
	}), nil
}

func isInequalityBetween(left, right relation.Node) func(*scalar.Expr) bool {
	return func(e *scalar.Expr) bool {
		c, ok := plan.AsComparison(e, right.Columns().Has)
		return ok && c.Op != sql.Eq && c.Op.Mirrored() != "" && relation.ReadBy(c.Given).Meets(left.Columns())
	}
}

func lateralJoin(j *sql.Join, left, right relation.Node, on []*scalar.Expr) (relation.Node, error) {
	if keepsRight(j) || j.Asof {
		return nil, sql.Errorf(j.Right.Position(), sql.InvalidColumnReference, "only an inner or left join can be lateral")
	}
	// A function can take the left rows as its input, which saves a run for each of them.
	if function, ok := right.(*relation.Expand); ok && !keepsLeft(j) {
		if _, standsAlone := function.Input.(*relation.OneRow); standsAlone {
			return relation.Filtered(relation.WithInputs(function, left), on), nil
		}
	}
	return relation.New(&relation.Lateral{Left: left, Right: relation.Filtered(right, on), KeepLeft: keepsLeft(j)}), nil
}

// sharedColumns is what using or natural makes of a join.
type sharedColumns struct {
	conditions []*scalar.Expr
	outputs    []output // one for each shared name, then the others of each side
	merged     computed // the outputs that are neither side's own
}

func (p *planner) using(j *sql.Join, left, right []output) (sharedColumns, error) {
	shared := sharedColumns{merged: computed{}}
	names := sharedNames(j, left, right)
	for i, name := range names {
		l, leftErr := takeNamed(&left, name, "left")
		r, rightErr := takeNamed(&right, name, "right")
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return sharedColumns{}, err
		}
		sides, err := p.typeRules().Unify(p.readOutput(l, name.Pos), p.readOutput(r, name.Pos))
		if err != nil {
			return sharedColumns{}, err
		}
		op := sql.Eq
		if j.Asof && i == len(names)-1 {
			op = sql.Ge
		}
		condition, err := p.typeRules().Apply(name.Pos, string(op), sides...)
		if err != nil {
			return sharedColumns{}, err
		}
		value, err := p.sharedValue(j, name.Pos, sides)
		if err != nil {
			return sharedColumns{}, err
		}
		id, bare := value.AsColumn()
		if !bare {
			id = p.columnLike(value, l.name)
			shared.merged[id] = value
		}
		shared.conditions = append(shared.conditions, condition)
		shared.outputs = append(shared.outputs, output{name: l.name, id: id})
	}
	shared.outputs = slices.Concat(shared.outputs, left, right)
	return shared, nil
}

func sharedNames(j *sql.Join, left, right []output) []sql.Name {
	if !j.Natural {
		return j.Using
	}
	names := lists.Map(left, func(o output) sql.Name { return sql.Name{Pos: j.Pos, Text: o.name} })
	return slices.DeleteFunc(names, func(name sql.Name) bool { return len(named(right, name)) == 0 })
}

// sharedValue takes a shared column from the side that every row has.
func (p *planner) sharedValue(j *sql.Join, pos sql.Pos, sides []*scalar.Expr) (*scalar.Expr, error) {
	switch j.Kind {
	case sql.RightJoin:
		return sides[1], nil
	case sql.FullJoin:
		return p.typeRules().Apply(pos, "coalesce", sides...)
	}
	return sides[0], nil
}

// takeNamed removes the one output that has a name.
func takeNamed(outputs *[]output, name sql.Name, side string) (output, error) {
	found, rest := lists.Split(*outputs, func(o output) bool { return name.Is(o.name) })
	switch len(found) {
	case 0:
		return output{}, sql.Errorf(name.Pos, sql.UndefinedColumn,
			"column %q specified in using clause does not exist in %s table", name.Text, side).
			Suggest(name.Text, namesOf(rest))
	case 1:
		*outputs = rest
		return found[0], nil
	}
	return output{}, sql.Errorf(name.Pos, sql.AmbiguousColumn, "common column name %q appears more than once in %s table", name.Text, side)
}
