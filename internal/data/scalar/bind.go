package scalar

import (
	"cmp"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Dialect chooses between Siddhi's rules and PostgreSQL's.
type Dialect uint8

// The dialects.
const (
	Streaming Dialect = iota
	SQL
)

// Params are the values of $1, $2 and so on. With nil Values, binding infers and fills Types.
type Params struct {
	Types  []column.Type
	Values []column.Value
}

// ParamsOf returns the parameters of a statement that is about to run.
func ParamsOf(values []column.Value) *Params {
	params := &Params{Types: make([]column.Type, len(values)), Values: values}
	for i, v := range values {
		params.Types[i] = v.Type
	}
	if values == nil {
		params.Values = []column.Value{} // nil would ask for inference
	}
	return params
}

// Binder checks expressions and resolves their names. Any of its hooks may be nil.
type Binder struct {
	Dialect Dialect
	Column  func(*sql.Column) (*Expr, error)
	// Intercept is asked first for every node, and declines with nil, nil.
	Intercept func(sql.Expr) (*Expr, error)
	User      func(name string) *UserFunction
	Params    *Params
}

// Bind checks an expression. A bare null has the type Unknown. A quoted literal
// or a parameter is a String until Assign, Unify or Apply finds it another type.
func (b *Binder) Bind(e sql.Expr) (*Expr, error) {
	if b.Intercept != nil {
		if bound, err := b.Intercept(e); bound != nil || err != nil {
			return withPosition(e, bound, err)
		}
	}
	bound, err := b.bind(e)
	return withPosition(e, bound, err)
}

func withPosition(e sql.Expr, bound *Expr, err error) (*Expr, error) {
	if err != nil {
		return nil, err
	}
	if bound.Pos == (sql.Pos{}) && e.Position() != bound.Pos {
		return bound.at(e.Position()), nil
	}
	return bound, nil
}

// BindAs is Bind followed by Assign, so that literals and parameters take the type t.
func (b *Binder) BindAs(e sql.Expr, t column.Type) (*Expr, error) {
	bound, err := b.bindFor(e, t)
	if err != nil {
		return nil, err
	}
	return b.Assign(bound, t)
}

// bindFor lets the elements of an array literal take their type from the array's.
func (b *Binder) bindFor(e sql.Expr, t column.Type) (*Expr, error) {
	array, ok := e.(*sql.Array)
	if !ok || !t.IsArray() {
		return b.Bind(e)
	}
	elements, err := b.BindAll(array.Elements...)
	if err != nil {
		return nil, err
	}
	takesType := func(e *Expr) bool { return e.open() || t.Elem().IsDecimal() && e.Type.IsNumber() }
	if !slices.ContainsFunc(elements, func(e *Expr) bool { return !takesType(e) }) {
		return b.invoke(array.Pos, arrayCallee{}.overload(), t.Elem(), elements)
	}
	return b.array(array.Pos, elements)
}

// Condition binds an expression that must be a Bool.
func (b *Binder) Condition(e sql.Expr) (*Expr, error) {
	bound, err := b.Bind(e)
	if err != nil {
		return nil, err
	}
	return b.condition(bound)
}

func (b *Binder) condition(e *Expr) (*Expr, error) {
	if e.Type != column.Bool && !e.open() {
		return nil, sql.Errorf(e.Pos, sql.DatatypeMismatch, "a condition must be of type bool, not %s", e.Type).
			WithHint("compare it with something")
	}
	return b.coerce(e, column.Bool)
}

// BindAll binds each expression.
func (b *Binder) BindAll(all ...sql.Expr) ([]*Expr, error) { return mapAll(all, b.Bind) }

func (b *Binder) bindAndApply(pos sql.Pos, name string, operands ...sql.Expr) (*Expr, error) {
	args, err := b.BindAll(operands...)
	if err != nil {
		return nil, err
	}
	return b.builtin(pos, name, args...)
}

func (b *Binder) bind(e sql.Expr) (*Expr, error) {
	switch e := e.(type) {
	case *sql.Literal:
		return b.literal(e)
	case *sql.Param:
		return b.param(e)
	case *sql.Column:
		if b.Column == nil {
			return nil, sql.Errorf(e.Pos, sql.UndefinedColumn, "there is no column %q here", e.Name.Text).
				WithHint("text goes in single quotes")
		}
		return b.Column(e)
	case *sql.Unary:
		return b.bindAndApply(e.Pos, string(e.Op), e.X)
	case *sql.Binary:
		return b.binary(e)
	case *sql.Call:
		return b.call(e)
	case *sql.Cast:
		return b.bindCast(e)
	case *sql.Case:
		return b.bindCase(e)
	case *sql.IsNull:
		return b.isNull(e)
	case *sql.InList:
		return b.inList(e)
	case *sql.Between:
		return b.between(e)
	case *sql.Like:
		return b.like(e)
	case *sql.Quantified:
		return b.quantified(e)
	case *sql.Array:
		elements, err := b.BindAll(e.Elements...)
		if err != nil {
			return nil, err
		}
		return b.array(e.Pos, elements)
	case *sql.Subscript:
		return b.subscript(e)
	case *sql.Field:
		return b.bindAndApply(e.Pos, "->", e.X, &sql.Literal{Pos: e.Name.Pos, Kind: sql.StringLiteral, Text: e.Name.Text})
	}
	return nil, misplaced(e)
}

func misplaced(e sql.Expr) error {
	what := "a subquery"
	switch e.(type) {
	case *sql.Star:
		what = "*"
	case *sql.Default:
		what = "default"
	case *sql.InTable:
		what = "a search of a table"
	case *sql.Row:
		what = "a row of several values"
	}
	return sql.Errorf(e.Position(), sql.FeatureNotSupported, "%s is not allowed here", what)
}

func (b *Binder) literal(l *sql.Literal) (*Expr, error) {
	value := column.NullOf(column.Unknown)
	switch l.Kind {
	case sql.NullLiteral:
	case sql.BoolLiteral:
		value = column.BoolValue(l.Bool)
	case sql.IntLiteral:
		value = column.IntValue(int32(l.Int))
	case sql.LongLiteral:
		value = column.LongValue(l.Int)
	case sql.FloatLiteral:
		value = column.Value{Type: column.Float, Word: column.FloatWord(float64(float32(l.Float)))}
	case sql.DoubleLiteral:
		value = column.DoubleValue(l.Float)
	case sql.StringLiteral:
		value = column.StringValue(l.Text)
	case sql.DurationLiteral:
		switch {
		case b.Dialect == SQL:
			value = column.Value{Type: column.Interval, Text: calendar.Span{Micros: l.Int}.Pack()}
		case l.Int%calendar.Millisecond != 0:
			return nil, sql.Errorf(l.Pos, sql.InvalidParameterValue, "a duration in an expression is a whole number of milliseconds").
				WithHint("for a finer one write duration(%d, 'us')", l.Int)
		default:
			value = column.LongValue(l.Int / calendar.Millisecond)
		}
	}
	e := constantAt(l.Pos, value)
	e.untyped = l.Kind == sql.StringLiteral
	if l.Kind == sql.DoubleLiteral {
		e.flavor = Decimal
		e.digits = l.Text
	}
	return e, nil
}

func (b *Binder) param(p *sql.Param) (*Expr, error) {
	i := p.Index - 1
	if b.Params == nil || i < 0 || i >= sql.MaxParams || b.Params.Values != nil && i >= len(b.Params.Values) {
		return nil, sql.Errorf(p.Pos, sql.UndefinedParameter, "there is no parameter $%d", p.Index)
	}
	var e *Expr
	if b.Params.Values != nil {
		e = constantAt(p.Pos, b.Params.Values[i])
	} else {
		t := column.At(&b.Params.Types, i)
		*t = cmp.Or(*t, column.String)
		e = &Expr{Type: *t, Pos: p.Pos, form: paramForm, index: i}
	}
	e.untyped = e.Type == column.String
	if e.Type.IsDecimal() {
		return numericParam(e), nil
	}
	return e, nil
}

// numericParam makes a decimal parameter behave as a literal does, which is a double until it meets a decimal.
func numericParam(param *Expr) *Expr {
	if param.form == constantForm && !param.value.Null {
		return numericLiteral(param.value.String()).at(param.Pos)
	}
	e := param.WithFlavor(Decimal)
	e.Type = column.Double
	e.digits = "0" // any number gives the result a type of the same kind
	if e.form == constantForm {
		e.value = column.NullOf(column.Double)
	}
	return e
}

func (b *Binder) call(c *sql.Call) (*Expr, error) {
	name := c.Name.Text
	if c.Namespace.Text != "" {
		name = c.Namespace.Text + ":" + name
	}
	if !IsFunction(name) && (b.User == nil || b.User(name) == nil) {
		return nil, unknownFunction(c.Pos, name)
	}
	if c.Star || c.Distinct || c.Filter != nil || c.Over != nil || len(c.OrderBy) > 0 {
		return nil, sql.Errorf(c.Pos, sql.WrongObjectType,
			"%s is not an aggregate or window function here, so it takes no *, distinct, order by, filter or over", name)
	}
	args, err := b.BindAll(c.Args...)
	if err != nil {
		return nil, err
	}
	if b.Dialect == SQL && sql.Fold(name) == "extract" && c.Level() >= sql.Level2 { // unlike date_part, it gives a numeric
		return flavored(Decimal)(b.Apply(c.Pos, name, args...))
	}
	return b.Apply(c.Pos, name, args...)
}

func (b *Binder) bindCast(c *sql.Cast) (*Expr, error) {
	t, err := b.castTarget(c.Type)
	if err != nil {
		return nil, err
	}
	e, err := b.bindFor(c.X, t)
	if err == nil {
		e, err = b.cast(c.Pos, e, t)
	}
	if err == nil {
		e, err = b.narrowed(c.Pos, e, c.Type)
	}
	return flavored(flavorOfType(c.Type))(e, err)
}

// castTarget is ResolveType, except that in SQL a float has 53 bits unless it asks for 24 or fewer, as in PostgreSQL.
func (b *Binder) castTarget(name sql.TypeName) (column.Type, error) {
	const singleBits = 24
	if b.Dialect == SQL && name.Name == "float" && (len(name.Modifiers) == 0 || name.Modifiers[0] > singleBits) {
		name.Name = "double"
	}
	if name.Name == "jsonpath" && name.Pos.Level() >= sql.Level2 {
		name.Name = "text"
	}
	return ResolveType(name)
}

func (b *Binder) array(pos sql.Pos, elements []*Expr) (*Expr, error) {
	elements, err := b.Unify(elements...)
	if err != nil {
		return nil, err
	}
	o := arrayCallee{}.overload()
	t := elementType(o, elements)
	if t.IsArray() {
		return nil, sql.Errorf(pos, sql.FeatureNotSupported, "an array cannot hold arrays")
	}
	return b.invoke(pos, o, t, elements)
}

func (b *Binder) subscript(s *sql.Subscript) (*Expr, error) {
	if s.Slice {
		bound := func(e sql.Expr, absent int64) sql.Expr {
			return cmp.Or[sql.Expr](e, &sql.Literal{Pos: s.Pos, Kind: sql.LongLiteral, Int: absent})
		}
		return b.bindAndApply(s.Pos, "array_slice", s.X, bound(s.Index, 1), bound(s.Upper, math.MaxInt32))
	}
	args, err := b.BindAll(s.X, s.Index)
	switch {
	case err != nil:
		return nil, err
	case args[0].Type == column.Object:
		return b.builtin(s.Pos, "->", args...)
	case !args[0].Type.IsArray():
		return nil, sql.Errorf(s.Pos, sql.DatatypeMismatch, "only an array or an object takes a subscript, not %s", args[0].Type)
	}
	return b.builtin(s.Pos, "return_value", args...)
}
