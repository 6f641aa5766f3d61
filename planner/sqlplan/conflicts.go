package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// conflicts adds to each proposed row the table's row with its key, if there is one.
type conflicts struct {
	columnsOf
	proposed query
	held     []int // the handle, then the columns
	op       relational.Conflicts
}

func (n *conflicts) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	in := b.exactly(n.proposed.node, idsOf(n.proposed.outputs))
	n.op.Input, n.op.Table, n.op.Types = in.op, b.table, b.types(n.held)
	out := in.then(label("find conflicts"))
	out.op, out.layout = &n.op, slices.Concat(in.layout, n.held)
	return b.filter(out, need, conditions)
}

func (p *Plan) onConflict(on *sql.OnConflict, proposed query, name sql.Name) (query, error) {
	key, err := p.targetColumns(on.Columns)
	if err != nil {
		return query{}, err
	}
	if (len(key) > 0 || on.Set != nil && len(p.Target.Key) == 0) &&
		(len(key) == 0 || !slices.Equal(setOf(key...), setOf(p.Target.Key...))) {
		return query{}, sql.Errorf(on.Pos, sql.InvalidColumnReference,
			"on conflict needs the columns of the primary key of %s", p.Target.Name)
	}
	handle, held := p.newHandle(), p.planner.newOutputs(p.Target.Schema)
	n := &conflicts{proposed: proposed, held: append([]int{handle}, idsOf(held)...)}
	n.columnsOf, n.op = over([]node{proposed.node}, n.held), relational.Conflicts{Key: p.Target.Key, Skip: on.Set == nil, Pos: on.Pos}
	if on.Set == nil {
		return query{n, proposed.outputs}, nil
	}
	names := &scope{source: sourceOf(query{n, held}, name)}
	names.tables = append(names.tables, &namedTable{name: sql.Name{Text: "excluded"}, columns: proposed.outputs})
	return p.upsert(on, p.planner.newClause("on conflict", names), handle, proposed.outputs)
}

// upsert returns the proposed row where there is no handle, and elsewhere the updated one.
func (p *Plan) upsert(on *sql.OnConflict, c *clause, handle int, proposed []output) (query, error) {
	isHeld, err := c.binder.Apply(on.Pos, string(sql.IsDistinct), c.read(handle), scalar.Constant(column.NullOf(column.Long)))
	if err != nil {
		return query{}, err
	}
	row, err := p.assignments(c, on.Set, c.scope.outputs)
	if err != nil {
		return query{}, err
	}
	for col := range row {
		if row[col], err = c.binder.Apply(on.Pos, "if", isHeld, row[col], c.read(proposed[col].id)); err != nil {
			return query{}, err
		}
	}
	n := c.scope.node
	if on.Where != nil {
		wanted, err := c.binder.Condition(on.Where)
		if err != nil {
			return query{}, err
		}
		if wanted, err = c.binder.Apply(on.Pos, "if", isHeld, wanted, scalar.Constant(column.BoolValue(true))); err != nil {
			return query{}, err
		}
		n = newFilter(n, conjuncts(wanted))
	}
	return c.converted(query{n, proposed}, row), nil
}
