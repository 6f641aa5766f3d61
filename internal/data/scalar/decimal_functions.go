package scalar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/sql"
)

// The library's overloads have fixed types, and the type of a decimal result follows from those of
// its operands. So the functions that are exact on decimals have a table of their own, which is
// asked first. Any other function takes a decimal as a double.

// exactFunction is a function of one or two decimals. With one, the second operand is zero.
type exactFunction struct {
	result  func(x, y column.Type) column.Type
	compute func(x, y decimal.Number, places int) decimal.Number // places are those of the result
	divides bool                                                 // by y
	// takesPlaces says that y is a whole number of places to round to, which may be left out.
	takesPlaces bool
}

// signature is the name of a function and the number of its operands.
type signature struct {
	name     string
	operands int
}

var exactFunctions = map[signature]exactFunction{
	{"+", 2}:          {result: sumType, compute: ofTwo(decimal.Number.Add)},
	{"-", 2}:          {result: sumType, compute: ofTwo(decimal.Number.Sub)},
	{"*", 2}:          {result: productType, compute: ofTwo(decimal.Number.Mul)},
	{"/", 2}:          {result: QuotientType, compute: quotient(decimal.HalfAway), divides: true},
	{"%", 2}:          {result: widerDecimal, compute: ofTwo(decimal.Number.Mod), divides: true},
	{"mod", 2}:        {result: widerDecimal, compute: ofTwo(decimal.Number.Mod), divides: true},
	{"div", 2}:        {result: wholeQuotientType, compute: quotient(decimal.TowardZero), divides: true},
	{"round_to", 2}:   {result: multipleType, compute: ofTwo(nearestMultiple), divides: true},
	{"-", 1}:          {result: typeOfFirst, compute: ofOne(decimal.Number.Neg)},
	{"abs", 1}:        {result: typeOfFirst, compute: ofOne(decimal.Number.Abs)},
	{"frac", 1}:       {result: typeOfFirst, compute: ofOne(fractionOf)},
	{"sign", 1}:       {result: signType, compute: ofOne(signOf)},
	{"round", 1}:      rounding(decimal.HalfAway),
	{"round", 2}:      rounding(decimal.HalfAway),
	{"math:round", 2}: rounding(decimal.HalfAway),
	{"round_even", 1}: rounding(decimal.HalfEven),
	{"trunc", 1}:      rounding(decimal.TowardZero),
	{"trunc", 2}:      rounding(decimal.TowardZero),
	{"floor", 1}:      rounding(decimal.Floor),
	{"ceil", 1}:       rounding(decimal.Ceiling),
}

func ofOne(f func(decimal.Number) decimal.Number) func(x, _ decimal.Number, _ int) decimal.Number {
	return func(x, _ decimal.Number, _ int) decimal.Number { return f(x) }
}

func ofTwo(f func(x, y decimal.Number) decimal.Number) func(x, y decimal.Number, _ int) decimal.Number {
	return func(x, y decimal.Number, _ int) decimal.Number { return f(x, y) }
}

func quotient(mode decimal.Rounding) func(x, y decimal.Number, places int) decimal.Number {
	return func(x, y decimal.Number, places int) decimal.Number { return x.Div(y, places, mode) }
}

func rounding(mode decimal.Rounding) exactFunction {
	return exactFunction{takesPlaces: true, compute: func(x, places decimal.Number, _ int) decimal.Number {
		const beyondAll = decimal.MaxDigits + 1
		return x.Round(int(min(max(places.Word(), -beyondAll), beyondAll)), mode)
	}}
}

func nearestMultiple(x, step decimal.Number) decimal.Number {
	rest := x.Mod(step)
	towardZero := x.Sub(rest)
	if rest.Add(rest).Abs().Compare(step.Abs()) < 0 {
		return towardZero
	}
	return towardZero.Add(step.Abs().Mul(signOf(x)))
}

func fractionOf(x decimal.Number) decimal.Number { return x.Sub(x.Round(0, decimal.TowardZero)) }
func signOf(x decimal.Number) decimal.Number     { return decimal.New(int64(x.Sign()), 0) }

func typeOfFirst(x, _ column.Type) column.Type       { return x }
func signType(_, _ column.Type) column.Type          { return column.DecimalOf(1, 0) }
func wholeQuotientType(x, y column.Type) column.Type { return decimalType(wholeDigits(x)+y.Scale(), 0) }

func multipleType(x, step column.Type) column.Type {
	return decimalType(wholeDigits(sumType(x, step)), step.Scale())
}

// roundedType has the places that are asked for if those are constant, and otherwise those of x.
func roundedType(x column.Type, places *Expr) column.Type {
	scale := x.Scale()
	if value, ok := places.AsConstant(); ok {
		scale = int(min(max(value.Word, 0), decimal.MaxDigits))
	}
	return decimalType(wholeDigits(x)+1, scale)
}

// applyExact binds a call of the library that is exact on its arguments. It returns nil for any other.
func (b *Binder) applyExact(pos sql.Pos, name string, args []*Expr) (*Expr, error) {
	f, found := exactFunctions[signature{name, len(args)}]
	switch {
	case name == "to_char" && len(args) == 2 && args[0].Type.IsDecimal():
		return b.invoke(pos, pictureCallee{}.overload(), column.Unknown, args)
	case !found:
		return nil, nil
	case f.takesPlaces && args[0].Type.IsDecimal():
		return b.roundExactly(pos, name, args)
	case !f.takesPlaces && hasDecimal(args):
		return b.computeExactly(pos, name, args)
	case b.Dialect == SQL && isOperator(name) && pos.Level() >= sql.Level2:
		return foldLiterals(pos, name, args), nil
	}
	return nil, nil
}

func (b *Binder) roundExactly(pos sql.Pos, name string, args []*Expr) (*Expr, error) {
	c := exactCallee{signature: signature{name, len(args)}, x: args[0].Type, y: column.Long}
	places := Constant(column.LongValue(0))
	if len(args) == 2 {
		places = args[1]
	}
	if b.cost(places, column.Long) == never {
		return nil, mismatch(pos, name, args)
	}
	places, err := b.coerce(places, column.Long)
	if err != nil {
		return nil, err
	}
	c.result = roundedType(c.x, places)
	return b.invoke(pos, c.overload(), column.Unknown, []*Expr{args[0], places}[:len(args)])
}

func (b *Binder) computeExactly(pos sql.Pos, name string, args []*Expr) (*Expr, error) {
	x, y := args[0].besideDecimal(), args[len(args)-1].besideDecimal()
	c := exactCallee{signature: signature{name, len(args)}, x: cmp.Or(x, y), y: cmp.Or(y, x)}
	if !isExact(c.x) || !isExact(c.y) {
		return nil, nil
	}
	c.result = exactFunctions[c.signature].result(c.x, c.y)
	if c.isSum() && !c.result.InTexts() { // at one scale, they add as longs do
		c.x, c.y = c.result, c.result
	}
	return b.invoke(pos, c.overload(), column.Unknown, args)
}

// foldLiterals computes an operator on numbers that were written out, of which one has a fraction.
// It returns nil if they are not such, or if a decimal cannot hold the result exactly.
func foldLiterals(pos sql.Pos, name string, args []*Expr) *Expr {
	if !slices.ContainsFunc(args, (*Expr).isNumericLiteral) {
		return nil
	}
	var operands [2]decimal.Number
	for i, arg := range args {
		value, ok := arg.exactValue()
		if !ok || arg.untyped || arg.form != constantForm || arg.value.Null {
			return nil
		}
		operands[i] = value.Decimal()
	}
	f, x, y := exactFunctions[signature{name, len(args)}], operands[0], operands[1]
	if f.divides && y.Sign() == 0 {
		return nil
	}
	result := f.compute(x, y, mostQuotientPlaces)
	if result.Precision() > decimal.MaxDigits || name == "/" && result.Mul(y).Compare(x) != 0 {
		return nil
	}
	digits := result.String()
	if name == "/" {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return numericLiteral(digits).at(pos)
}

// exactCallee is one of the exactFunctions, for operands that are decimals or whole numbers.
type exactCallee struct {
	signature
	x, y, result column.Type
}

func (c exactCallee) isSum() bool { return c.operands == 2 && (c.name == "+" || c.name == "-") }

func (c exactCallee) overload() *overload {
	f := exactFunctions[c.signature]
	o := general(c.result, of(c.x, c.y)[:c.operands], func(s *site, args []column.Value) (column.Value, error) {
		var y decimal.Number
		if len(args) == 2 {
			y = args[1].Decimal()
		}
		if f.divides && y.Sign() == 0 {
			return null, errDivision
		}
		return s.decimal(c.result, f.compute(args[0].Decimal(), y, c.result.Scale()))
	}).implements(c, c.name)
	if quick := c.wordLoop(); quick != nil {
		o.cheap().fast(quick)
	}
	return o
}

// decimal makes a result. One that does not fit is an error in both dialects.
func (s *site) decimal(t column.Type, n decimal.Number) (column.Value, error) {
	value, fits := s.arena.Decimal(t, n)
	if !fits {
		return null, errOverflow(t)
	}
	return value, nil
}

func errOverflow(t column.Type) error {
	return sql.Errorf(sql.Pos{}, sql.NumericValueOutOfRange, "the value is out of range for type %s", t).
		WithHint("that type has room for %d digits before the point", wholeDigits(t))
}

// pictureCallee is to_char of a decimal.
type pictureCallee struct{}

func (c pictureCallee) overload() *overload {
	return general(column.String, of(anyType, column.String), func(_ *site, args []column.Value) (column.Value, error) {
		p, err := parsePicture(args[1].Text)
		if err != nil {
			return null, err
		}
		return column.StringValue(p.format(args[0].Decimal().Round(len(p.fraction), decimal.HalfAway).String())), nil
	}).implements(c, "to_char")
}
