package bind

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/sql"
)

func (p *joinBinder) addKeys(on sql.Expr) error {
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

func (p *joinBinder) addKey(a, b *sql.Column) error {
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
	case !holdSameKeys(typeA, typeB):
		return sql.Errorf(a.Pos, sql.DatatypeMismatch, "keys must have one type, but %s is %s and %s is %s",
			sql.Format(a), typeA, sql.Format(b), typeB).
			WithHint("convert one of them in a query before the join")
	}
	p.spec.Sides[portA].Key = append(p.spec.Sides[portA].Key, colA)
	p.spec.Sides[portB].Key = append(p.spec.Sides[portB].Key, colB)
	return nil
}

// holdSameKeys reports whether equal values of two types are the same word or text.
func holdSameKeys(a, b column.Type) bool {
	if a.IsDecimal() && b.IsDecimal() {
		return a.Scale() == b.Scale() && a.InTexts() == b.InTexts()
	}
	return a == b || a.IsInteger() && b.IsInteger() || a.IsText() && b.IsText()
}

// bindJoinTimes finds the time columns.
func bindJoinTimes(b *queryBinder, p *joinBinder) (err error) {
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
	left.Time, err = b.timeColumn(p.sides[join.Left], leftName)
	if err != nil {
		return err
	}
	right.Time, err = b.timeColumn(p.sides[join.Right], rightName)
	if err != nil {
		return err
	}
	if l, r := left.Schema[left.Time], right.Schema[right.Time]; l.Type != r.Type {
		return sql.Errorf(rightName.Pos, sql.DatatypeMismatch, "the time columns must have one type, but %s of %s is %s and %s of %s is %s",
			l.Name, left.Name, l.Type, r.Name, right.Name, r.Type)
	}
	return nil
}

// timeNames sorts out which side each name of the time clause is for.
func (p *joinBinder) timeNames() (left, right *sql.Column, err error) {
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

func (p *joinBinder) isOnlyOf(port int, c *sql.Column) bool {
	_, here := p.sides[port].find(c)
	_, there := p.sides[1-port].find(c)
	return here == nil && there != nil
}
