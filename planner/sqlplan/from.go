package sqlplan

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// from binds a from clause within outer. Its lateral parts see beside, which adds the items to their left.
func (p *planner) from(item sql.FromItem, outer, beside *scope) (source, error) {
	switch item := item.(type) {
	case *sql.TableRef:
		return p.tableRef(item, outer)
	case *sql.DerivedTable:
		if item.Lateral {
			outer = beside
		}
		q, err := p.query(item.Query, outer)
		if err != nil {
			return source{}, err
		}
		return aliased(q, item.Alias, sql.Name{})
	case *sql.FunctionTable:
		return p.functionTable(item, beside)
	case *sql.Join:
		left, err := p.from(item.Left, outer, beside)
		if err != nil {
			return source{}, err
		}
		right, err := p.from(item.Right, outer, beside.inner(left))
		if err != nil {
			return source{}, err
		}
		return p.joinSources(item, left, right, outer)
	}
	return source{query: query{node: &oneRow{}}}, nil
}

func aliased(q query, alias sql.TableAlias, otherwise sql.Name) (source, error) {
	if alias.Name.Text != "" {
		otherwise = alias.Name
	}
	columns, err := renamed(q.outputs, otherwise, alias.Columns)
	return source{query{q.node, columns}, []*namedTable{{name: otherwise, columns: columns}}}, err
}

func (p *planner) tableRef(ref *sql.TableRef, outer *scope) (source, error) {
	if common := outer.commonTable(ref.Table); common != nil {
		q, err := p.readCommon(common, ref.Pos)
		if err != nil {
			return source{}, err
		}
		return aliased(q, ref.Alias, ref.Table.Name)
	}
	relation, err := p.env.Relation(ref.Table)
	if err != nil {
		return source{}, err
	}
	place := slices.IndexFunc(p.reads, func(r *Relation) bool { return r.Name == relation.Name })
	if place < 0 {
		place, p.reads = len(p.reads), append(p.reads, relation)
	}
	outputs := p.newOutputs(relation.Schema)
	hidden := []int{p.newColumn("row_id()", column.Long), p.newColumn("eventTimestamp()", column.Long)}
	n := &scan{columnsOf{made: append(idsOf(outputs), hidden...)}, relation, place}
	shown := len(outputs) - relation.SystemColumns
	from, err := aliased(query{n, outputs[:shown:shown]}, ref.Alias, ref.Table.Name)
	from.tables[0].scan = n
	from.tables[0].system = outputs[shown:]
	if alias := ref.Alias.Name.Text; alias != "" {
		for _, o := range outputs {
			p.columns[o.id].Name = alias + "." + o.name
		}
	}
	return from, err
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

func (p *planner) joinSources(j *sql.Join, left, right source, outer *scope) (source, error) {
	both, err := together(left, right, j.Pos)
	if err != nil {
		return source{}, err
	}
	c := p.newClause("join conditions", outer.inner(both))
	on, err := c.conditions(j.On)
	if err != nil {
		return source{}, err
	}
	merged := map[int]*scalar.Expr{}
	if j.Natural || len(j.Using) > 0 {
		if on, both.outputs, err = c.using(j, left.outputs, right.outputs, merged); err != nil {
			return source{}, err
		}
	}
	if j.Kind == sql.LeftJoin || j.Kind == sql.FullJoin {
		p.markPresent(&right)
	}
	if j.Kind == sql.RightJoin || j.Kind == sql.FullJoin {
		p.markPresent(&left)
	}
	joined, err := newJoin(j, left.node, right.node, on)
	if err != nil {
		return source{}, err
	}
	both.node = newExtend(joined, merged)
	return both, nil
}

// markPresent adds the column by which the rows of a side differ from those that an outer join makes up.
func (p *planner) markPresent(side *source) {
	computed := map[int]*scalar.Expr{}
	present := p.read(p.columnFor(scalar.Constant(column.BoolValue(true)), "present", computed))
	side.node = newExtend(side.node, computed)
	for _, t := range side.tables {
		t.present = cmp.Or(t.present, present)
	}
}

func newJoin(j *sql.Join, left, right node, on []*scalar.Expr) (node, error) {
	how := pairing{on, j.Kind == sql.LeftJoin || j.Kind == sql.FullJoin, j.Kind == sql.RightJoin || j.Kind == sql.FullJoin, j.Asof}
	columns := over([]node{left, right}, nil, on...)
	switch {
	case right.reach().outer.meets(left.reach().made):
		if how.keepBuild || how.asof {
			return nil, sql.Errorf(j.Right.Position(), sql.InvalidColumnReference, "only an inner or left join can be lateral")
		}
		if function, ok := right.(*expand); ok && !how.keepProbe && function.standsAlone() {
			return newFilter(newExpand(left, function.calls, function.ordinal), on), nil
		}
		return &lateral{columns, left, newFilter(right, on), how.keepProbe}, nil
	case j.Asof:
		between, _ := split(on, func(e *scalar.Expr) bool { return readBy(e).meets(left.reach().made) })
		if newAccess(between, right.reach().made, true).narrows() == 0 {
			return nil, sql.Errorf(j.Pos, sql.SyntaxError, "an asof join needs an inequality between its two sides").
				WithHint("as in: on t.sym = q.sym and t.ts >= q.ts")
		}
	case j.Kind == sql.InnerJoin:
		return newInnerJoin(left, right, on), nil
	}
	return &sidedJoin{columns, left, right, how}, nil
}

// using returns the conditions and columns of a join by names. It adds to merged
// those that are neither side's own.
func (c *clause) using(j *sql.Join, left, right []output, merged map[int]*scalar.Expr) (on []*scalar.Expr, outputs []output, err error) {
	names := j.Using
	for _, o := range left {
		if name := (sql.Name{Pos: j.Pos, Text: o.name}); j.Natural && len(named(right, name)) > 0 {
			names = append(names, name)
		}
	}
	for i, name := range names {
		op := sql.Eq
		if j.Asof && i == len(names)-1 {
			op = sql.Ge
		}
		l, leftErr := takeNamed(&left, name, "left")
		r, rightErr := takeNamed(&right, name, "right")
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return nil, nil, err
		}
		sides, err := c.binder.Unify(c.readOutput(l, name.Pos), c.readOutput(r, name.Pos))
		if err != nil {
			return nil, nil, err
		}
		condition, err := c.binder.Apply(name.Pos, string(op), sides...)
		if err != nil {
			return nil, nil, err
		}
		value := sides[0]
		switch j.Kind {
		case sql.RightJoin:
			value = sides[1]
		case sql.FullJoin:
			if value, err = c.binder.Apply(name.Pos, "coalesce", sides...); err != nil {
				return nil, nil, err
			}
		}
		on, outputs = append(on, condition), append(outputs, output{name: l.name, id: c.columnFor(value, l.name, merged)})
	}
	return on, slices.Concat(outputs, left, right), nil
}

func takeNamed(outputs *[]output, name sql.Name, side string) (output, error) {
	found, rest := split(*outputs, func(o output) bool { return name.Is(o.name) })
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
