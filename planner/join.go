package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/sql"
)

// joinPlan is one of the join engines while it is being planned.
type joinPlan struct {
	syntax  *sql.JoinInput
	sides   [2]rows           // by port
	table   *catalog.Relation // on the right of a lookup join, which then has no right node
	both    rows              // every column of the left side and then of the right, without a node
	spec    join.Spec
	options *options
}

// engineJoin plans the join engines other than the window join. The caller applies where and the selection.
func (b *builder) engineJoin(in *sql.JoinInput, q *sql.StreamQuery) (rows, error) {
	p, err := b.planJoin(in)
	if err != nil {
		return rows{}, err
	}
	fields := p.output(p.columnsRead(q))
	node := &operators.Node{}
	switch in.Engine {
	case sql.AsofJoin:
		p.asof(node)
	case sql.EquiJoin:
		p.equi(node, b.defaultDelay())
	case sql.LookupJoin:
		err = b.lookup(p, node)
	case sql.LeftSemiJoin:
		p.semi(node)
	default:
		p.snapshot(node)
	}
	if err = cmp.Or(err, p.options.done()); err != nil {
		return rows{}, err
	}
	return b.addJoin(p, node, fields), nil
}

// planJoin plans what all engines have: the sides, the keys and the time columns.
func (b *builder) planJoin(in *sql.JoinInput) (p *joinPlan, err error) {
	p = &joinPlan{syntax: in, options: b.options(describeJoin(in), in.Options)}
	if p.sides[join.Right], err = b.rightSide(p); err != nil {
		return nil, err
	}
	if p.sides[join.Left], err = b.joinSide(in, in.Left); err != nil {
		return nil, err
	}
	left := p.sides[join.Left]
	p.both.fields = slices.Clone(left.fields)
	for _, f := range p.sides[join.Right].fields {
		f.shadowed = f.shadowed || slices.ContainsFunc(left.fields, func(l field) bool {
			return !l.shadowed && sql.Fold(l.Name) == sql.Fold(f.Name)
		})
		p.both.fields = append(p.both.fields, f)
	}
	for port, side := range p.sides {
		p.spec.Sides[port] = join.Side{Name: side.stream, Schema: side.schema(), Time: join.NoTime}
	}
	p.spec.Purge, p.spec.TTL, p.spec.Partitioned = b.query.purge, p.ttl(), b.partition != nil
	if err := p.addKeys(in.On); err != nil {
		return nil, err
	}
	return p, b.joinTimes(p)
}

func describeJoin(in *sql.JoinInput) string {
	if in.Engine == sql.AsofJoin || in.Engine == sql.EquiJoin {
		return "an " + string(in.Engine) + " join"
	}
	return "a " + string(in.Engine) + " join"
}

// rightSide is planned first, so that a row which feeds both sides reaches it first.
func (b *builder) rightSide(p *joinPlan) (rows, error) {
	in := p.syntax.Right
	relation, err := b.relation(in.Stream)
	if err != nil {
		return rows{}, err
	}
	stored := relation.Kind == catalog.Table || relation.Kind == catalog.Section
	switch {
	case stored && p.syntax.Engine == sql.LookupJoin:
		p.table = relation
		return rows{stream: relation.Name, fields: fieldsAs(relation, in.Alias)}, nil
	case stored && b.once == nil:
		return rows{}, sql.Errorf(in.Pos, sql.WrongObjectType, "%s needs two streams, and %s is a %s",
			p.options.owner, relation.Name, relation.Kind).
			WithHint("a lookup join reads a %s", relation.Kind)
	}
	return b.joinSide(p.syntax, in)
}

func (b *builder) joinSide(in *sql.JoinInput, side *sql.StreamInput) (rows, error) {
	if side.Unidirectional {
		return rows{}, sql.Errorf(side.Pos, sql.SyntaxError, "%s cannot be unidirectional", describeJoin(in))
	}
	for _, step := range side.Steps {
		if step.Kind == sql.WindowStep {
			return rows{}, sql.Errorf(step.Pos, sql.SyntaxError, "a side of %s cannot have a window", describeJoin(in)).
				WithHint("the join keeps the rows that it needs, and with (ttl = ...) limits for how long")
		}
	}
	r, err := b.input(side)
	if err != nil {
		return rows{}, err
	}
	return b.currentRows(r), nil
}

// place returns the port of a column of p.both, and its index in that side.
func (p *joinPlan) place(i int) (port, col int) {
	if left := len(p.sides[join.Left].fields); i >= left {
		return join.Right, i - left
	}
	return join.Left, i
}

// columnsRead lists the columns of p.both that the clauses after the join may read.
func (p *joinPlan) columnsRead(q *sql.StreamQuery) []int {
	all := column.Sequence(len(p.both.fields))
	if q.Items == nil || q.Section != nil || q.Time != nil || q.Let != nil {
		return all
	}
	var read []int
	for _, e := range laterClauses(q) {
		columns, err := p.columnsIn(e)
		if star, ok := e.(*sql.Star); ok {
			columns, err = p.both.star(star)
		}
		// Outside the select list, a name that is not found may be that of a selected column.
		if err != nil && slices.ContainsFunc(q.Items, func(item sql.SelectItem) bool { return item.Expr == e }) {
			return all // for the error to suggest
		}
		read = append(read, columns...)
	}
	slices.Sort(read)
	return slices.Compact(read)
}

// columnsIn returns the columns of p.both that an expression names, and the error for the first unknown one.
func (p *joinPlan) columnsIn(e sql.Expr) (columns []int, first error) {
	sql.Walk(e, func(e sql.Expr) bool {
		if c, ok := e.(*sql.Column); ok {
			if i, err := p.both.find(c); err == nil {
				columns = append(columns, i)
			} else if first == nil {
				first = err
			}
		}
		return true
	})
	return columns, first
}

// output makes some columns of p.both, in ascending order, those of a joined row.
func (p *joinPlan) output(columns []int) []field {
	fields := make([]field, len(columns))
	for n, i := range columns {
		port, col := p.place(i)
		p.spec.Sides[port].Output = append(p.spec.Sides[port].Output, col)
		fields[n] = p.both.fields[i]
	}
	return fields
}

// addJoin puts the join's node in the plan.
func (b *builder) addJoin(p *joinPlan, node *operators.Node, fields []field) rows {
	node.Name, node.Detail = string(p.syntax.Engine)+" join", p.detail()
	inputs := p.sides[:]
	if p.table != nil {
		inputs = inputs[join.Left:]
	}
	r := b.addNamed(node, fields, inputs...)
	r.stream = p.sides[join.Left].stream
	return r
}

// detail spells the clauses of the join for explain.
func (p *joinPlan) detail() string {
	in := p.syntax
	parts := []string{p.sides[join.Left].stream + " with " + p.sides[join.Right].stream}
	if in.On != nil {
		parts = append(parts, "on "+sql.Format(in.On))
	}
	for _, c := range in.Time {
		parts = append(parts, "time "+sql.Format(c))
	}
	if w := in.Window; w != nil && w.SincePrevious {
		parts = append(parts, "since previous")
	} else if w != nil {
		parts = append(parts, "between "+sql.Format(w.Low)+" and "+sql.Format(w.High))
	}
	for _, option := range in.Options {
		parts = append(parts, option.Name.Text+" = "+sql.Format(option.Value))
	}
	return strings.Join(parts, ", ")
}
