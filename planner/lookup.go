package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/sql"
)

// match is a condition on pairs of rows, with the comparisons that it implies.
type match struct {
	condition   *scalar.Expr // nil is always true
	comparisons []comparison // each is there both ways round
}

// comparison is left op right, with one type on both sides.
type comparison struct {
	op          sql.Operator
	left, right *scalar.Expr
	// stored is left before its conversion to that type, if that keeps its words, and otherwise left.
	stored *scalar.Expr
}

// require adds a condition, which may be nil.
func (m *match) require(binder *scalar.Binder, condition sql.Expr) error {
	if condition == nil {
		return nil
	}
	bound, err := binder.Condition(condition)
	if err == nil {
		m.condition, err = conjoin(binder, m.condition, bound)
	}
	if err != nil {
		return err
	}
	for _, part := range sql.Conjuncts(condition) {
		switch e := part.(type) {
		case *sql.Binary:
			m.compare(binder, e.Op, e.Left, e.Right)
		case *sql.Between:
			if !e.Not {
				m.compare(binder, sql.Ge, e.X, e.Low)
				m.compare(binder, sql.Le, e.X, e.High)
			}
		}
	}
	return nil
}

// compare notes a comparison if an index could serve it.
func (m *match) compare(binder *scalar.Binder, op sql.Operator, left, right sql.Expr) {
	if op.Mirrored() == "" {
		return
	}
	written, same := bindComparable(binder, left, right)
	if same == nil {
		return
	}
	m.comparisons = append(m.comparisons, comparison{op, same[0], same[1], unwidened(written[0], same[0])},
		comparison{op.Mirrored(), same[1], same[0], unwidened(written[1], same[1])})
}

func unwidened(e, converted *scalar.Expr) *scalar.Expr {
	if from, to := e.Type, converted.Type; from.IsInteger() && to.IsInteger() || from.IsFloating() && to.IsFloating() {
		return e
	}
	return converted
}

// keyed returns the comparisons of the held row with the probing one, whose width
// columns come first. Their stored is over the held row's own columns.
func (m match) keyed(width int) (keyed []comparison) {
	for _, c := range m.comparisons {
		held, probing := c.stored.Columns(), c.right.Columns()
		steady := !c.stored.Volatile() && !c.right.Draws()
		if steady && len(held) > 0 && held[0] >= width && (len(probing) == 0 || slices.Max(probing) < width) {
			c.stored = c.stored.Remap(func(col int) int { return col - width })
			keyed = append(keyed, c)
		}
	}
	return keyed
}

// held describes the rows that a lookup searches.
type held struct {
	schema   column.Schema
	relation *catalog.Relation // nil for the window of a join
	// computed are expressions over the other columns, whose values are in the last ones.
	computed []*scalar.Expr
	// span has an aggregation's unit and bounds, over the probing row.
	span []*scalar.Expr
}

func heldIn(relation *catalog.Relation) held {
	return held{schema: relation.Schema, relation: relation}
}

func (h held) columnOf(e *scalar.Expr) (int, bool) {
	if i := slices.IndexFunc(h.computed, func(c *scalar.Expr) bool { return scalar.Equal(c, e) }); i >= 0 {
		return len(h.schema) - len(h.computed) + i, true
	}
	return e.AsColumn()
}

// lookup chooses how to find the held rows that match, and describes that for explain.
// The match reads the probing columns and then the held ones.
func (m match) lookup(probing column.Schema, h held) (probe.Lookup, string) {
	l := probe.Lookup{Probing: probing, Held: h.schema, Condition: m.condition, Shared: h.relation != nil}
	keyed := m.keyed(len(probing))
	operand := func(col int, ops ...sql.Operator) *scalar.Expr {
		for _, c := range keyed {
			if own, ok := h.columnOf(c.stored); ok && own == col && slices.Contains(ops, c.op) {
				return c.right
			}
		}
		return nil
	}
	isFree := func(col int) bool { return operand(col, sql.Eq) == nil }

	how := "index"
	l.Columns = slices.DeleteFunc(column.Sequence(len(h.schema)), isFree)
	if h.relation != nil && len(h.relation.PrimaryKey) > 0 && !slices.ContainsFunc(h.relation.PrimaryKey, isFree) {
		how, l.Columns = "primary key", h.relation.PrimaryKey
	}
	for _, col := range l.Columns {
		l.Keys = append(l.Keys, operand(col, sql.Eq))
	}
	if h.span != nil {
		// They are keys of the aggregation, though they are none of its columns.
		l.Columns, l.Keys = append([]int{-1, -1, -1}, l.Columns...), slices.Concat(h.span, l.Keys)
		return l, "by bucket"
	}
	for _, col := range sortedColumns(h.relation) {
		bounds := []*scalar.Expr{operand(col, sql.Gt, sql.Ge), operand(col, sql.Lt, sql.Le)}
		if len(l.Columns) == 0 && (bounds[0] != nil || bounds[1] != nil) {
			how, l.Columns, l.Keys, l.Range = "range", []int{col}, bounds, true
		}
	}
	if len(l.Columns) == 0 {
		return l, "by scan"
	}
	return l, "by " + how + " (" + strings.Join(h.schema.Pick(l.Columns).Names(), ", ") + ")"
}

// sortedColumns lists those of a table that a range can be looked up in.
func sortedColumns(table *catalog.Relation) (columns []int) {
	if table == nil || table.Kind != catalog.Table {
		return nil
	}
	if len(table.PrimaryKey) == 1 {
		columns = append(columns, table.PrimaryKey[0])
	}
	return append(columns, slices.Concat(table.Indexes...)...)
}

// holdsRows reports whether the operator of a relation is an operators.Holder.
func holdsRows(r *catalog.Relation) bool {
	return r.Kind == catalog.Table || r.Kind == catalog.Window || r.Kind == catalog.Section
}

// conjoin joins two conditions with and. The first may be nil.
func conjoin(binder *scalar.Binder, first, second *scalar.Expr) (*scalar.Expr, error) {
	if first == nil {
		return second, nil
	}
	return binder.Apply(second.Pos, string(sql.And), first, second)
}

// bindComparable binds the two sides of a comparison, as written and as one type.
// It returns nil unless they can be compared as plain words or strings.
func bindComparable(binder *scalar.Binder, left, right sql.Expr) (written, same []*scalar.Expr) {
	x, errX := binder.Bind(left)
	y, errY := binder.Bind(right)
	if errX != nil || errY != nil {
		return nil, nil
	}
	same, err := binder.Unify(x, y)
	if err != nil || same[0].Type.InTexts() && same[0].Type != column.String {
		return nil, nil
	}
	return []*scalar.Expr{x, y}, same
}
