package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// negated applies not to the outcome of a binding, if it is wanted.
func (b *Binder) negated(wanted bool, e *Expr, err error) (*Expr, error) {
	if err != nil || !wanted {
		return e, err
	}
	return b.builtin(e.Pos, "not", e)
}

func (b *Binder) binary(e *sql.Binary) (*Expr, error) {
	left, leftIsRow := e.Left.(*sql.Row)
	right, rightIsRow := e.Right.(*sql.Row)
	if leftIsRow && rightIsRow {
		return b.compareRows(e.Pos, e.Op, left, right)
	}
	return b.bindAndApply(e.Pos, string(e.Op), e.Left, e.Right)
}

func (b *Binder) compareRows(pos sql.Pos, op sql.Operator, left, right *sql.Row) (*Expr, error) {
	if len(left.Fields) != len(right.Fields) || len(left.Fields) == 0 {
		return nil, sql.Errorf(pos, sql.SyntaxError, "cannot compare rows of %d and %d values", len(left.Fields), len(right.Fields))
	}
	fields, err := b.BindAll(slices.Concat(left.Fields, right.Fields)...)
	if err != nil {
		return nil, err
	}
	n := len(left.Fields)
	field := func(op sql.Operator, i int) (*Expr, error) { return b.builtin(pos, string(op), fields[i], fields[n+i]) }
	joined := func(connective sql.Operator, op sql.Operator, i int, rest *Expr) (*Expr, error) {
		first, err := field(op, i)
		if err != nil {
			return nil, err
		}
		return b.builtin(pos, string(connective), first, rest)
	}
	e, err := field(op, n-1)
	for i := n - 2; i >= 0 && err == nil; i-- {
		switch op {
		case sql.Eq, sql.IsNotDistinct:
			e, err = joined(sql.And, op, i, e)
		case sql.Ne, sql.IsDistinct:
			e, err = joined(sql.Or, op, i, e)
		case sql.Lt, sql.Le, sql.Gt, sql.Ge:
			// (a, b) <= (x, y) is a < x or a = x and b <= y.
			e, err = joined(sql.And, sql.Eq, i, e)
			if err == nil {
				strict := op[:1]
				e, err = joined(sql.Or, strict, i, e)
			}
		default:
			err = misplaced(left)
		}
	}
	return e, err
}

func (b *Binder) isNull(e *sql.IsNull) (*Expr, error) {
	operands := []sql.Expr{e.X}
	if row, ok := e.X.(*sql.Row); ok {
		operands = row.Fields
	}
	tests, err := mapAll(operands, func(operand sql.Expr) (*Expr, error) {
		test, err := b.bindAndApply(e.Pos, isNullName, operand)
		return b.negated(e.Not, test, err)
	})
	if err != nil {
		return nil, err
	}
	return b.connect(e.Pos, sql.And, tests)
}

func (b *Binder) between(e *sql.Between) (*Expr, error) {
	low, high := sql.Ge, sql.Le
	both, either := sql.And, sql.Or
	if e.Not { // by De Morgan's laws
		low, high = sql.Lt, sql.Gt
		both, either = sql.Or, sql.And
	}
	ranges := [][2]sql.Expr{{e.Low, e.High}}
	if e.Symmetric {
		ranges = append(ranges, [2]sql.Expr{e.High, e.Low})
	}
	within := func(compare func(sql.Operator, sql.Expr) (*Expr, error)) (*Expr, error) {
		tests, err := mapAll(ranges, func(bounds [2]sql.Expr) (*Expr, error) {
			first, err := compare(low, bounds[0])
			if err != nil {
				return nil, err
			}
			second, err := compare(high, bounds[1])
			if err != nil {
				return nil, err
			}
			return b.builtin(e.Pos, string(both), first, second)
		})
		if err != nil {
			return nil, err
		}
		return b.connect(e.Pos, either, tests)
	}
	if _, isRow := e.X.(*sql.Row); isRow && e.Level() >= sql.Level2 {
		return within(func(op sql.Operator, bound sql.Expr) (*Expr, error) {
			return b.binary(&sql.Binary{Pos: e.Pos, Op: op, Left: e.X, Right: bound})
		})
	}
	return b.bindShared(e.Pos, e.X, func(x *Expr) (*Expr, error) {
		return within(func(op sql.Operator, bound sql.Expr) (*Expr, error) { return b.compareWith(x, op, bound) })
	})
}

// negatedIfKnown is not for in and like, which on null are false in a stream either way.
func (b *Binder) negatedIfKnown(wanted bool, x, test *Expr) (*Expr, error) {
	test, err := b.negated(wanted, test, nil)
	if err != nil || !wanted || b.Dialect == SQL {
		return test, err
	}
	missing, err := b.builtin(test.Pos, isNullName, x)
	if err != nil {
		return nil, err
	}
	return bounded(choose(test.Pos, missing, Constant(column.BoolValue(false)), test))
}

// shortList is the most values for which comparing each beats a hash table.
const shortList = 6

func (b *Binder) inList(e *sql.InList) (*Expr, error) {
	if _, ok := e.X.(*sql.Row); ok {
		tests, err := mapAll(e.List, func(item sql.Expr) (*Expr, error) {
			return b.binary(&sql.Binary{Pos: item.Position(), Op: sql.Eq, Left: e.X, Right: item})
		})
		if err != nil {
			return nil, err
		}
		found, err := b.connect(e.Pos, sql.Or, tests)
		return b.negated(e.Not, found, err)
	}
	return b.bindShared(e.Pos, e.X, func(x *Expr) (*Expr, error) {
		list, err := b.BindAll(e.List...)
		if err != nil {
			return nil, err
		}
		found, err := b.among(e.Pos, x, list)
		if err != nil {
			return nil, err
		}
		return b.negatedIfKnown(e.Not, x, found)
	})
}

func (b *Binder) among(pos sql.Pos, x *Expr, list []*Expr) (*Expr, error) {
	t, alike := b.comparedAs(append([]*Expr{x}, list...)...)
	if alike && len(list) > shortList && (t.IsText() || !t.InTexts()) &&
		!slices.ContainsFunc(list, func(e *Expr) bool { return e.form != constantForm }) {
		list, err := b.coerceAll(list, t)
		if err != nil {
			return nil, err
		}
		return b.invoke(pos, newMembership(t, list, b.Dialect).overload(), t, []*Expr{x})
	}
	tests, err := mapAll(list, func(item *Expr) (*Expr, error) { return b.compare(pos, sql.Eq, x, item) })
	if err != nil {
		return nil, err
	}
	return b.connect(pos, sql.Or, tests)
}

// membershipCallee looks a value up among constants.
type membershipCallee struct {
	list    column.Value // an array
	dialect Dialect
}

func newMembership(t column.Type, list []*Expr, d Dialect) membershipCallee {
	var packed []byte
	for _, e := range list {
		packed = column.PackElement(packed, e.value)
	}
	return membershipCallee{column.Value{Type: column.ArrayOf(t), Text: string(packed)}, d}
}

func (c membershipCallee) overload() *overload {
	t, d := c.list.Type.Elem(), c.dialect
	// All zeros share a key, and so do all NaNs, whose key is null.
	key := func(v column.Value) column.Value {
		if t.IsFloating() && (v.Float() == 0 || math.IsNaN(v.Float())) {
			return column.Value{Null: v.Float() != 0}
		}
		return column.Value{Word: v.Word, Text: v.Text}
	}
	members := map[column.Value]bool{}
	absent := column.BoolValue(false) // the result for any other value
	for member := range c.list.Elements() {
		if member.Null {
			absent.Null = d == SQL
		} else if k := key(member); !k.Null || d == SQL { // in a stream NaN equals nothing
			members[k] = true
		}
	}
	o := general(column.Bool, of(t), func(_ *site, args []column.Value) (column.Value, error) {
		if members[key(args[0])] {
			return column.BoolValue(true), nil
		}
		return absent, nil
	}).implements(c, "in_list")
	if d == Streaming {
		o.orElse(false)
	}
	return o
}

func (b *Binder) like(e *sql.Like) (*Expr, error) {
	pattern, err := b.Bind(e.Pattern)
	if err == nil && e.Escape != nil {
		var escape *Expr
		escape, err = b.Bind(e.Escape)
		if err == nil {
			pattern, err = b.builtin(e.Pos, "like_escape", pattern, escape)
		}
	}
	if err != nil {
		return nil, err
	}
	op := "~~"
	if e.IgnoreCase {
		op += "*"
	}
	if e.Not {
		op = "!" + op
	}
	x, err := b.Bind(e.X)
	if err != nil {
		return nil, err
	}
	return b.builtin(e.Pos, op, x, pattern)
}
