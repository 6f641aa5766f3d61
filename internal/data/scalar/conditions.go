package scalar

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// choose gives yes where the test is true, and otherwise no.
func choose(pos sql.Pos, test, yes, no *Expr) *Expr {
	value, known := test.AsConstant()
	switch {
	case known && value.True():
		return yes
	case known:
		return no
	case yes.flavor == no.flavor || no.value.Null:
		return newCall(pos, ifControl.overload(), yes.Type, test, yes, no).WithFlavor(yes.flavor)
	}
	return newCall(pos, ifControl.overload(), yes.Type, test, yes, no)
}

// share builds an expression that mentions e several times, yet draws its random numbers once.
func share(pos sql.Pos, e *Expr, build func(*Expr) (*Expr, error)) (*Expr, error) {
	if e.traits&draws == 0 {
		return build(e)
	}
	body, err := build(&Expr{Type: e.Type, Pos: e.Pos, form: variableForm, index: pos.Offset})
	if err != nil {
		return nil, err
	}
	call := newCall(pos, withControl.overload(), body.Type, e, body)
	call.index = pos.Offset
	return call, nil
}

func (b *Binder) bindShared(pos sql.Pos, e sql.Expr, build func(*Expr) (*Expr, error)) (*Expr, error) {
	bound, err := b.Bind(e)
	if err != nil {
		return nil, err
	}
	return share(pos, bound, build)
}

func (b *Binder) bindCase(c *sql.Case) (*Expr, error) {
	if c.Operand == nil {
		return b.branches(c, b.Condition)
	}
	return b.bindShared(c.Pos, c.Operand, func(operand *Expr) (*Expr, error) {
		return b.branches(c, func(e sql.Expr) (*Expr, error) { return b.compareWith(operand, sql.Eq, e) })
	})
}

func (b *Binder) compareWith(left *Expr, op sql.Operator, right sql.Expr) (*Expr, error) {
	bound, err := b.Bind(right)
	if err != nil {
		return nil, err
	}
	return b.compare(right.Position(), op, left, bound)
}

func (b *Binder) branches(c *sql.Case, test func(sql.Expr) (*Expr, error)) (*Expr, error) {
	var tests, outcomes []sql.Expr
	for _, when := range c.Whens {
		tests = append(tests, when.Cond)
		outcomes = append(outcomes, when.Result)
	}
	conditions, err := mapAll(tests, test)
	if err != nil {
		return nil, err
	}
	otherwise := cmp.Or[sql.Expr](c.Else, &sql.Literal{Pos: c.Pos, Kind: sql.NullLiteral})
	results, err := b.BindAll(append(outcomes, otherwise)...)
	if err != nil {
		return nil, err
	}
	return b.firstTrue(c.Pos, conditions, results)
}

// firstTrue gives the result of the first condition that holds, or else the last result.
func (b *Binder) firstTrue(pos sql.Pos, conditions, results []*Expr) (*Expr, error) {
	results, err := b.Unify(results...)
	if err != nil {
		return nil, err
	}
	e := results[len(conditions)]
	for i, test := range slices.Backward(conditions) {
		e = choose(pos, test, results[i], e)
	}
	return bounded(e)
}

func (b *Binder) coalesce(pos sql.Pos, args []*Expr) (*Expr, error) {
	args, err := b.Unify(args...)
	if err != nil {
		return nil, err
	}
	e := args[len(args)-1]
	for _, arg := range slices.Backward(args[:len(args)-1]) {
		if value, ok := arg.AsConstant(); !ok {
			e = newCall(pos, coalesceControl.overload(), arg.Type, arg, e).WithFlavor(arg.flavor)
		} else if !value.Null {
			e = arg
		}
	}
	return bounded(e)
}

// connect joins conditions with and or or, as a balanced tree.
func (b *Binder) connect(pos sql.Pos, op sql.Operator, all []*Expr) (*Expr, error) {
	switch len(all) {
	case 0:
		return Constant(column.BoolValue(op == sql.And)), nil
	case 1:
		return all[0], nil
	}
	halves, err := mapAll([][]*Expr{all[:len(all)/2], all[len(all)/2:]}, func(half []*Expr) (*Expr, error) {
		return b.connect(pos, op, half)
	})
	if err != nil {
		return nil, err
	}
	return b.builtin(pos, string(op), halves...)
}
