package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/operators/row"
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
	if err == nil && r.expires {
		r = b.keepKinds(r, row.CurrentRows)
		r.expires, r.batched = false, false
	}
	return r, err
}

// place returns the port of a column of p.both, and its index in that side.
func (p *joinPlan) place(i int) (port, col int) {
	if left := len(p.sides[join.Left].fields); i >= left {
		return join.Right, i - left
	}
	return join.Left, i
}

func (p *joinPlan) addKeys(on sql.Expr) error {
	for _, part := range sql.Conjuncts(on) {
		a, b := equatedColumns(part)
		if a == nil || b == nil {
			return sql.Errorf(part.Position(), sql.SyntaxError, "the on of %s takes only equalities between columns, not %s",
				p.options.owner, sql.Format(part)).
				WithHint("name the time columns in time, and put other conditions in where")
		}
		if err := p.addKey(a, b); err != nil {
			return err
		}
	}
	return nil
}

// equatedColumns returns the sides of a == b. Each is nil unless it is a column.
func equatedColumns(e sql.Expr) (a, b *sql.Column) {
	if test, ok := e.(*sql.Binary); ok && test.Op == sql.Eq {
		a, _ = test.Left.(*sql.Column)
		b, _ = test.Right.(*sql.Column)
	}
	return a, b
}

func (p *joinPlan) addKey(a, b *sql.Column) error {
	i, errA := p.both.find(a)
	j, errB := p.both.find(b)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	portA, colA := p.place(i)
	portB, colB := p.place(j)
	typeA, typeB := p.both.fields[i].Type, p.both.fields[j].Type
	switch {
	case portA == portB:
		return sql.Errorf(a.Pos, sql.SyntaxError, "%s and %s are on the same side of the join", sql.Format(a), sql.Format(b)).
			WithHint("compare a left column with a right one; a name that both have needs its stream, as in L.sym == R.sym")
	case typeA != typeB && (!typeA.IsInteger() || !typeB.IsInteger()):
		return sql.Errorf(a.Pos, sql.DatatypeMismatch, "keys must have one type, but %s is %s and %s is %s",
			sql.Format(a), typeA, sql.Format(b), typeB).
			WithHint("convert one of them in a query before the join")
	}
	p.spec.Sides[portA].Key = append(p.spec.Sides[portA].Key, colA)
	p.spec.Sides[portB].Key = append(p.spec.Sides[portB].Key, colB)
	return nil
}

// joinTimes finds the time columns.
func (b *builder) joinTimes(p *joinPlan) (err error) {
	in, left, right := p.syntax, &p.spec.Sides[join.Left], &p.spec.Sides[join.Right]
	switch {
	case len(in.Time) == 0 && in.Engine == sql.EquiJoin:
		return sql.Errorf(in.Pos, sql.SyntaxError, "an equi join matches on key and time, so it needs a time column").
			WithHint("add one after on, as in: time ts; a snapshot or left semi join matches on the key alone")
	case len(in.Time) == 0:
		return nil
	case in.Engine == sql.LeftSemiJoin:
		return sql.Errorf(in.Time[0].Pos, sql.SyntaxError, "a left semi join takes no time column").
			WithHint("remove time %s: rows match on the key alone", sql.Format(in.Time[0]))
	case in.Engine == sql.LookupJoin && (len(in.Time) > 1 || p.isOnlyOf(join.Left, in.Time[0])):
		return sql.Errorf(in.Time[0].Pos, sql.SyntaxError,
			"the time of a lookup join is one column of the right side, not %s", sql.Format(in.Time[0]))
	case in.Engine == sql.LookupJoin:
		right.Time, err = b.timeColumn(p.sides[join.Right], in.Time[0])
		return err
	}
	leftName, rightName, err := p.timeNames()
	if err != nil {
		return err
	}
	if left.Time, err = b.timeColumn(p.sides[join.Left], leftName); err != nil {
		return err
	}
	if right.Time, err = b.timeColumn(p.sides[join.Right], rightName); err != nil {
		return err
	}
	if l, r := left.Schema[left.Time], right.Schema[right.Time]; l.Type != r.Type {
		return sql.Errorf(rightName.Pos, sql.DatatypeMismatch, "the time columns must have one type, but %s of %s is %s and %s of %s is %s",
			l.Name, left.Name, l.Type, r.Name, right.Name, r.Type)
	}
	return nil
}

// timeNames sorts out which side each name of the time clause is for.
func (p *joinPlan) timeNames() (left, right *sql.Column, err error) {
	names := p.syntax.Time
	switch {
	case len(names) == 1 && names[0].Qualifier.Text != "":
		_, err = p.both.find(names[0])
		shared := &sql.Column{Pos: names[0].Pos, Name: names[0].Name}
		return shared, shared, err
	case len(names) == 1:
		return names[0], names[0], nil
	case p.isOnlyOf(join.Right, names[0]) && p.isOnlyOf(join.Left, names[1]):
		return names[1], names[0], nil
	}
	return names[0], names[1], nil
}

func (p *joinPlan) isOnlyOf(port int, c *sql.Column) bool {
	_, here := p.sides[port].find(c)
	_, there := p.sides[1-port].find(c)
	return here == nil && there != nil
}

// columnsRead lists the columns of p.both that the clauses after the join may read.
func (p *joinPlan) columnsRead(q *sql.StreamQuery) []int {
	all := column.Sequence(len(p.both.fields))
	if q.Items == nil || q.Section != nil || q.Time != nil || q.Let != nil {
		return all
	}
	clauses := append([]sql.Expr{q.Where, q.Having}, q.GroupBy...)
	if q.Output != nil {
		clauses = append(clauses, q.Output.PartitionBy)
	}
	for _, item := range q.OrderBy {
		clauses = append(clauses, item.Expr)
	}
	var read []int
	for _, e := range clauses {
		// A name that is not found here is that of a selected column, or an error later.
		columns, _ := p.columnsIn(e)
		read = append(read, columns...)
	}
	for _, item := range q.Items {
		columns, err := p.columnsIn(item.Expr)
		if star, ok := item.Expr.(*sql.Star); ok {
			columns, err = p.both.star(star)
		}
		if err != nil {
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
