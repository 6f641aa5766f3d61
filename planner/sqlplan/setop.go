package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// convertible returns an output's value in the form that converts to most types.
func (p *planner) convertible(o output, pos sql.Pos) *scalar.Expr {
	if o.literal != nil {
		return o.literal
	}
	return p.readOutput(output{id: o.id}, pos)
}

// converted returns q with the given values in place of its outputs.
func (p *planner) converted(q query, values []*scalar.Expr) query {
	computed, outputs := map[int]*scalar.Expr{}, make([]output, len(values))
	for i, value := range values {
		outputs[i] = output{name: q.outputs[i].name, id: p.columnFor(value, q.outputs[i].name, computed)}
	}
	return query{newExtend(q.node, computed), outputs}
}

// assigned converts the outputs of q to the types of schema.
func (p *planner) assigned(q query, schema column.Schema, pos sql.Pos) (query, error) {
	b, values := p.newClause("", nil).binder, make([]*scalar.Expr, len(q.outputs))
	for i, o := range q.outputs {
		values[i] = p.read(o.id)
		if values[i].Type == schema[i].Type && o.literal == nil {
			continue
		}
		var err error
		if values[i], err = b.Assign(p.convertible(o, pos), schema[i].Type); err != nil {
			return query{}, err
		}
	}
	return p.converted(q, values), nil
}

// typed makes a string of each output that is a bare null or parameter.
func (p *planner) typed(q query) (query, error) {
	schema := p.schemaOf(q.outputs)
	for i := range schema {
		if schema[i].Type == column.Unknown {
			schema[i].Type = column.String
		}
	}
	return p.assigned(q, schema, sql.Pos{})
}

// into returns n with its values as the given columns, which another node may have too.
func into(n node, columns []output, values []*scalar.Expr) node {
	computed := map[int]*scalar.Expr{}
	for i, o := range columns {
		computed[o.id] = values[i]
	}
	return newExtend(n, computed)
}

func (p *planner) setOperation(op *sql.SetOperation, outer *scope) (query, error) {
	left, err := p.body(op.Left, outer)
	if err != nil {
		return query{}, err
	}
	right, err := p.body(op.Right, outer)
	if err != nil {
		return query{}, err
	}
	return p.combine(op, left, right)
}

func checkWidths(op *sql.SetOperation, left, right query) error {
	if len(left.outputs) == len(right.outputs) {
		return nil
	}
	return sql.Errorf(op.Right.Position(), sql.SyntaxError, "each %s query must have the same number of columns", op.Op).
		WithHint("the first has %d and the second %d", len(left.outputs), len(right.outputs))
}

func (p *planner) combine(op *sql.SetOperation, left, right query) (query, error) {
	if err := checkWidths(op, left, right); err != nil {
		return query{}, err
	}
	var outputs []output
	var lefts, rights []*scalar.Expr
	b := p.newClause("", nil).binder
	for i, o := range left.outputs {
		both, err := b.Unify(p.convertible(o, op.Left.Position()), p.convertible(right.outputs[i], op.Right.Position()))
		if err != nil {
			return query{}, err
		}
		lefts, rights = append(lefts, both[0]), append(rights, both[1])
		outputs = append(outputs, output{name: o.name, id: p.columnLike(both[0], o.name)})
	}
	if inner, ok := left.node.(*distinct); ok && op.Op == sql.Union && !op.All && slices.Equal(inner.keys, inner.made) {
		left.node = inner.input // a chain of unions drops its repeats once
	}
	columns := ids(idsOf(outputs))
	n := newSetOperation(op.Op, columns, into(left.node, outputs, lefts), into(right.node, outputs, rights))
	switch {
	case op.All:
	case op.Op == sql.Union:
		return query{newDistinct(n, columns), outputs}, nil
	default:
		n.left = newDistinct(n.left, columns)
	}
	return query{n, outputs}, nil
}

// setOperation is union all, intersect all or except all. Both sides have its columns.
type setOperation struct {
	columnsOf
	op          sql.SetOperator
	left, right node
}

func newSetOperation(op sql.SetOperator, columns ids, left, right node) *setOperation {
	return &setOperation{columnsOf{columns, left.reach().outer.plus(right.reach().outer)}, op, left, right}
}

func (n *setOperation) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	layout := n.made
	below, above := conditions, []*scalar.Expr(nil)
	if n.op == sql.Union {
		layout = kept(n.made, need)
	} else {
		above, below = split(conditions, (*scalar.Expr).Volatile)
	}
	left, right := b.arrange(b.build(n.left, layout, below), layout), b.arrange(b.build(n.right, layout, below), layout)
	out := &stream{
		op: relational.Concat{left.op, right.op}, layout: slices.Clone(layout), outer: left.outer.plus(right.outer),
		rows: left.rows + right.rows, label: label(string(n.op) + " all"), inputs: []*stream{left, right},
	}
	if n.op != sql.Union {
		out.op = &relational.Match{Left: left.op, Right: right.op, Keys: column.Sequence(len(layout)), Except: n.op == sql.Except}
	}
	return b.filter(out, need, above)
}
