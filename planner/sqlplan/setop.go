package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (p *planner) setOperation(op *sql.SetOperation, outer *namespace) (query, error) {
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

// combine converts both sides to common types, as columns that they both have.
func (p *planner) combine(op *sql.SetOperation, left, right query) (query, error) {
	if err := checkWidths(op, left, right); err != nil {
		return query{}, err
	}
	var outputs []output
	var lefts, rights []*scalar.Expr
	for i, o := range left.outputs {
		both, err := p.typeRules().Unify(p.convertible(o, op.Left.Position()), p.convertible(right.outputs[i], op.Right.Position()))
		if err != nil {
			return query{}, err
		}
		lefts = append(lefts, both[0])
		rights = append(rights, both[1])
		outputs = append(outputs, output{name: o.name, id: p.columnLike(both[0], o.name)})
	}
	isDistinctUnion := op.Op == sql.Union && !op.All
	if inner, ok := left.node.(*relation.Distinct); ok && isDistinctUnion && slices.Equal(inner.Keys, inner.Columns()) {
		left.node = inner.Input // a chain of unions drops its repeats once
	}
	n := &relation.SetOp{Op: op.Op, Left: into(left.node, outputs, lefts), Right: into(right.node, outputs, rights), IDs: idsOf(outputs)}
	switch {
	case isDistinctUnion:
		return query{relation.New(&relation.Distinct{Input: relation.New(n), Keys: n.IDs}), outputs}, nil
	case !op.All:
		// The result of intersect and except is a part of the left side.
		n.Left = relation.New(&relation.Distinct{Input: n.Left, Keys: n.IDs})
	}
	return query{relation.New(n), outputs}, nil
}
