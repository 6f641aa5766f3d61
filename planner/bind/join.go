package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// joinBinder is one of the join engines while it is being bound.
type joinBinder struct {
	syntax  *sql.JoinInput
	sides   [2]rows           // by port
	table   *catalog.Relation // on the right of a lookup join, which then has no right node
	both    rows              // every column of the left side and then of the right, without a node
	spec    join.Spec
	options *options
}

// bindEngineJoin binds the join engines other than the window join. The caller applies where and the selection.
func bindEngineJoin(b *queryBinder, in *sql.JoinInput, q *sql.StreamQuery) (rows, error) {
	p, err := bindJoinSides(b, in)
	if err != nil {
		return rows{}, err
	}
	fields := p.output(column.Sequence(len(p.both.fields)))
	node := &plan.Node{Named: p.columnsRead(q)}
	switch in.Engine {
	case sql.AsofJoin:
		p.asof(node)
	case sql.EquiJoin:
		p.equi(node, defaultDelay(b))
	case sql.LookupJoin:
		err = bindLookupJoin(b, p, node)
	case sql.LeftSemiJoin:
		p.semi(node)
	default:
		p.snapshot(node)
	}
	err = cmp.Or(err, p.options.done())
	if err != nil {
		return rows{}, err
	}
	return addJoin(b, p, node, fields), nil
}

// bindJoinSides binds what all engines have: the sides, the keys and the time columns.
func bindJoinSides(b *queryBinder, in *sql.JoinInput) (p *joinBinder, err error) {
	p = &joinBinder{syntax: in, options: b.constants().options(describeJoin(in), in.Options)}
	p.sides[join.Right], err = bindRightSide(b, p)
	if err != nil {
		return nil, err
	}
	p.sides[join.Left], err = bindJoinSide(b, in, in.Left, "left")
	if err != nil {
		return nil, err
	}
	left := p.sides[join.Left]
	p.both.fields = left.onSide("left")
	for _, f := range p.sides[join.Right].onSide("right") {
		f.Shadowed = f.Shadowed || slices.ContainsFunc(left.fields, func(l field) bool {
			return !l.Shadowed && sql.Fold(l.Name) == sql.Fold(f.Name)
		})
		p.both.fields = append(p.both.fields, f)
	}
	for port, side := range p.sides {
		p.spec.Sides[port] = join.Side{Name: side.stream, Schema: side.schema(), Time: join.NoTime}
	}
	p.spec.Purge = b.purge
	p.spec.TTL = p.ttl()
	p.spec.Partitioned = b.partition != nil
	if err := p.addKeys(in.On); err != nil {
		return nil, err
	}
	return p, bindJoinTimes(b, p)
}

func describeJoin(in *sql.JoinInput) string {
	if in.Engine == sql.AsofJoin || in.Engine == sql.EquiJoin {
		return "an " + string(in.Engine) + " join"
	}
	return "a " + string(in.Engine) + " join"
}

// bindRightSide is bound first, so that a row which feeds both sides reaches it first.
func bindRightSide(b *queryBinder, p *joinBinder) (rows, error) {
	in := p.syntax.Right
	relation, err := b.relation(in.Stream)
	if err != nil {
		return rows{}, err
	}
	stored := relation.Kind == catalog.Table || relation.Kind == catalog.Section || relation.Kind == catalog.MaterializedView
	switch {
	case stored && p.syntax.Engine == sql.LookupJoin:
		p.table = relation
		return rows{stream: relation.Name, fields: b.hideUnseen(relation, in.Alias)}, nil
	case stored && !b.plan.Once:
		return rows{}, sql.Errorf(in.Pos, sql.WrongObjectType, "%s needs two streams, and %s is a %s",
			p.options.owner, relation.Name, relation.Kind).
			WithHint("a lookup join reads a %s", relation.Kind)
	}
	return bindJoinSide(b, p.syntax, in, "right")
}

func bindJoinSide(b *queryBinder, in *sql.JoinInput, side *sql.StreamInput, name string) (rows, error) {
	if side.Unidirectional {
		return rows{}, sql.Errorf(side.Pos, sql.SyntaxError, "%s cannot be unidirectional", describeJoin(in))
	}
	for _, step := range side.Steps {
		if step.Kind == sql.WindowStep {
			return rows{}, sql.Errorf(step.Pos, sql.SyntaxError, "a side of %s cannot have a window", describeJoin(in)).
				WithHint("the join keeps the rows that it needs, and with (ttl = ...) limits for how long")
		}
	}
	r, err := bindInput(b, side, name)
	if err != nil {
		return rows{}, err
	}
	return b.currentRows(r), nil
}

// place returns the port of a column of p.both, and its index in that side.
func (p *joinBinder) place(i int) (port, col int) {
	if left := len(p.sides[join.Left].fields); i >= left {
		return join.Right, i - left
	}
	return join.Left, i
}

// columnsRead lists the columns of p.both that the clauses after the join name, or returns nil if they may read any.
func (p *joinBinder) columnsRead(q *sql.StreamQuery) []int {
	if q.Items == nil || q.Section != nil || q.Time != nil || q.Let != nil {
		return nil
	}
	read := []int{}
	for _, e := range laterClauses(q) {
		columns, err := p.columnsIn(e)
		if star, ok := e.(*sql.Star); ok {
			columns, err = p.both.star(star)
		}
		// Outside the select list, a name that is not found may be that of a selected column.
		if err != nil && slices.ContainsFunc(q.Items, func(item sql.SelectItem) bool { return item.Expr == e }) {
			return nil // for the error to suggest
		}
		read = append(read, columns...)
	}
	slices.Sort(read)
	return slices.Compact(read)
}

// columnsIn returns the columns of p.both that an expression names, and the error for the first unknown one.
func (p *joinBinder) columnsIn(e sql.Expr) (columns []int, first error) {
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
func (p *joinBinder) output(columns []int) []field {
	fields := make([]field, len(columns))
	for n, i := range columns {
		port, col := p.place(i)
		p.spec.Sides[port].Output = append(p.spec.Sides[port].Output, col)
		fields[n] = p.both.fields[i]
	}
	return fields
}

// addJoin puts the join's node in the plan.
func addJoin(b *queryBinder, p *joinBinder, node *plan.Node, fields []field) rows {
	node.Name = string(p.syntax.Engine) + " join"
	node.Detail = p.detail()
	node.Meaning = node.Name + p.meaning()
	inputs := p.sides[:]
	if p.table != nil {
		inputs = inputs[join.Left:]
	}
	r := b.addNamed(node, fields, inputs...)
	r.stream = p.sides[join.Left].stream
	return r
}

// meaning says which keys and times the rows that the join holds are kept by.
func (p *joinBinder) meaning() string {
	text := ""
	for _, port := range []int{join.Left, join.Right} {
		side, r := p.spec.Sides[port], p.sides[port]
		var keys []*scalar.Expr
		for _, col := range side.Key {
			keys = append(keys, r.column(col))
		}
		text += " on " + r.meanings(keys...)
		if side.Time != join.NoTime {
			text += " time " + r.meaning(r.column(side.Time))
		}
	}
	return text
}

// detail spells the clauses of the join for explain.
func (p *joinBinder) detail() string {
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
